import type { Connection } from '../../core/connections/connection.ts';
import { messageOf } from '../../core/errors.ts';
import { listLive, localCommand, LOGIN_HINT, loginVariables } from './command.ts';
import { ResourceManager } from './resource-manager.ts';
import { newTag } from './tags.ts';

const COMMAND_TIMEOUT_MS = 30_000;

/** Asks the ResourceManager about itself, and says how its applications will be killed. */
export async function testYarn(connection: Connection, env: NodeJS.ProcessEnv): Promise<string> {
  const manager = new ResourceManager(connection, env);
  const { activeNodes: nodes } = await manager.metrics();
  const { resourceManagerVersion, state } = await manager.info();
  return (
    `ResourceManager ${resourceManagerVersion} at ${manager.origin} is ${state}, ` +
    `with ${nodes} active ${nodes === 1 ? 'node' : 'nodes'}. ${await describeKills(manager, env)}`
  );
}

/** A way that does not work here fails no test: an edge node may have the command instead. */
async function describeKills(manager: ResourceManager, env: NodeJS.ProcessEnv): Promise<string> {
  try {
    if (await manager.takesKills()) return 'Kills will go over REST.';
  } catch (error) {
    return `Kills will go over REST, but a trial request failed: ${messageOf(error)}`;
  }
  const way = `Its web port has no login, so kills will go through Hadoop's "yarn" command`;
  const command = localCommand({ ...env, ...loginVariables(manager.settings.kerberos) });
  const signal = AbortSignal.timeout(COMMAND_TIMEOUT_MS);
  try {
    await listLive(command, newTag(), signal);
    return `${way}, which works on this machine.`;
  } catch (error) {
    const reason = signal.aborted
      ? `It gave no answer in ${COMMAND_TIMEOUT_MS / 1000} s.`
      : messageOf(error);
    return (
      `${way}, which FAILS on this machine. ${reason} ${LOGIN_HINT} Until it works, a job that ` +
      'is stopped may keep running.'
    );
  }
}

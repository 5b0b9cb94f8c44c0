import { randomUUID } from 'node:crypto';
import type { Connection } from '../../core/connections/connection.ts';
import { hasEnded } from './application.ts';
import { localCommand, loginVariables } from './command.ts';
import { killAndConfirm, type KillOptions } from './kill.ts';
import { ResourceManager } from './resource-manager.ts';

/** The handle of whatever a try starts on YARN. */
export interface Tagged {
  tag: string;
  yarnConnId: string;
}

const LOOK_TIMEOUT_MS = 5000;

/** YARN keeps tags in lower case, and allows 100 characters. */
export function newTag(): string {
  return `howdah-${randomUUID()}`;
}

/** Kills the applications with this tag, and returns once YARN says that they have ended. */
export async function killTagged(
  { tag, yarnConnId }: Tagged,
  context: {
    env: NodeJS.ProcessEnv;
    log: KillOptions['log'];
    connection(connId: string): Promise<Connection>;
  },
): Promise<void> {
  const manager = new ResourceManager(await context.connection(yarnConnId), context.env);
  const command = localCommand({ ...context.env, ...loginVariables(manager.settings.kerberos) });
  await killAndConfirm(manager, tag, { log: context.log, command });
}

/** As `killTagged`, if all that are alive still wait to start. Says whether it killed any. */
export async function killIfWaiting(
  tagged: Tagged,
  context: Parameters<typeof killTagged>[1],
): Promise<boolean> {
  const manager = new ResourceManager(await context.connection(tagged.yarnConnId), context.env);
  const all = await manager.applicationsTagged(tagged.tag, AbortSignal.timeout(LOOK_TIMEOUT_MS));
  const live = all.filter((app) => !hasEnded(app));
  if (live.length === 0 || live.some(({ state }) => state === 'RUNNING')) return false;
  await killTagged(tagged, context);
  return true;
}

import { randomUUID } from 'node:crypto';
import type { Connection } from '../../core/connections/connection.ts';
import { localCommand, loginVariables } from './command.ts';
import { killAndConfirm, type KillOptions } from './kill.ts';
import { ResourceManager } from './resource-manager.ts';

/** The handle of whatever a try starts on YARN. */
export interface Tagged {
  tag: string;
  yarnConnId: string;
}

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

import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { type Application, hasEnded } from './application.ts';
import { listLive, LOGIN_HINT, type YarnCommand } from './command.ts';
import { RefusedError, type ResourceManager } from './resource-manager.ts';
import { KILL_TIMEOUT_MS } from './settings.ts';

const unconfirmed = (millis: number): string =>
  `YARN did not confirm the kill in ${millis / 1000} s.`;

export interface KillOptions {
  log: { warn(message: string): void };
  /** For a ResourceManager that takes no kill over REST. */
  command: YarnCommand;
  /** While there is no application, keep looking for one until this time. */
  expectUntil?: number;
}

/**
 * Kills the live applications with this tag, through any failover, and gives all that have the tag
 * once YARN says that they ended.
 */
export async function killAndConfirm(
  manager: ResourceManager,
  tag: string,
  { log, command, expectUntil = 0 }: KillOptions,
): Promise<Application[]> {
  const { killTimeout } = manager.settings;
  const signal = AbortSignal.timeout(killTimeout);
  const asked = new Set<string>();
  let trouble = '';
  let commandFailure: string | undefined;
  while (!signal.aborted) {
    try {
      const isExpected = Date.now() < expectUntil;
      const tagged = await manager.applicationsTagged(tag, signal);
      const live = tagged.filter((app) => !hasEnded(app));
      if (live.length === 0 && (tagged.length > 0 || !isExpected)) {
        const killed = tagged.filter(({ id, state }) => asked.has(id) && state === 'KILLED');
        for (const { id } of killed) log.warn(`Killed the YARN application ${id}.`);
        return tagged;
      }
      trouble =
        live.map(({ id, state }) => `${id} is ${state}.`).join(' ') ||
        'No application has the tag yet, but its submitter may still be running.';
      // Only after another look, since the command may have failed once its work was done.
      if (commandFailure) throw new RefusedError(commandFailure);
      for (const { id } of live) {
        asked.add(id);
        if (await manager.requestKill(id, signal)) continue;
        commandFailure ??= await killInsteadBy(command, id, signal);
      }
    } catch (error) {
      if (error instanceof RefusedError)
        throw new Error(`${trouble} ${error.message}`.trim(), { cause: error });
      if (!signal.aborted) trouble = messageOf(error);
    }
    await sleep(250);
  }
  throw new Error(`${unconfirmed(killTimeout)} ${trouble} ${commandFailure ?? ''}`.trim());
}

/** Gives the reason if the command failed. */
async function killInsteadBy(
  yarn: YarnCommand,
  id: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    await yarn(['application', '-kill', id], signal);
    return undefined;
  } catch (error) {
    const withoutStack = messageOf(error).replaceAll(/\n\s.*/g, '');
    return (
      `YARN's web port has no login, so a kill takes Hadoop's "yarn" command. ` +
      `${withoutStack} ${LOGIN_HINT}`
    );
  }
}

/** With no ResourceManager to ask. The command itself waits for the end. Gives the ids it killed. */
export async function killByCommand(yarn: YarnCommand, tag: string): Promise<string[]> {
  const signal = AbortSignal.timeout(KILL_TIMEOUT_MS);
  try {
    const ids = await listLive(yarn, tag, signal);
    if (ids.length > 0) await yarn(['application', '-kill', ...ids], signal);
    return ids;
  } catch (error) {
    throw signal.aborted ? new Error(unconfirmed(KILL_TIMEOUT_MS)) : error;
  }
}

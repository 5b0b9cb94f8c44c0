import { messageOf } from '../../core/errors.ts';
import type { Trace } from '../ssh/index.ts';
import type { YarnCommand } from '../yarn/index.ts';
import type { Follower, Host } from './host.ts';
import { type Machine, thisMachine } from './machine.ts';

/** The edge node of a try. It is part of every handle that the try saves. */
export interface Edge {
  connId: string;
  /** The command that may be running there. While this is null, none is and none can start. */
  command: Trace | null;
}

/** The handle of a try that has used an edge node, and has no job on YARN. */
export interface EdgeOnly {
  edge: Edge;
}

/** Lends `use` the machine on which Spark's commands run: the worker, unless there is a `connId`. */
export async function withMachine<Result>(
  host: Host,
  connId: string | undefined,
  use: (machine: Machine, host: Host) => Promise<Result>,
): Promise<Result> {
  if (connId === undefined) return use(thisMachine(host), host);
  const { namedTarget, withSession } = await import('../ssh/index.ts');
  const { withEdgeMachine } = await import('./edge-machine.ts');

  const edge: Edge = { connId, command: null };
  let handle: unknown = { edge };
  const job = { ...host.job, save: (newer: unknown) => host.job.save((handle = newer)) };
  function remember(command: Trace | null): Promise<void> {
    edge.command = command;
    return host.job.save(handle);
  }
  const caller = { signal: host.signal, log: host.log, remember };
  return withSession(await namedTarget(host, connId), host, (session) =>
    withEdgeMachine(session, caller, (machine) => use(machine, { ...host, job, edge })),
  );
}

/** Ends the command that a try left on its edge node, if any. Gives the reason if it cannot. */
export async function endEdgeCommand(
  follower: Follower,
  handle: { edge?: Edge; soughtSince?: number },
): Promise<string | undefined> {
  const { edge } = handle;
  if (!edge?.command) return undefined;
  const { endCommand } = await import('../ssh/index.ts');
  try {
    await endCommand(edge.command, follower);
  } catch (error) {
    return messageOf(error);
  }
  edge.command = null;
  // Its last request may still be on its way to YARN, so the wait for that begins only now.
  handle.soughtSince = undefined;
  await follower.job.save(handle);
  return undefined;
}

/** The edge node's `yarn` command. */
export function edgeYarnCommand(
  follower: Follower,
  { connId }: Edge,
  variables: Record<string, string>,
): YarnCommand {
  return async (args, signal) => {
    const { ask, commandLine, exporting, namedTarget, withSession } =
      await import('../ssh/index.ts');
    return withSession(
      await namedTarget(follower, connId),
      { log: follower.log, signal },
      (session) => ask(session, exporting(variables) + commandLine('yarn', args), signal),
    );
  };
}

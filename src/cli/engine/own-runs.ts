import { availableParallelism } from 'node:os';
import { unlessAborted } from '../../core/abort.ts';
import { ACTIVE_STATES } from '../../core/states.ts';
import { interruptRuns } from '../../scheduler/recover.ts';
import type { Db } from '../../store/tables.ts';
import { type Identity, thisMachine } from '../../worker/processes/machine.ts';
import type { Home } from '../home.ts';
import { createEngine } from './engine.ts';

/** Tasks mostly wait on a cluster, so even a small machine can run several. */
export const DEFAULT_SLOTS = Math.max(8, availableParallelism());

export interface OwnRunsOptions<T> {
  /** Makes runs this process's own. It is given the process's id. */
  take(tx: Db, owner: string, now: number): Promise<T>;
  /** Called once they are taken. Returns what to call when it is all over. */
  watch?(taken: T): () => Promise<void>;
  identity?: Identity;
  slots?: number;
  forcedOnly?: boolean;
  signal: AbortSignal;
  say(message: string): void;
}

type Goal = 'all' | 'forced' | 'active';

/** Whether the process's runs still have such tasks to finish, or news of them to pass on. */
async function hasWork(db: Db, owner: string, goal: Goal): Promise<boolean> {
  const runs = db.selectFrom('runs').select('id').where('owner', '=', owner);
  const tasks = db
    .selectFrom('tasks')
    .select('id')
    .where('run', 'in', runs)
    .where('endedAt', 'is', null)
    .limit(1);
  const unfinished: Record<Goal, { executeTakeFirst(): Promise<unknown> }> = {
    all: runs.where('endedAt', 'is', null).limit(1),
    forced: tasks.where('forced', '=', 1),
    active: tasks.where('state', 'in', ACTIVE_STATES),
  };
  if (await unfinished[goal].executeTakeFirst()) return true;
  // An alert gets a few quick tries. After that it is left to the service.
  const owed = db
    .selectFrom('notices')
    .select('id')
    .where('run', 'in', runs)
    .where('tries', '<', 3);
  return goal !== 'active' && (await owed.limit(1).executeTakeFirst()) !== undefined;
}

/**
 * Runs the engine for the runs that `take` claims, until they end. When `signal` aborts, their
 * tasks and outside jobs are stopped and the runs are set aside as interrupted.
 */
export async function runOwnRuns<T>(home: Home, options: OwnRunsOptions<T>): Promise<T> {
  const { store } = home;
  const { identity, slots = DEFAULT_SLOTS, forcedOnly, signal } = options;
  let afterRound = (): void => undefined;
  let fail: (error: unknown) => void;
  const failed = new Promise<never>((_resolve, reject) => (fail = reject));
  failed.catch(() => undefined);
  const engine = createEngine(home, {
    identity,
    roles: ['foreground'],
    queues: null,
    slots,
    forcedOnly,
    say: (message) => options.say(message),
    onRound: () => afterRound(),
    onError: (error) => fail(error),
    onLeaseLost: () => fail(new Error('This process was silent for so long that it was given up.')),
  });
  const { loop, worker, member } = engine;

  async function finish(goal: Goal, until?: AbortSignal): Promise<void> {
    for (;;) {
      const round = new Promise<void>((resolve) => (afterRound = resolve));
      if (worker.load === 0 && !(await hasWork(store.db, member.id, goal))) return;
      await (until ? unlessAborted(round, until) : round);
      if (until?.aborted) return;
    }
  }

  let stopWatching: (() => Promise<void>) | undefined;
  try {
    const taken = await loop.start((tx, now) => options.take(tx, member.id, now));
    stopWatching = options.watch?.(taken);
    await Promise.race([failed, finish(forcedOnly ? 'forced' : 'all', signal)]);
    if (signal.aborted) {
      loop.admitting = false;
      await store.write((tx, now) => interruptRuns(tx, member.id, now));
      loop.sweep();
      await Promise.race([failed, finish('active')]);
      await thisMachine.endOrphans(member.id);
    }
    return taken;
  } finally {
    await engine.close().finally(() => stopWatching?.());
  }
}

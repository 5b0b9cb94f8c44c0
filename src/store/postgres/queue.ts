import { setTimeout as sleep } from 'node:timers/promises';
import type { RunnerOptions, TaskList } from 'graphile-worker';
import { sql } from 'kysely';
import pRetry from 'p-retry';
import type pg from 'pg';
import { within } from '../../core/abort.ts';
import { sha256 } from '../../core/sha256.ts';
import type { JobQueue, Offer, Subscriber, Subscription } from '../job-queue.ts';
import { post } from '../post.ts';
import type { Db, TaskRow } from '../tables.ts';
import { classify, type Outages } from './outages.ts';
import { createPool } from './pool.ts';

const QUEUE_SCHEMA = 'howdah_queue';

/** A notification normally brings a job at once, and a worker's own sweep is the first backup. */
const POLL_MS = 10_000;
const RETRY_MS = 500;
const CLOSE_MS = 2000;
const MAX_PRIORITY = 32_767;

/** Graphile's own queues run one job at a time, so ours are its task identifiers, of 128 at most. */
const identifierOf = (queue: string): string =>
  queue.length <= 128 ? queue : `${queue.slice(0, 63)} ${sha256(queue)}`;

async function send(tx: Db, tasks: TaskRow[]): Promise<void> {
  if (tasks.length === 0) return;
  const specs = tasks.map(({ id, epoch, queue, type, priority }) => ({
    identifier: identifierOf(queue),
    payload: { id, epoch } satisfies Offer,
    // Graphile takes the lowest first.
    priority: Math.max(-MAX_PRIORITY, Math.min(MAX_PRIORITY, -Math.round(priority))),
    flags: [type],
  }));
  const schema = sql.raw(QUEUE_SCHEMA);
  const adding = sql`select from ${schema}.add_jobs(array(
    select json_populate_recordset(null::${schema}.job_spec, ${JSON.stringify(specs)})
  ))`;
  await post(tx, { compile: () => adding.compile(tx) });
}

/**
 * Graphile does not survive every failed statement: it drops the promise of a job's completion, and
 * keeps a failed look-up of its identifiers for good. All are safe to repeat, so here none fails.
 */
function neverFailing(pool: pg.Pool): pg.Pool {
  async function query(statement: pg.QueryConfig): Promise<{ rows: unknown[] }> {
    while (!pool.ending) {
      try {
        return await pool.query(statement);
      } catch {
        await sleep(RETRY_MS);
      }
    }
    return { rows: [] };
  }
  // Only its listener, which reconnects by itself, asks with a callback.
  const connect = (callback?: Parameters<pg.Pool['connect']>[0]): unknown =>
    callback ? pool.connect(callback) : Promise.resolve({ query, release: () => undefined });
  return { connect } as pg.Pool;
}

async function graphile(): Promise<[typeof import('graphile-worker'), RunnerOptions]> {
  const library = await import('graphile-worker');
  const logger = new library.Logger(() => () => undefined);
  return [library, { schema: QUEUE_SCHEMA, logger, noHandleSignals: true }];
}

async function subscribe(
  url: string,
  queues: string[],
  { slots, refuses, receive }: Subscriber,
): Promise<Subscription> {
  const [{ runTaskList }, options] = await graphile();
  // A job that a crash un-takes is only delivered twice.
  const pool = createPool(url, { size: 3, session: 'set synchronous_commit = off' });
  const tasks = Object.create(null) as TaskList;
  const add = (names: string[]): void => {
    for (const name of names) tasks[identifierOf(name)] = (offer) => receive(offer as Offer);
  };
  add(queues);
  const workers = runTaskList(
    { ...options, concurrency: slots, pollInterval: POLL_MS, forbiddenFlags: refuses },
    tasks,
    neverFailing(pool),
  );
  let stopped: Promise<unknown> | undefined;
  const stop = (): Promise<unknown> =>
    (stopped ??= Promise.allSettled([workers.gracefulShutdown(), workers.promise]));
  return {
    id: workers.id,
    listenTo(more) {
      add(more);
      if (!stopped && more.length > 0) workers.nudge(Math.min(slots, more.length));
    },
    stop: () => void stop(),
    async close() {
      await within(CLOSE_MS, stop());
      await within(CLOSE_MS, pool.end());
    },
  };
}

async function prepare(url: string): Promise<void> {
  const [{ runMigrations }, options] = await graphile();
  const pgPool = createPool(url, { size: 1 });
  // Graphile lets nodes race to migrate, but gives the loser only one more try.
  await pRetry(() => runMigrations({ ...options, pgPool }), {
    retries: 3,
    minTimeout: RETRY_MS,
  }).finally(() => pgPool.end());
}

/** Graphile would leave the jobs of a subscriber that is gone locked for four hours. */
export async function unlockJobs(tx: Db, subscription: string): Promise<void> {
  await sql`select ${sql.raw(QUEUE_SCHEMA)}.force_unlock_workers(${[subscription]})`.execute(tx);
}

export function graphileQueue(url: string, outages: Outages): JobQueue {
  let isPrepared = false;
  return {
    async prepare() {
      if (!isPrepared) await outages.outlast(() => prepare(url).catch(classify));
      isPrepared = true;
    },
    send,
    subscribe: (queues, subscriber) => subscribe(url, queues, subscriber),
  };
}

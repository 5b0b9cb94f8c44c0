import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { parseDate, parseDay } from '../../core/dates.ts';
import { UsageError } from '../../core/errors.ts';
import type { Graph } from '../../core/graph.ts';
import type { JsonObject } from '../../core/json.ts';
import { type Interval, intervalsBetween } from '../../core/timetable/index.ts';
import { timingOf } from '../../core/timing.ts';
import type { Version } from '../../store/dags.ts';
import { readRun, updateRun } from '../../store/runs.ts';
import type { Store } from '../../store/store.ts';
import type { Db, RunRow } from '../../store/tables.ts';
import { createRun } from '../create-run.ts';
import { failRun } from '../stop-tasks.ts';
import { type PlannedRun, plannedRun } from './dag-view.ts';
import { repeatRun } from './reopen.ts';

// One transaction queues a whole backfill, and it must stay short.
const MAX_RUNS = 10_000;
const MAX_TASKS = 250_000;

/** The scheduler shares this thread, and gets its turn after so many steps of the schedule. */
const INTERVALS_PER_TURN = 200;

export interface BackfillRange {
  version: Version & { graph: Graph };
  from: string;
  to: string;
  /** Which runs that have already ended to repeat. Default: none. */
  rerun?: 'failed' | 'all';
  concurrency?: number;
  conf?: JsonObject;
}

export interface BackfillRequest extends BackfillRange {
  /** The scheduled intervals that start in the range: at least one. */
  intervals: Interval[];
}

export interface BackfillStep {
  interval: Interval;
  action: 'create' | 'resume' | 'repeat' | 'keep' | 'too_early';
  existing: RunRow | undefined;
}

interface StepView extends PlannedRun, Pick<BackfillStep, 'action'> {
  existing: RunRow['state'] | null;
}

export function viewStep({ interval, action, existing }: BackfillStep): StepView {
  return { ...plannedRun(interval), action, existing: existing?.state ?? null };
}

/** What the audit log keeps of a backfill. */
export function backfillDetails({ from, to, rerun, concurrency }: BackfillRequest): object {
  return { from, to, rerun, concurrency };
}

/** A bare day as the end of a range takes in the whole of that day. */
export function endOfRange(text: string, zone: string): number {
  const day = parseDay(text, zone);
  return day ? day.end - 1 : parseDate(text, zone);
}

function actionFor(
  existing: RunRow | undefined,
  rerun: BackfillRequest['rerun'],
): BackfillStep['action'] {
  if (!existing) return 'create';
  if (existing.owner !== null) return 'keep';
  if (existing.state === 'interrupted') return 'resume';
  if (existing.endedAt === null) return existing.backfill === null ? 'keep' : 'resume';
  const isWanted = rerun === 'all' || (rerun === 'failed' && existing.state === 'failed');
  return isWanted || existing.state === 'skipped' ? 'repeat' : 'keep';
}

/** Walks the schedule through the range. That is slow, so it is done once, outside any transaction. */
export async function requestBackfill(range: BackfillRange): Promise<BackfillRequest> {
  const { dag } = range.version.graph;
  if (dag.schedule.kind === 'none') {
    throw new UsageError(`DAG "${dag.dagId}" has no schedule, so it has no intervals to backfill.`);
  }
  const [from, to] = [parseDate(range.from, dag.timezone), endOfRange(range.to, dag.timezone)];
  if (to < from) throw new UsageError('The range ends before it starts.');
  const most = Math.min(MAX_RUNS, Math.floor(MAX_TASKS / Math.max(dag.tasks.length, 1)));
  const intervals: Interval[] = [];
  const { firstSeenAt, lastEnd } = range.version;
  for (const interval of intervalsBetween({ ...timingOf(dag, firstSeenAt), lastEnd }, from, to)) {
    if (intervals.length === most) {
      throw new UsageError(`The range holds over ${most} intervals. Backfill it in parts.`);
    }
    if (intervals.push(interval) % INTERVALS_PER_TURN === 0) await nextTurn();
  }
  if (intervals.length > 0) return { ...range, intervals };
  throw new UsageError(`No interval of DAG "${dag.dagId}" starts in that range.`);
}

/** What a backfill would do for each of its intervals. */
export async function planBackfill(
  db: Db,
  { version, intervals, rerun }: BackfillRequest,
  now: number,
): Promise<BackfillStep[]> {
  const dates = intervals.map(({ start }) => start);
  const query = db.selectFrom('runs').selectAll().where('dagId', '=', version.dagId);
  const found = await query.where('logicalDate', 'in', dates).execute();
  const runs = new Map(found.map((run) => [run.logicalDate, run]));
  return intervals.map((interval) => {
    const existing = runs.get(interval.start);
    const action = interval.end > now ? 'too_early' : actionFor(existing, rerun);
    return { interval, action, existing };
  });
}

/** Queues the runs, for the service or for a foreground `owner`. They run even if the DAG is paused. */
export async function startBackfill(
  tx: Db,
  { owner, ...request }: BackfillRequest & { owner: string | null },
  now: number,
): Promise<{ id: string; steps: BackfillStep[] }> {
  const { version, conf } = request;
  const shared = { owner, backfill: randomUUID(), backfillLimit: request.concurrency ?? null };
  const steps = await planBackfill(tx, request, now);
  for (const { interval, action, existing } of steps) {
    if (action === 'keep' || action === 'too_early') continue;
    if (!existing) {
      const logicalDate = interval.start;
      await createRun(
        tx,
        { version, type: 'backfill', logicalDate, interval, conf, ...shared },
        now,
      );
      continue;
    }
    if (action === 'repeat') {
      const kept = JSON.parse(existing.conf) as JsonObject;
      await repeatRun(tx, await readRun(tx, existing.id), { version, conf: conf ?? kept }, now);
    }
    // A copy, since the steps tell what was there before.
    const resumed = existing.state === 'interrupted' && { state: 'queued' as const };
    await updateRun(tx, { ...existing }, { ...shared, ...resumed });
  }
  return { id: shared.backfill, steps };
}

/** The runs in a range that a backfill has queued or started, and that have not ended. */
export function unfinishedRuns(steps: BackfillStep[]): RunRow[] {
  return steps.flatMap(({ existing }) =>
    existing?.backfill && existing.endedAt === null ? existing : [],
  );
}

/** The latest goes first, so that none starts in the place of one that was cancelled. */
export async function cancelBackfill(store: Store, runs: RunRow[]): Promise<void> {
  for (const { id } of runs.toReversed()) {
    await store.write(async (tx, now) => {
      const run = await readRun(tx, id);
      if (run.endedAt === null) await failRun(tx, run, 'cancel', now);
    });
  }
}

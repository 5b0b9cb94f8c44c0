import { absenceOf } from '../../core/editor-file.ts';
import { ConflictError } from '../../core/errors.ts';
import { type Interval, latestEnded, nextInterval } from '../../core/timetable/index.ts';
import { timingOf } from '../../core/timing.ts';
import { readGraph } from '../../store/bundles.ts';
import { readDag, updateDag } from '../../store/dags.ts';
import { listRunsIn } from '../../store/runs.ts';
import type { DagRow, Db, RunRow } from '../../store/tables.ts';
import { isOwed, lastIntervalOf } from '../owed-runs.ts';
import { type PlannedRun, plannedRun } from './dag-view.ts';
import { owedIntervals } from './owed-intervals.ts';

const MOST_COUNTED = 1000;

/** What starts at once when a DAG is unpaused. */
export interface Backlog {
  /** Without those that `latestOnly` or `skipIfRunning` will skip. */
  missed: Interval[];
  /** Whether there are more missed intervals than were counted. */
  hasMore: boolean;
  waiting: RunRow[];
}

export function viewBacklog({ missed, hasMore, waiting }: Backlog): {
  missed: PlannedRun[];
  hasMoreMissed: boolean;
  waitingRunIds: string[];
} {
  const waitingRunIds = waiting.map(({ runId }) => runId);
  return { missed: missed.map(plannedRun), hasMoreMissed: hasMore, waitingRunIds };
}

export async function backlogOf(db: Db, dag: DagRow, now: number): Promise<Backlog> {
  if (!dag.inFolder) throw new ConflictError(`DAG "${dag.dagId}" ${absenceOf(dag)}.`);
  const { dag: spec } = await readGraph(db, dag.bundle);
  const timing = timingOf(spec, dag.firstSeenAt);
  const unfinished = await listRunsIn(db, dag.dagId, ['queued', 'running']);
  const waiting = unfinished.filter(({ owner, backfill }) => owner === null && backfill === null);
  const first = nextInterval(timing, { now, last: lastIntervalOf(dag) });
  const latest = spec.latestOnly && first && latestEnded(timing, first, now);
  let intervals: AsyncIterable<Interval> | Interval[] = [];
  if (!latest) intervals = owedIntervals(db, { dag, spec }, now);
  else if (await isOwed(db, dag.dagId, latest)) intervals = [latest];
  const missed: Interval[] = [];
  for await (const interval of intervals) {
    if (interval.end > now || (spec.skipIfRunning && unfinished.length + missed.length > 0)) break;
    if (missed.length === MOST_COUNTED) return { missed, hasMore: true, waiting };
    missed.push(interval);
  }
  return { missed, hasMore: false, waiting };
}

export function pauseDag(tx: Db, dagId: string): Promise<void> {
  return updateDag(tx, dagId, { paused: 1 });
}

/** With `skipMissed`, the schedule goes on from now, and the intervals that have ended get no run. */
export async function unpauseDag(
  tx: Db,
  { dagId, skipMissed }: { dagId: string; skipMissed: boolean },
  now: number,
): Promise<void> {
  const dag = await readDag(tx, dagId);
  const { dag: spec } = await readGraph(tx, dag.bundle);
  const timing = timingOf(spec, dag.firstSeenAt);
  const next = nextInterval(timing, { now, last: lastIntervalOf(dag) });
  const last = skipMissed && next && next.end <= now ? latestEnded(timing, next, now) : undefined;
  await updateDag(tx, dagId, {
    paused: 0,
    scheduleAt: now,
    lastStart: last?.start,
    lastEnd: last?.end,
    // A deadline that passed during the pause is news to nobody.
    lateUntil: dag.paused ? now - (spec.deadline ?? 0) : undefined,
  });
}

import { formatInstant } from '../../core/dates.ts';
import type { DagSpec } from '../../core/spec.ts';
import { describeSchedule, type Interval } from '../../core/timetable/index.ts';
import type { DagRow, Db } from '../../store/tables.ts';
import { owedIntervals } from './owed-intervals.ts';

export interface PlannedRun {
  logicalDate: string;
  intervalStart: string;
  intervalEnd: string;
  runAfter: string;
}

export interface DagSummary {
  dagId: string;
  file: string;
  description: string;
  tags: string[];
  schedule: string | null;
  timezone: string;
  paused: boolean;
  /** False once its file is gone, or the editor has retired it: it only keeps its history. */
  present: boolean;
  version: string;
  /** Why its file does not load now. `version` is then the last that did. */
  error: string | null;
  nextRun: PlannedRun | null;
}

export function plannedRun({ start, end }: Interval): PlannedRun {
  const [intervalStart, intervalEnd] = [formatInstant(start), formatInstant(end)];
  return { logicalDate: intervalStart, intervalStart, intervalEnd, runAfter: intervalEnd };
}

/** The runs that the schedule will make, passing over dates that were run by hand. */
export async function plannedRuns(
  db: Db,
  { dag, spec, limit }: { dag: DagRow; spec: DagSpec; limit: number },
  now: number,
): Promise<PlannedRun[]> {
  const planned: PlannedRun[] = [];
  for await (const interval of owedIntervals(db, { dag, spec }, now)) {
    if (planned.push(plannedRun(interval)) === limit) break;
  }
  return planned;
}

export async function summarizeDag(
  db: Db,
  { dag, spec, error }: { dag: DagRow; spec: DagSpec; error: string | undefined },
  now: number,
): Promise<DagSummary> {
  const [nextRun = null] = dag.inFolder ? await plannedRuns(db, { dag, spec, limit: 1 }, now) : [];
  return {
    dagId: dag.dagId,
    file: dag.file,
    description: spec.description,
    tags: spec.tags,
    schedule: describeSchedule(spec.schedule),
    timezone: spec.timezone,
    paused: dag.paused === 1,
    present: dag.inFolder === 1,
    version: dag.bundle,
    error: error ?? null,
    nextRun,
  };
}

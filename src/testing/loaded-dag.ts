import { type Dag, isDag } from '../authoring/dag.ts';
import { describeDag } from '../authoring/describe.ts';
import { builtIns } from '../cli/engine/built-ins.ts';
import type { DagSpec, TaskSpec } from '../core/spec.ts';
import { describeSchedule } from '../core/timetable/index.ts';

type ShownOfTask =
  'taskId' | 'type' | 'upstream' | 'owner' | 'retries' | 'triggerRule' | 'pool' | 'queue';

/** A DAG as `loadDags` found it. */
export interface LoadedDag extends Pick<
  DagSpec,
  'dagId' | 'description' | 'tags' | 'timezone' | 'catchup' | 'params'
> {
  /** An absolute path. */
  file: string;
  /** How long its file's top-level code ran. */
  loadMillis: number;
  /** Such as `'0 0 * * *'`, or null when it has none. */
  schedule: string | null;
  /** Every task comes after its upstream tasks. */
  tasks: Pick<TaskSpec, ShownOfTask>[];
}

/** The spec is kept out of sight, so that its shape is free to change. */
const specs = new WeakMap<LoadedDag, DagSpec>();

export function toLoadedDag(
  spec: DagSpec,
  origin: Pick<LoadedDag, 'file' | 'loadMillis'>,
): LoadedDag {
  const { dagId, description, tags, timezone, catchup, params } = spec;
  const schedule = describeSchedule(spec.schedule);
  const tasks = spec.tasks.map((task) => {
    const { taskId, type, upstream, owner, retries, triggerRule, pool, queue } = task;
    return { taskId, type, upstream, owner, retries, triggerRule, pool, queue };
  });
  const dag = { dagId, ...origin, description, tags, schedule, timezone, catchup, params, tasks };
  specs.set(dag, spec);
  return dag;
}

export function specOf(dag: Dag | LoadedDag): DagSpec {
  const spec = isDag(dag) ? describeDag(dag, builtIns) : specs.get(dag);
  if (spec) return spec;
  throw new TypeError('Expected a Dag, or one of the "dags" that loadDags returned.');
}

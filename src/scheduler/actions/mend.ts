import type { Graph } from '../../core/graph.ts';
import { isFailure } from '../../core/states.ts';
import { readGraph } from '../../store/bundles.ts';
import type { Version } from '../../store/dags.ts';
import { readRun, type Run, updateRun } from '../../store/runs.ts';
import type { Db, TaskRow } from '../../store/tables.ts';
import { hasUnfinishedTasks, listTasks } from '../../store/tasks.ts';
import { stopTasks } from '../stop-tasks.ts';
import { reopenRun, repinIdleRun } from './reopen.ts';

/** Which tasks a clear or a mark reaches, starting from one task or group of one run. */
export interface Selection {
  run: number;
  /** Left out, it starts from every task of the run. */
  id?: string;
  upstream?: boolean;
  downstream?: boolean;
  past?: boolean;
  future?: boolean;
  recursive?: boolean;
  onlyFailed?: boolean;
}

export interface Selected {
  run: Run;
  tasks: TaskRow[];
}

interface MendedTask extends Pick<Run, 'dagId' | 'runId'> {
  taskId: string;
  was: TaskRow['state'];
}

export function viewMended(selected: Selected[]): {
  tasks: MendedTask[];
  total: number;
  runCount: number;
} {
  const tasks = selected.flatMap(({ run: { dagId, runId }, tasks }) =>
    tasks.map(({ taskId, state }) => ({ dagId, runId, taskId, was: state })),
  );
  return { tasks, total: tasks.length, runCount: selected.length };
}

/** What the audit log keeps of a clear or a mark. */
export function mendingDetails(selection: Selection, selected: Selected[]): object {
  const { id, upstream, downstream, past, future, recursive, onlyFailed } = selection;
  const tasks = selected.reduce((sum, each) => sum + each.tasks.length, 0);
  return { taskId: id, upstream, downstream, past, future, recursive, onlyFailed, tasks };
}

function taskIdsIn(graph: Graph, { id, upstream, downstream }: Selection): Set<string> {
  const named = graph.dag.tasks
    .filter(({ taskId, groups }) => id === undefined || taskId === id || groups.includes(id))
    .map(({ taskId }) => taskId);
  return new Set([
    ...named,
    ...(upstream ? graph.withAncestors(named) : []),
    ...(downstream ? graph.withDescendants(named) : []),
  ]);
}

export async function runIdsOf(db: Db, { run, past, future }: Selection): Promise<number[]> {
  const { dagId, logicalDate } = await readRun(db, run);
  const rows = await db
    .selectFrom('runs')
    .select('id')
    .where('dagId', '=', dagId)
    .$if(!past, (query) => query.where('logicalDate', '>=', logicalDate))
    .$if(!future, (query) => query.where('logicalDate', '<=', logicalDate))
    // A run that the DAG chose to skip is brought back only when it is named.
    .where((is) => is('state', '!=', 'skipped').or('id', '=', run))
    .orderBy('logicalDate')
    .execute();
  return rows.map(({ id }) => id);
}

async function runsOf(db: Db, selection: Selection): Promise<Run[]> {
  const runs: Run[] = [];
  for (const id of await runIdsOf(db, selection)) runs.push(await readRun(db, id));
  return runs;
}

/** `version` is the one whose graph to go by, when the runs are about to move to it. */
export async function selectTasks(
  db: Db,
  selection: Selection,
  version?: Version,
): Promise<Selected[]> {
  const selected = new Map<number, Selected>();
  const add = async (run: Run, wanted?: Set<string>): Promise<void> => {
    const tasks = (await listTasks(db, run.id))
      .filter(({ taskId }) => wanted?.has(taskId) ?? true)
      .filter(({ state }) => !selection.onlyFailed || isFailure(state));
    if (tasks.length > 0) selected.set(run.id, { run, tasks });
  };
  const graph = version && (await readGraph(db, version.bundle));
  for (const run of await runsOf(db, selection)) {
    const wanted = taskIdsIn(graph ?? run.graph, selection);
    const missing = wanted.size === 0 && run.id === selection.run ? selection.id : undefined;
    // This throws, with the nearest name.
    if (missing !== undefined) (graph ?? run.graph).task(missing);
    await add(run, wanted);
  }
  for (const { tasks } of selection.recursive ? selected.values() : []) {
    const taskKeys = tasks.map(({ id }) => id);
    const triggered = db.selectFrom('runs').select('id').where('parentTask', 'in', taskKeys);
    for (const { id } of await triggered.execute()) {
      if (!selected.has(id)) await add(await readRun(db, id));
    }
  }
  return [...selected.values()];
}

/** Moves the selected runs to a version, and reopens those to which it brings new tasks. */
async function repinRuns(
  tx: Db,
  { selection, version }: { selection: Selection; version: Version },
  now: number,
): Promise<void> {
  const reached = new Set((await selectTasks(tx, selection, version)).map(({ run }) => run.id));
  for (const run of await runsOf(tx, selection)) {
    if (selection.onlyFailed && !reached.has(run.id)) continue;
    await repinIdleRun(tx, run, version);
    if (await hasUnfinishedTasks(tx, run.id)) await reopenRun(tx, run, now);
  }
}

/** Makes tasks run again. Their runs keep their versions, unless another is given. */
export async function clearTasks(
  tx: Db,
  { selection, version }: { selection: Selection; version?: Version },
  now: number,
): Promise<Selected[]> {
  if (version) await repinRuns(tx, { selection, version }, now);
  const selected = await selectTasks(tx, selection);
  for (const { run, tasks } of selected) {
    await reopenRun(tx, run, now);
    await stopTasks(tx, run, { tasks, reason: 'clear', keepTriggered: selection.recursive }, now);
  }
  return selected;
}

/** The tasks that a failure of these has stopped. As in Airflow, marking them a success frees those. */
export async function stoppedBy(db: Db, { run, tasks }: Selected): Promise<TaskRow[]> {
  const marked = new Set(tasks.map(({ taskId }) => taskId));
  const after = run.graph.withDescendants(marked);
  return (await listTasks(db, run.id)).filter(
    ({ taskId, state }) => state === 'upstream_failed' && after.has(taskId) && !marked.has(taskId),
  );
}

export async function markTasks(
  tx: Db,
  { selection, state }: { selection: Selection; state: 'success' | 'failed' },
  now: number,
): Promise<Selected[]> {
  const selected = await selectTasks(tx, selection);
  for (const { run, tasks } of selected) {
    const { startedAt, endedAt } = run;
    if (endedAt !== null) await reopenRun(tx, run, now);
    const freed = state === 'success' ? await stoppedBy(tx, { run, tasks }) : [];
    await stopTasks(tx, run, { tasks, reason: `mark_${state}`, alsoCleared: freed }, now);
    // A run that ends again at once has only had its verdict changed.
    if (endedAt !== null && run.endedAt !== null) await updateRun(tx, run, { startedAt, endedAt });
  }
  return selected;
}

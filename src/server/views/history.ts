import { setImmediate as nextTurn } from 'node:timers/promises';
import { type RawBuilder, sql } from 'kysely';
import type { Graph } from '../../core/graph.ts';
import type { Db } from '../../store/tables.ts';
import { type Durations, type Grid, TaskState } from '../schemas/index.ts';
import { BRIEF_COLUMNS, briefOf, type BriefRow } from './last-runs.ts';

/** The scheduler shares this thread, and gets its turn after so many tasks. */
const TASKS_PER_READ = 20_000;

const LEGEND = TaskState.options;
const DIGITS = new Map<string, string>(LEGEND.map((state, index) => [state, index.toString(36)]));

export interface Stretch {
  graph: Graph;
  limit: number;
  before: number | undefined;
}

/** The latest first. */
function runsIn(db: Db, { graph, limit, before }: Stretch): Promise<BriefRow[]> {
  return db
    .selectFrom('runs')
    .select(BRIEF_COLUMNS)
    .where('dagId', '=', graph.dag.dagId)
    .$if(before !== undefined, (query) => query.where('logicalDate', '<', before as number))
    .orderBy('logicalDate', 'desc')
    .limit(limit)
    .execute();
}

interface Cells {
  run: number;
  taskIds: string | null;
  /** Each task that has not ended, and then its state. */
  unfinished: string | null;
  /** The same, of those that ended as anything but a success. */
  setBack: string | null;
}

const statesWhere = (condition: string): RawBuilder<string | null> =>
  sql.raw(`(
    select string_agg("taskId" || ' ' || state, ' ') from tasks where run = runs.id and ${condition}
  )`);

/**
 * Making rows and words is what costs, so a run is one row of few words. No id holds a space. Each
 * column has an index of its own, so that no row of a successful task is read.
 */
async function cellsOf(db: Db, runs: BriefRow[]): Promise<Map<number, Cells>> {
  const ids = runs.map(({ id }) => id);
  const rows = await db
    .selectFrom('runs')
    .select([
      'id as run',
      sql<string | null>`(select string_agg("taskId", ' ') from tasks where run = runs.id)`.as(
        'taskIds',
      ),
      statesWhere('"endedAt" is null').as('unfinished'),
      statesWhere(`"endedAt" is not null and state != 'success'`).as('setBack'),
    ])
    .where('id', 'in', ids)
    .execute();
  return new Map(rows.map((row) => [row.run, row]));
}

export async function viewGrid(db: Db, stretch: Stretch): Promise<Grid> {
  const { graph, limit } = stretch;
  const found = await runsIn(db, { ...stretch, limit: limit + 1 });
  const runs = found.slice(0, limit);
  const places = new Map(graph.dag.tasks.map(({ taskId }, place) => [taskId, place]));

  function allSuccessful(taskIds: string): string[] {
    const digits: (string | undefined)[] = [];
    for (const taskId of taskIds.split(' ')) {
      if (!places.has(taskId)) places.set(taskId, places.size);
      digits[places.get(taskId) as number] = DIGITS.get('success');
    }
    return Array.from(digits, (digit) => digit ?? '-');
  }

  // Most runs have the same tasks as the one before.
  let usual = { taskIds: '', digits: [] as string[] };
  function statesOf(cells: Cells | undefined): string {
    if (!cells?.taskIds) return '';
    const { taskIds, unfinished, setBack } = cells;
    if (taskIds !== usual.taskIds) usual = { taskIds, digits: allSuccessful(taskIds) };
    const digits = [...usual.digits];
    const words = [unfinished, setBack].flatMap((list) => list?.split(' ') ?? []);
    for (let at = 0; at < words.length; at += 2) {
      const place = places.get(words[at] as string) as number;
      digits[place] = DIGITS.get(words[at + 1] as string) as string;
    }
    return digits.join('');
  }

  const columns: Grid['runs'] = [];
  while (columns.length < runs.length) {
    const size = Math.ceil(TASKS_PER_READ / (places.size + 1));
    const batch = runs.slice(columns.length, columns.length + size);
    const cells = await cellsOf(db, batch);
    for (const run of batch) columns.push({ ...briefOf(run), states: statesOf(cells.get(run.id)) });
    await nextTurn();
  }
  return {
    taskIds: [...places.keys()],
    legend: LEGEND,
    runs: columns.reverse().map((run) => ({ ...run, states: run.states.padEnd(places.size, '-') })),
    hasEarlier: found.length > limit,
  };
}

export async function viewDurations(
  db: Db,
  stretch: Stretch,
  taskId: string | undefined,
): Promise<Durations> {
  const runs = (await runsIn(db, stretch)).reverse();
  if (taskId === undefined || runs.length === 0) return { points: runs.map(briefOf) };
  const rows = await db
    .selectFrom('tasks')
    .select(['run', 'state', 'startedAt', 'endedAt'])
    .where(
      'run',
      'in',
      runs.map(({ id }) => id),
    )
    .where('taskId', '=', taskId)
    .execute();
  // This throws, with the nearest name.
  if (rows.length === 0) stretch.graph.task(taskId);
  const tasks = new Map(rows.map((task) => [task.run, task]));
  const points = runs.flatMap((run) => {
    const task = tasks.get(run.id);
    return task ? { ...briefOf({ ...run, ...task, state: run.state }), state: task.state } : [];
  });
  return { points };
}

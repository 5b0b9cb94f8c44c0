import { type RawBuilder, sql, type Updateable } from 'kysely';
import { type FinishedState, isActive, isFinished, type TaskState } from '../core/states.ts';
import type { Tally } from '../core/trigger-rules.ts';
import { literalLimit } from './literal-limit.ts';
import { post } from './post.ts';
import type { Db, Tables, TaskRow } from './tables.ts';

export type TaskValues = Updateable<Tables['tasks']>;

export const TALLY_COLUMNS = {
  success: 'upSuccess',
  failed: 'upFailed',
  skipped: 'upSkipped',
  upstream_failed: 'upUpstreamFailed',
} as const satisfies Record<FinishedState, keyof TaskRow>;

export function tallyOf(task: TaskRow): Tally {
  return {
    success: task.upSuccess,
    failed: task.upFailed,
    skipped: task.upSkipped,
    upstream_failed: task.upUpstreamFailed,
  };
}

export function listTasks(db: Db, run: number): Promise<TaskRow[]> {
  return db.selectFrom('tasks').selectAll().where('run', '=', run).orderBy('id').execute();
}

export function findTask(db: Db, run: number, taskId: string): Promise<TaskRow | undefined> {
  return db
    .selectFrom('tasks')
    .selectAll()
    .where('run', '=', run)
    .where('taskId', '=', taskId)
    .executeTakeFirst();
}

/** The task, unless it has changed hands since it was given out under this epoch. */
export function findTaskAtEpoch(
  db: Db,
  { id, epoch }: Pick<TaskRow, 'id' | 'epoch'>,
): Promise<TaskRow | undefined> {
  return db
    .selectFrom('tasks')
    .selectAll()
    .where('id', '=', id)
    .where('epoch', '=', epoch)
    .executeTakeFirst();
}

/** Rejects when the task has changed hands, so that a worker that was given up goes no further. */
export async function requireEpoch(db: Db, task: Pick<TaskRow, 'id' | 'epoch'>): Promise<void> {
  if (!(await findTaskAtEpoch(db, task))) throw new Error('This try has been given up.');
}

export async function findActiveTask(db: Db, run: number): Promise<TaskRow | undefined> {
  return (await listTasks(db, run)).find(({ state }) => isActive(state));
}

/** Returns the task as it now is. */
export async function updateTask(tx: Db, task: TaskRow, values: TaskValues): Promise<TaskRow> {
  await post(tx, tx.updateTable('tasks').set(values).where('id', '=', task.id));
  return { ...task, ...values };
}

/** Tells the given tasks that one of their upstream tasks changed state, and returns them. */
export async function shiftTallies(
  tx: Db,
  run: number,
  taskIds: readonly string[],
  { from, to }: { from: TaskState; to: TaskState },
): Promise<TaskRow[]> {
  const shifts: Record<string, RawBuilder<number>> = {};
  if (isFinished(from)) shifts[TALLY_COLUMNS[from]] = sql`${sql.ref(TALLY_COLUMNS[from])} - 1`;
  if (isFinished(to)) shifts[TALLY_COLUMNS[to]] = sql`${sql.ref(TALLY_COLUMNS[to])} + 1`;
  if (from === to || taskIds.length === 0 || Object.keys(shifts).length === 0) return [];
  return tx
    .updateTable('tasks')
    .set(shifts)
    .where('run', '=', run)
    .where('taskId', 'in', taskIds)
    .returningAll()
    .execute();
}

export async function hasUnfinishedTasks(db: Db, run: number): Promise<boolean> {
  const query = db.selectFrom('tasks').select('id').where('run', '=', run).limit(literalLimit(1));
  return (await query.where('endedAt', 'is', null).executeTakeFirst()) !== undefined;
}

/**
 * The row of the same task in the DAG's previous run, when that keeps this one from starting.
 * A run at a date of its own, between the schedule's, is nobody's previous run. For use in a query
 * over `tasks` joined with `runs`.
 */
export const blockingPast = sql<number | null>`(
  select past.id from tasks past
  where tasks."dependsOnPast" = 1 and tasks.forced = 0
    and past."taskId" = tasks."taskId" and past.state not in ('success', 'skipped')
    and past.run = (
      select earlier.id from runs earlier
      where earlier."dagId" = runs."dagId" and earlier."logicalDate" < runs."logicalDate"
        and earlier.state != 'skipped' and earlier."logicalDate" = earlier."intervalStart"
      order by earlier."logicalDate" desc limit 1
    )
)`;

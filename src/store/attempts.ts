import type { Updateable } from 'kysely';
import { post } from './post.ts';
import type { AttemptRow, Db, Tables } from './tables.ts';

export function readAttempt(db: Db, id: number): Promise<AttemptRow> {
  return db.selectFrom('attempts').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
}

export function listAttempts(db: Db, task: number): Promise<AttemptRow[]> {
  const query = db.selectFrom('attempts').selectAll().where('task', '=', task);
  return query.orderBy('tryNumber').execute();
}

/** The details of the outside job of each task's latest attempt, as JSON, by task. */
export async function listJobs(db: Db, run: number): Promise<Map<number, string | null>> {
  const rows = await db
    .selectFrom('tasks')
    .innerJoin('attempts', 'attempts.id', 'tasks.attempt')
    .select(['tasks.id', 'attempts.job'])
    .where('tasks.run', '=', run)
    .where('attempts.job', 'is not', null)
    .execute();
  return new Map(rows.map(({ id, job }) => [id, job]));
}

export async function updateAttempt(
  tx: Db,
  id: number,
  values: Updateable<Tables['attempts']>,
): Promise<void> {
  await post(tx, tx.updateTable('attempts').set(values).where('id', '=', id));
}

import type { Db } from '../tables.ts';
import { changeSchema } from './ddl.ts';

/** With it, a grid need not visit the rows of tasks that succeeded, which are nearly all. */
const SCHEMA = `
  create index "tasksSetBack" on tasks (run) where "endedAt" is not null and state != 'success'`;

export function indexSetbacks(tx: Db): Promise<void> {
  return changeSchema(tx, SCHEMA);
}

import { UsageError } from '../../core/errors.ts';
import type { Store } from '../store.ts';
import type { Db } from '../tables.ts';
import { createSchema } from './001-initial.ts';
import { addServerTables } from './002-server.ts';
import { addDraftTables } from './003-drafts.ts';
import { indexSetbacks } from './004-setbacks.ts';

/** A database at version n has had the first n of these. Add to the end; never edit one. */
const MIGRATIONS: ((tx: Db) => Promise<void>)[] = [
  createSchema,
  addServerTables,
  addDraftTables,
  indexSetbacks,
];

export const VERSION_TABLE =
  'create table if not exists "schemaVersion" (version integer not null)';

export class NewerFormatError extends UsageError {}

export function refuseNewerFormat(version: number): void {
  if (version <= MIGRATIONS.length) return;
  throw new NewerFormatError(
    `The database has format ${version}, and this Howdah knows formats up to ` +
      `${MIGRATIONS.length}. Upgrade Howdah.`,
  );
}

async function readVersion(db: Db): Promise<number> {
  const row = await db.selectFrom('schemaVersion').select('version').executeTakeFirst();
  refuseNewerFormat(row?.version ?? 0);
  return row?.version ?? 0;
}

/** Kysely's own migrator takes no lock on SQLite, where two commands may well start together. */
export async function migrate(store: Store): Promise<void> {
  if ((await readVersion(store.db)) === MIGRATIONS.length) return;
  await store.write(async (tx) => {
    for (const migration of MIGRATIONS.slice(await readVersion(tx))) await migration(tx);
    await tx.deleteFrom('schemaVersion').execute();
    await tx.insertInto('schemaVersion').values({ version: MIGRATIONS.length }).execute();
  });
}

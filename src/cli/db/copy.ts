import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { liveMembers } from '../../scheduler/recover.ts';
import { copyTables, filledTables } from '../../store/copy.ts';
import { markAsMoved, sqliteFile } from '../../store/open.ts';
import { duplicateBackup } from '../../store/sqlite-backup.ts';
import { openSqlite } from '../../store/sqlite.ts';
import type { Store } from '../../store/store.ts';
import type { Db } from '../../store/tables.ts';
import { thisMachine } from '../../worker/processes/machine.ts';
import { type Home, withHome } from '../home.ts';
import { plural, report, say } from '../output.ts';
import { readSettings } from '../settings.ts';

async function refuseIfInUse(source: Db): Promise<void> {
  const [member] = await liveMembers(source, thisMachine);
  if (!member) return;
  throw new UsageError(
    `Process ${member.pid} still runs on the SQLite home, and would run every DAG a second time. ` +
      'Stop it, and then copy.',
  );
}

async function refuseIfFilled(target: Db, source: Db, location: string): Promise<void> {
  const filled = await filledTables(target, source);
  if (filled.length === 0) return;
  throw new UsageError(
    `${location} already holds ${filled.join(', ')}. Copy into a database that is not used yet.`,
  );
}

type Counts = Record<string, number>;

async function copyFile(
  file: string,
  target: Store,
  check?: typeof refuseIfInUse,
): Promise<Counts> {
  const source = await openSqlite(file);
  // The source's write lock keeps it still, and the target gets all of it or nothing.
  return source
    .write(async (still) => {
      await check?.(still);
      return target.write(async (tx) => {
        await refuseIfFilled(tx, still, target.location);
        return copyTables(still, tx);
      });
    })
    .finally(() => source.close());
}

async function move({ settings: { home }, store }: Home): Promise<Counts> {
  const rows = await copyFile(sqliteFile(home), store, refuseIfInUse);
  markAsMoved(home, store.location);
  return rows;
}

async function restore({ settings: { home }, store }: Home, backup: string): Promise<Counts> {
  const scratch = await mkdtemp(join(home, 'restoring-'));
  try {
    await duplicateBackup(backup, sqliteFile(scratch));
    return await copyFile(sqliteFile(scratch), store);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export async function copy({ from, json }: { from?: string; json?: boolean }): Promise<void> {
  const settings = readSettings();
  const file = from ?? sqliteFile(settings.home);
  if (!settings.databaseUrl) {
    throw new UsageError('Set HOWDAH_DATABASE_URL to the PostgreSQL database to copy into.');
  }
  if (!existsSync(file)) throw new UsageError(`There is no database ${file} to copy.`);
  await withHome(async (home) => {
    const rows = await (from === undefined ? move(home) : restore(home, from));
    const { dags = 0, runs = 0, connections = 0 } = rows;
    const what = `${plural(dags, 'DAG')}, ${plural(runs, 'run')}, ${plural(connections, 'connection')}`;
    const to = home.store.location;
    const copied = { dags, runs, connections };
    report(json, { from: file, to, copied }, `Copied ${what} and all the rest to ${to}.`);
    say(
      'Give every node the same HOWDAH_DATABASE_URL, and the same secret key in HOWDAH_SECRET_KEY.',
    );
  }, settings);
}

import Database from 'better-sqlite3';
import { Kysely, sql, type SqliteDatabase, SqliteDialect } from 'kysely';
import pRetry from 'p-retry';
import { messageOf, UsageError } from '../core/errors.ts';
import { migrate, refuseNewerFormat, VERSION_TABLE } from './migrations/index.ts';
import type { Store } from './store.ts';
import type { Db, Tables } from './tables.ts';

const BUSY_TIMEOUT_MS = 60_000;
const WATCH_INTERVAL_MS = 50;
const CACHED_STATEMENTS = 300;
const UNBUILT = /Could not locate the bindings file|NODE_MODULE_VERSION/;

/** Preparing costs more than running does, and the engine repeats a few dozen statements. */
function cachingStatements(database: Database.Database): SqliteDatabase {
  const statements = new Map<string, Database.Statement>();
  return {
    close: () => database.close(),
    prepare(text) {
      if (statements.size > CACHED_STATEMENTS) statements.clear();
      const statement = statements.get(text) ?? database.prepare(text);
      statements.set(text, statement);
      return statement;
    },
  };
}

function explain(error: unknown, file: string): unknown {
  if (UNBUILT.test(messageOf(error))) {
    const problem = 'The package better-sqlite3 is not built for this Node.';
    const advice = 'Allow its install script, and run: npm rebuild better-sqlite3';
    return new UsageError(`${problem} ${advice}`, { cause: error });
  }
  if (!(error instanceof Database.SqliteError)) return error;
  const full = error.code === 'SQLITE_FULL' || error.code.startsWith('SQLITE_IOERR');
  const cause = full ? `the disk is full or failing (${error.code})` : error.message;
  const advice = full ? ' What was stored is intact: free some space.' : '';
  return new Error(`Cannot use the database ${file}: ${cause}.${advice}`, { cause: error });
}

async function connect(file: string): Promise<Database.Database> {
  const database = new Database(file, { timeout: BUSY_TIMEOUT_MS });
  // The switch to WAL ignores the busy timeout, so two first commands can collide on it.
  await pRetry(() => database.pragma('journal_mode = WAL'), {
    minTimeout: 10,
    randomize: true,
    shouldRetry: ({ error }) => (error as { code?: string }).code === 'SQLITE_BUSY',
  });
  database.pragma('synchronous = FULL');
  database.pragma('foreign_keys = ON');
  database.exec(VERSION_TABLE);
  return database;
}

function storeOn(database: Database.Database, file: string): Store {
  const connection = cachingStatements(database);
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: connection }) });
  const run = (statement: string): unknown => connection.prepare(statement).run([]);
  const format = database.prepare<[], number>('select version from "schemaVersion"').pluck();

  // Kysely would begin a deferred transaction, whose upgrade to a write can fail at once.
  async function transact<T>(tx: Db, work: (tx: Db, now: number) => Promise<T>): Promise<T> {
    try {
      run('begin immediate');
      // Any command of a newer release migrates the database, even under a service that is running.
      refuseNewerFormat(format.get() ?? 0);
      const result = await work(tx, Date.now());
      run('commit');
      return result;
    } catch (error) {
      if (database.inTransaction) run('rollback');
      throw explain(error, file);
    }
  }

  return {
    location: file,
    db,
    now: () => Date.now(),
    write: (work) => db.connection().execute((tx) => transact(tx, work)),
    watch(onChange) {
      const version = database.prepare('pragma data_version').pluck();
      let seen: unknown = version.get();
      const timer = setInterval(() => {
        const previous = seen;
        seen = version.get();
        if (seen !== previous) onChange();
      }, WATCH_INTERVAL_MS);
      return () => clearInterval(timer);
    },
    async backup(target) {
      await sql`vacuum into ${target}`.execute(db);
    },
    async verify() {
      const { rows } = await sql<{ quick_check: string }>`pragma quick_check(1)`.execute(db);
      const verdict = rows[0]?.quick_check;
      if (verdict !== 'ok') throw new Error(`${file} is damaged: ${verdict}. Restore a backup.`);
    },
    close: () => db.destroy(),
  };
}

export async function openSqlite(file: string): Promise<Store> {
  try {
    const store = storeOn(await connect(file), file);
    await migrate(store);
    return store;
  } catch (error) {
    throw explain(error, file);
  }
}

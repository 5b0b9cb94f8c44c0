import { sql } from 'kysely';
import pg from 'pg';
import { within } from '../../core/abort.ts';
import { UsageError } from '../../core/errors.ts';
import { copyTables } from '../copy.ts';
import { readClock } from '../dialect.ts';
import { migrate, VERSION_TABLE } from '../migrations/index.ts';
import { openSqlite } from '../sqlite.ts';
import type { Store } from '../store.ts';
import { Listener } from './listener.ts';
import { classify, Outages } from './outages.ts';
import { createPool } from './pool.ts';
import { graphileQueue } from './queue.ts';
import { kyselyOver, NUMBERS, type Send } from './statements.ts';
import { readDatabaseUrl } from './url.ts';
import { TAKE_TURN, Writer } from './writer.ts';

const CLOSE_MS = 2000;
const RECEIPT_LIFE_MS = 7 * 24 * 3_600_000;
/** SQLSTATEs: a refused login, no such database, and a missing privilege. */
const MISCONFIGURED = /^(28|3D000|42501)/;

/** What a transaction needs before it can even migrate. Sent together, these are one transaction. */
const GROUNDWORK = `
  ${TAKE_TURN};
  create schema if not exists howdah;
  ${VERSION_TABLE};
  create table if not exists receipts (
    writer text primary key, serial bigint not null, at bigint not null
  )`;

async function layGroundwork(send: Send, location: string): Promise<void> {
  const { rows } = await send({
    text: `select current_setting('server_encoding') as encoding, to_regclass('receipts') as laid`,
  });
  const { encoding, laid } = rows[0] as { encoding: string; laid: string | null };
  if (encoding !== 'UTF8' && encoding !== 'SQL_ASCII') {
    throw new UsageError(
      `The database ${location} has the encoding ${encoding}, which cannot hold every log. ` +
        'Create one with: createdb --encoding UTF8 --template template0',
    );
  }
  if (laid === null) await send({ text: GROUNDWORK });
}

/** Reads one snapshot, and so holds up no writer. */
async function backUp(pool: pg.Pool, file: string): Promise<void> {
  const target = await openSqlite(file);
  const client = await pool.connect();
  try {
    await client.query('begin isolation level repeatable read read only');
    const source = kyselyOver((statement) => client.query(statement));
    await target.write((tx) => copyTables(source, tx));
    // In WAL mode, even a reader would have to write beside the file.
    await sql`pragma journal_mode = delete`.execute(target.db);
  } finally {
    client.release(true);
    await target.close();
  }
}

/** Fails at once when the database cannot be reached. Once open, it waits out an outage. */
export async function openPostgres(
  databaseUrl: string,
  { patience }: { patience: number },
): Promise<Store> {
  const { url, location } = readDatabaseUrl(databaseUrl);
  const pool = createPool(url, { size: 5, types: NUMBERS, pipeline: true });
  const outages = new Outages(location);
  const send: Send = (statement) => outages.outlast(() => pool.query(statement).catch(classify));
  let clockAtZero = 0;
  const setClock = (now: number): void => void (clockAtZero = now - performance.now());
  const writer = new Writer(pool, outages, setClock);
  const listener = new Listener(pool, writer.id);
  const store: Store = {
    location,
    queue: graphileQueue(url, outages),
    db: kyselyOver(send),
    now: () => Math.round(clockAtZero + performance.now()),
    write: writer.write,
    watch: listener.watch,
    backup: (file) => backUp(pool, file),
    verify: async () => void (await send({ text: 'select from tasks limit 1' })),
    async close() {
      outages.patience = 0;
      listener.close();
      const text = 'delete from receipts where writer = $1 or at < $2';
      const tidied = pool.query(text, [writer.id, store.now() - RECEIPT_LIFE_MS]);
      await within(CLOSE_MS, Promise.allSettled([tidied]));
      await within(CLOSE_MS, pool.end());
    },
  };
  try {
    await layGroundwork(send, location);
    setClock(await readClock(store.db));
    await migrate(store);
  } catch (cause) {
    await pool.end();
    if (!(cause instanceof pg.DatabaseError && MISCONFIGURED.test(cause.code ?? ''))) throw cause;
    throw new UsageError(`Cannot use the database ${location}: ${cause.message}.`, { cause });
  }
  outages.patience = patience;
  return store;
}

import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import pg from 'pg';
import { POSTGRES_CLOCK } from '../dialect.ts';
import { refuseNewerFormat } from '../migrations/index.ts';
import { posters } from '../post.ts';
import type { Store, WriteOptions } from '../store.ts';
import type { Db } from '../tables.ts';
import { classify, ConnectionLost, type Outages } from './outages.ts';
import { Pipeline } from './pipeline.ts';
import { kyselyOver, prepared } from './statements.ts';

/** The key spells "howdah". */
export const TAKE_TURN = `select pg_advisory_xact_lock(${0x68_6f_77_64_61_68})`;
export const CHANNEL = 'howdah';

/** How long a writer that is frozen or cut off in mid-transaction can hold up the others. */
const STALL_MS = 5000;
/** Waiting for a turn is done in short spells, so that one who has vanished soon leaves the line. */
const SPELL_MS = 2000;
/** SQLSTATEs: the spell is over, or the server broke a deadlock. */
const BUSY = ['55P03', '40P01'];

const OPENING = `
  select ${POSTGRES_CLOCK} as now, (select version from "schemaVersion") as version,
    (select serial from receipts where writer = $1) as receipt`;

/** A transaction that has changed nothing leaves no receipt and wakes nobody. */
const CLOSING = `
  with receipt as (
    insert into receipts select $1, $2, $3 where txid_current_if_assigned() is not null
    on conflict (writer) do update set serial = excluded.serial, at = excluded.at
    returning writer
  ) select pg_notify('${CHANNEL}', writer) from receipt where $4`;

interface Opening {
  now: number;
  version: number | null;
  receipt: number | null;
}

interface Write<T> extends WriteOptions<T> {
  work: (tx: Db, now: number) => Promise<T>;
  serial: number;
  /** How often its work has begun. */
  tries: number;
  /** Set once a commit has been sent, whether or not it arrived. */
  sent?: { result: T };
}

/**
 * Runs transactions one at a time across all nodes, as SQLite does across processes. Each leaves a
 * receipt, so that a commit whose answer was lost is neither repeated nor taken for failed.
 */
export class Writer {
  readonly id = randomUUID();
  readonly #inTurn = pLimit(1);
  #serial = 0;

  constructor(
    private readonly pool: pg.Pool,
    private readonly outages: Outages,
    private readonly onClock: (now: number) => void,
  ) {}

  readonly write: Store['write'] = (work, options) =>
    this.#inTurn(() => {
      const write = { ...options, work, serial: (this.#serial += 1), tries: 0 };
      return this.outages.outlast(() => this.#onConnection(write));
    });

  async #onConnection<T>(write: Write<T>): Promise<T> {
    const client = await this.pool.connect().catch(classify);
    let isBroken = false;
    try {
      for (;;) {
        const pipeline = new Pipeline(client);
        try {
          return await this.#transact(pipeline, write);
        } catch (error) {
          await pipeline.rollBack();
          if (!(error instanceof pg.DatabaseError && BUSY.includes(error.code ?? ''))) throw error;
        }
      }
    } catch (error) {
      isBroken = error instanceof ConnectionLost;
      throw error;
    } finally {
      client.release(isBroken);
    }
  }

  async #transact<T>(pipeline: Pipeline, write: Write<T>): Promise<T> {
    const { now, version, receipt } = await this.#begin(pipeline, write.tries);
    this.onClock(now);
    if (write.sent && receipt === write.serial) {
      await pipeline.rollBack();
      return write.sent.result;
    }
    refuseNewerFormat(version ?? 0);
    write.tries += 1;
    const tx = kyselyOver(pipeline.send);
    posters.set(tx, ({ sql, parameters }) => pipeline.post(prepared(sql, parameters)));
    const result = await write.work(tx, now);
    write.sent = { result };
    const isNews = !write.isRoutine?.(result);
    pipeline.post(prepared(CLOSING, [this.id, write.serial, now, isNews]));
    await pipeline.send({ text: 'commit' });
    return result;
  }

  async #begin(pipeline: Pipeline, tries: number): Promise<Opening> {
    // Work that was ended for being slow, such as sending a large file, gets longer each time.
    const stall = STALL_MS * (tries + 1);
    pipeline.post({
      text: `
        begin;
        set local idle_in_transaction_session_timeout = ${stall};
        set local tcp_user_timeout = ${stall};
        set local lock_timeout = ${SPELL_MS};
        ${TAKE_TURN}`,
    });
    return (await pipeline.send(prepared(OPENING, [this.id]))).rows[0] as Opening;
  }
}

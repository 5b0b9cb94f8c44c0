import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { runStatement, type StatementOptions } from './operation.ts';
import type { Session } from './session.ts';
import { readSetting } from './session-settings.ts';

// Spark has no locks, but all sessions of a Thrift server see its global temporary views, which end
// with the server. A claim is such a view. Whoever makes one and then sees no other holds the lock.

/** A holder's claim gets a new name this often. */
const RENEWAL = 5000;
/** A claim that keeps its name for this long was left by a worker that died. */
const EXPIRY = 60_000;
/** Spark deletes a cancelled job's `_temporary` folder shortly after it confirms the cancel. */
const CLEANUP_AFTER_CANCEL = 2000;
const POLL_PAUSE = { first: 100, longest: 2000 };

/** Runs a statement while no other task on this server writes to any of the folders. */
export async function withFolderLocks<T>(
  session: Session,
  folders: readonly string[],
  options: StatementOptions,
  run: (options: StatementOptions) => Promise<T>,
): Promise<T> {
  if (folders.length === 0) return run(options);
  const database = (await readSetting(session, 'spark.sql.globalTempDatabase')) ?? 'global_temp';
  const lock = new FolderLock(session, database, folders);
  try {
    await lock.acquire(options);
    return await run({ ...options, whileRunning: () => lock.renew() });
  } finally {
    if (options.signal?.aborted) await sleep(CLEANUP_AFTER_CANCEL);
    // A claim that cannot be dropped expires.
    await lock.release().catch(() => {});
  }
}

class FolderLock {
  readonly #session: Session;
  readonly #database: string;
  readonly #folders: readonly string[];
  readonly #prefixes: string[];
  #claims: string[] = [];
  #renewedAt = 0;
  /** When each claim of another task was first seen. */
  readonly #seenAt = new Map<string, number>();

  constructor(session: Session, database: string, folders: readonly string[]) {
    this.#session = session;
    this.#database = `\`${database}\``;
    this.#folders = folders;
    this.#prefixes = folders.map(
      (folder) => `howdah_lock_${createHash('sha256').update(folder).digest('hex').slice(0, 16)}_`,
    );
  }

  async acquire({ signal, log }: StatementOptions): Promise<void> {
    for (let pause = POLL_PAUSE.first; ; pause = Math.min(pause * 2, POLL_PAUSE.longest)) {
      if (!(await this.#isClaimedByOthers())) {
        await this.#claim();
        if (!(await this.#isClaimedByOthers())) return;
        await this.release();
      }
      if (pause === POLL_PAUSE.first) {
        log?.(`Waiting for another task's insert into ${this.#folders.join(', ')} to end.`);
      }
      await sleep(pause * (0.5 + Math.random()), undefined, { signal });
    }
  }

  async renew(): Promise<void> {
    if (performance.now() - this.#renewedAt < RENEWAL) return;
    const old = this.#claims;
    await this.#claim();
    await this.#drop(old);
  }

  async release(): Promise<void> {
    await this.#drop(this.#claims);
  }

  async #claim(): Promise<void> {
    const names = this.#prefixes.map((prefix) => prefix + randomBytes(8).toString('hex'));
    this.#claims = [...this.#claims, ...names];
    this.#renewedAt = performance.now();
    for (const name of names) {
      await runStatement(
        this.#session,
        `CREATE GLOBAL TEMPORARY VIEW ${name} AS SELECT 1 AS n`,
        {},
      );
    }
  }

  async #drop(names: readonly string[]): Promise<void> {
    for (const name of names) {
      await runStatement(this.#session, `DROP VIEW IF EXISTS ${this.#database}.${name}`, {});
    }
    this.#claims = this.#claims.filter((name) => !names.includes(name));
  }

  async #isClaimedByOthers(): Promise<boolean> {
    const pattern = this.#prefixes.map((prefix) => `${prefix}*`).join('|');
    const listing = `SHOW TABLES IN ${this.#database} LIKE '${pattern}'`;
    const { rows } = await runStatement(this.#session, listing, { wantRows: true });
    const others = rows.map((row) => String(row[1])).filter((name) => !this.#claims.includes(name));
    const now = performance.now();
    for (const name of others) if (!this.#seenAt.has(name)) this.#seenAt.set(name, now);
    const expired = others.filter((name) => now - (this.#seenAt.get(name) ?? now) > EXPIRY);
    await this.#drop(expired);
    return others.length > expired.length;
  }
}

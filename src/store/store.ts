import type { JobQueue } from './job-queue.ts';
import type { Db } from './tables.ts';

export interface WriteOptions<T> {
  /** True for a write that gives no other process anything to do. */
  isRoutine?(result: T): boolean;
}

export interface Store {
  /** For people: where it is, without a password. */
  location: string;
  /** Delivers tasks to other machines. Only a store that they can share has one. */
  queue?: JobQueue;
  /** For reading. Inside `write`, read through the transaction instead, or wait for ever. */
  db: Db;
  /** The time by the database's clock, on which all nodes agree. */
  now(): number;
  /**
   * One durable transaction. Writers take turns, across processes too. `work` runs again when a
   * broken connection undid it, so it must change nothing but the database.
   */
  write<T>(work: (tx: Db, now: number) => Promise<T>, options?: WriteOptions<T>): Promise<T>;
  /** Calls back soon after another process's write; it may skip routine ones. Returns how to stop. */
  watch(onChange: () => void): () => void;
  /** Writes a consistent copy of the whole database to a new SQLite file. */
  backup(file: string): Promise<void>;
  /** Rejects when the database is damaged. */
  verify(): Promise<void>;
  close(): Promise<void>;
}

/** The database did not answer for as long as a lease lasts. A write may or may not be stored. */
export class UnreachableError extends Error {
  override name = 'UnreachableError';
}

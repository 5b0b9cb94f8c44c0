import type { Compilable, CompiledQuery } from 'kysely';
import type { Db } from './tables.ts';

/** The transactions that can send a statement without waiting for its answer, and how. */
export const posters = new WeakMap<Db, (query: CompiledQuery) => void>();

/**
 * Makes a change whose answer nobody reads. Later statements see it. Over a network it travels with
 * the next statement that is waited for, and a failure comes out there, or at the commit.
 */
export async function post(tx: Db, change: Compilable): Promise<void> {
  const send = posters.get(tx);
  if (send) send(change.compile());
  else await tx.executeQuery(change);
}

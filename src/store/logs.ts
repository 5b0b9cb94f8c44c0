import { updateAttempt } from './attempts.ts';
import { post } from './post.ts';
import type { Db } from './tables.ts';

/** A log keeps this many characters from its start, and this many from its end. */
export const LOG_HEAD = 60_000_000;
export const LOG_TAIL = 4_000_000;

const CHUNKS_PER_READ = 32;

export interface LogChunk {
  /** How many characters were written before it. */
  start: number;
  text: string;
}

export const endOf = (chunk: LogChunk): number => chunk.start + chunk.text.length;

/** Stores chunks that follow those already stored, and cuts the middle out of a long log. */
export async function saveLogChunks(tx: Db, attempt: number, chunks: LogChunk[]): Promise<void> {
  const last = chunks.at(-1);
  if (!last) return;
  for (const chunk of chunks) {
    // A chunk comes again, and may have grown, when its worker could not tell that it was stored.
    const insert = tx
      .insertInto('logChunks')
      .values({ attempt, ...chunk })
      .onConflict((conflict) =>
        conflict
          .columns(['attempt', 'start'])
          .doUpdateSet((row) => ({ text: row.ref('excluded.text') })),
      );
    await post(tx, insert);
  }
  await updateAttempt(tx, attempt, { logLength: endOf(last) });
  if (last.start <= LOG_HEAD + LOG_TAIL) return;
  await tx
    .deleteFrom('logChunks')
    .where('attempt', '=', attempt)
    .where('start', '>=', LOG_HEAD)
    .where('start', '<', last.start - LOG_TAIL)
    .execute();
}

/** Adds to the log of an attempt that no worker is writing to, unless it has been deleted. */
export async function appendToLog(tx: Db, attempt: number, text: string): Promise<void> {
  const query = tx.selectFrom('attempts').select('logLength').where('id', '=', attempt);
  const row = await query.executeTakeFirst();
  if (row) await saveLogChunks(tx, attempt, [{ start: row.logLength, text }]);
}

/** The log from a position on, in flat memory. `end` is where to go on from. */
export async function* readLog(
  db: Db,
  attempt: number,
  from = 0,
): AsyncGenerator<{ text: string; end: number }> {
  let position = from;
  for (;;) {
    const chunks = await db
      .selectFrom('logChunks')
      .select(['start', 'text'])
      .where('attempt', '=', attempt)
      .where('start', '>=', position)
      .orderBy('start')
      .limit(CHUNKS_PER_READ)
      .execute();
    if (chunks.length === 0) return;
    for (const chunk of chunks) {
      const gap = chunk.start - position;
      const notice = gap > 0 ? `\n[… ${gap.toLocaleString('en')} characters left out …]\n` : '';
      position = endOf(chunk);
      yield { text: notice + chunk.text, end: position };
    }
  }
}

export async function lastLogLines(db: Db, attempt: number, count: number): Promise<string[]> {
  const chunks = await db
    .selectFrom('logChunks')
    .select('text')
    .where('attempt', '=', attempt)
    .orderBy('start', 'desc')
    .limit(count)
    .execute();
  const text = chunks.reduce((later, chunk) => chunk.text + later, '').trimEnd();
  return text === '' ? [] : text.split('\n').slice(-count);
}

import { quoteName } from '../names.ts';
import { check, type Reader, type Reading } from './reading.ts';
import type { TextReading } from './read-text.ts';
import { addTargetProblems } from './target-problems.ts';

/**
 * Reads the source as the table itself would. A SerDe turns what it cannot read into NULL, so where
 * the source was also read as `text`, both readings must have as many values.
 */
export async function readBySerde(
  reader: Reader,
  text: TextReading | undefined,
): Promise<Reading & { rows: number }> {
  const { tables, target, input } = reader;
  const { table, dynamic } = target;
  const columns = [...table.columns, ...dynamic];
  const query = await tables.open('rows', input, { ...table, columns });
  const values = new Map(columns.map(({ name }) => [name, quoteName(name)]));
  const reading: Reading = { from: `(${query}) source_rows`, isRow: 'true', values, problems: [] };
  if (!text) {
    reading.problems.push({
      when: [...values.values()].map((value) => `${value} IS NULL`).join(' AND '),
      example: "''",
      explain: () => `a row of which ${table.name} can read nothing.`,
    });
  }
  addTargetProblems(reading, reader);

  const filled = [...(text?.filled ?? [])];
  const hasValue = filled.map(([name]) => `${quoteName(name)} IS NOT NULL`);
  const { rows, counts } = await check(reader, reading, hasValue);
  for (const [at, [name, expected]] of filled.entries()) {
    const lost = counts.reduce((left, it) => left - (it.counts[at] ?? 0), expected);
    if (lost > 0) {
      throw new Error(
        `${table.name} would read ${lost} of the source's values for "${name}" as NULL. Write them ` +
          'as Hive does: without spaces, with dates as 2026-01-05, and booleans as true or false.',
      );
    }
  }
  return { ...reading, rows };
}

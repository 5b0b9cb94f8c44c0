import { messageOf } from '../../../core/errors.ts';
import { readAvroFields } from '../../data-files/index.ts';
import type { Column } from '../describe.ts';
import { quoteName } from '../names.ts';
import { check, expectedColumns, matchNames, type ReadContext, type Reading } from './reading.ts';
import type { TextReading } from './read-text.ts';
import { forEachFile } from './source.ts';
import { fileFormatOf } from './storage.ts';
import { addTargetProblems } from './target-problems.ts';

/**
 * Reads the source as the table itself would. A SerDe turns what it cannot read into NULL, so where
 * the source was also read as `text`, both readings must have as many values.
 */
export async function readBySerde(
  context: ReadContext,
  text: TextReading | undefined,
): Promise<Reading & { rows: number }> {
  const { tables, target, input } = context;
  const { table, dynamic } = target;
  const columns = [...table.columns, ...dynamic];
  const format = fileFormatOf(table);
  const held = format === 'avro' ? await columnsInAvro(context) : columns;
  const query = await tables.open('rows', input, { ...table, columns });
  const values = new Map(held.map(({ name }) => [name, quoteName(name)]));
  const reading: Reading = { from: `(${query}) source_rows`, isRow: 'true', values, problems: [] };
  if (!text && format === 'text') {
    reading.problems.push({
      when: [...values.values()].map((value) => `${value} IS NULL`).join(' AND '),
      example: "''",
      explain: () => `a row of which ${table.name} can read nothing.`,
    });
  }
  addTargetProblems(reading, context);

  const expected = [...(text?.nonNullCounts ?? [])];
  const hasValue = expected.map(([name]) => `${quoteName(name)} IS NOT NULL`);
  const { rows, counts } = await check(context, reading, hasValue);
  for (const [at, [name, count]] of expected.entries()) {
    const lost = counts.reduce((left, it) => left - (it.counts[at] ?? 0), count);
    if (lost > 0) {
      throw new Error(
        `${table.name} would read ${lost} of the source's values for "${name}" as NULL. Write them ` +
          'as Hive does: without spaces, with dates as 2026-01-05, and booleans as true or false.',
      );
    }
  }
  // Spark skips no header.
  if (text && rows !== text.rows && !context.server.isSpark) {
    throw new Error(`The source has ${text.rows} rows, but ${table.name} would read ${rows}.`);
  }
  return { ...reading, rows };
}

/** Avro matches fields by name, and would fill a column that a file lacks with its default. */
async function columnsInAvro(context: ReadContext): Promise<Column[]> {
  const { hdfs, target, input, load } = context;
  await forEachFile(input.files, async (file) => {
    const name = input.nameOf(file.path);
    const fields = await readAvroFields((offset, length) =>
      hdfs.readRange(file, offset, length),
    ).catch((cause: unknown) => {
      throw new Error(`Cannot read ${name}. ${messageOf(cause)}`, { cause });
    });
    matchNames(context, fields, name);
  });
  return expectedColumns(target, load).filter((column) => column !== null);
}

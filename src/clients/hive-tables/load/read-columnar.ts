import { messageOf } from '../../../core/errors.ts';
import { type Footer, readFooter } from '../../data-files/index.ts';
import type { Entry, WebHdfs } from '../../webhdfs/index.ts';
import type { Column } from '../describe.ts';
import { quoteName } from '../names.ts';
import { isConvertible, isText } from './conversions.ts';
import {
  addConverted,
  check,
  expectedColumns,
  matchNames,
  type ReadContext,
  type Reading,
} from './reading.ts';
import type { Load } from './request.ts';
import { forEachFile } from './source.ts';
import { addTargetProblems } from './target-problems.ts';

export type ColumnarFormat = 'orc' | 'parquet';

/** What the footers of a source's files say together. */
export interface Schema extends Footer {
  format: ColumnarFormat;
  /** Those that hold rows. */
  files: Entry[];
}

/** Every file that holds rows must have the same columns. */
export async function readSchema(
  hdfs: WebHdfs,
  format: ColumnarFormat,
  files: readonly Entry[],
  wanted: Load['columns'],
): Promise<Schema> {
  const schema: Schema = { format, rows: 0, columns: [], files: [] };
  const footers = await forEachFile(files, (file) =>
    readFooter(format, file.length, (offset, length) => hdfs.readRange(file, offset, length)).catch(
      (cause: unknown) => {
        throw new Error(`Cannot read ${file.path}. ${messageOf(cause)}`, { cause });
      },
    ),
  );
  const isWanted = ({ name }: Column): boolean =>
    wanted?.some((it) => it?.toLowerCase() === name.toLowerCase()) ?? true;
  const listOf = ({ columns }: Footer): string => {
    const declare = ({ name, type }: Column): string => `${name} ${type}`;
    // Parquet is always read by name, so neither the order nor the other columns matter.
    return (
      format === 'orc' ? columns.map(declare) : columns.filter(isWanted).map(declare).sort()
    ).join(', ');
  };
  for (const [at, footer] of footers.entries()) {
    const [first, file] = [schema.files[0], files[at] as Entry];
    if (footer.rows === 0) continue;
    if (first && listOf(footer) !== listOf(schema)) {
      throw new Error(
        `The files differ in their columns. ${first.path} has ${listOf(schema)}; ` +
          `${file.path} has ${listOf(footer)}.`,
      );
    }
    schema.columns = footer.columns;
    schema.rows += footer.rows;
    schema.files.push(file);
  }
  return schema;
}

/** Reads the files by their own columns, since the table's would turn what does not fit into NULL. */
export async function readColumnar(
  context: ReadContext,
  schema: Schema,
): Promise<Reading & { rows: number }> {
  const { server, tables, target, input } = context;
  const holder = schema.files[0]?.path ?? '';
  const columns = targetColumns(context, schema, holder);
  const reading: Reading = { from: '', isRow: 'true', values: new Map(), problems: [] };
  const declared: Column[] = [];
  for (const [at, own] of schema.columns.entries()) {
    const column = columns[at];
    // ORC may be read by position, so there no column can be left out.
    if (own.type === 'void' || (!column && schema.format === 'parquet')) continue;
    // Some writers do not mark their strings as text.
    const isUnmarked = own.type === 'binary' && column && isText(column.type);
    const type = isUnmarked ? 'string' : own.type;
    declared.push({ name: own.name, type });
    if (!column) continue;
    if (comparable(type) === comparable(column.type) && !/^(var)?char/.test(column.type)) {
      reading.values.set(column.name, quoteName(own.name));
    } else if (isConvertible(type) && isConvertible(column.type)) {
      addConverted(reading, column, `CAST(${quoteName(own.name)} AS string)`);
    } else {
      throw new Error(`${holder} has "${own.name}" as ${type}, but the table has ${column.type}.`);
    }
  }
  addTargetProblems(reading, context);

  const layout = { ...target.table, columns: declared };
  const query = server.isSpark
    ? await tables.openInSpark(schema.format, input, declared)
    : await tables.open('rows', input, layout);
  reading.from = `(${query}) source_rows`;
  const { rows } = await check(context, reading);
  if (rows === schema.rows) return { ...reading, rows };
  throw new Error(`The source's files hold ${schema.rows} rows, but the server read ${rows}.`);
}

function targetColumns(
  context: ReadContext,
  { columns }: Schema,
  holder: string,
): (Column | null)[] {
  const names = columns.map(({ name }) => name);
  // Hive writes ORC files without the names of their columns, at times.
  if (!names.every((name) => /^_col\d+$/.test(name))) return matchNames(context, names, holder);
  const expected = expectedColumns(context.target, context.load);
  if (expected.length === names.length) return expected;
  throw new Error(
    `${holder} has ${names.length} columns without names, rather than ${expected.length}. ` +
      'Say which they are in "columns".',
  );
}

function comparable(type: string): string {
  return type
    .toLowerCase()
    .replaceAll(/[` ]/g, '')
    .replaceAll(/\b(var)?char\(\d+\)/g, 'string');
}

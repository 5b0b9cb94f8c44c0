import type { Entry } from '../../webhdfs/index.ts';
import { NoRetryError } from '../../../core/errors.ts';
import { RefusalError } from '../../hive/index.ts';
import type { TextFormat } from './delimited.ts';
import { withoutEmptyRows } from './empty-rows.ts';
import { inPlace, type Input } from './input.ts';
import { readBySerde } from './read-by-serde.ts';
import { readColumnar, readSchema, type Schema } from './read-columnar.ts';
import { readText } from './read-text.ts';
import type { ReadContext, Reading } from './reading.ts';
import type { Load } from './request.ts';
import { COMPRESSED, refuseOtherKind } from './signatures.ts';
import { forEachFile } from './source.ts';
import type { Rewrite, Staging } from './staging.ts';
import { fileFormatOf, isPlainText, textFormatOf } from './storage.ts';
import type { Target } from './target.ts';

/** A source that the server has read in full, and found fit for the table. */
export interface Examined extends Reading {
  rows: number;
  /** How many the server will count in the table. Spark takes a header for one more. */
  visibleRows?: number;
  input: Input;
}

/** What the steps of one load share. */
export interface LoadContext extends Omit<ReadContext, 'input'> {
  staging: Staging;
  hiveUser: string;
}

/** As HDFS says it, and as Ranger does of a location. A copy would not mend a missing grant on a table. */
const DENIED = /Permission denied: user=|privilege on \[\w+:\//;

/** Rejects, naming the file and the cause, unless every row can be loaded. Undefined for no rows. */
export async function examine(
  context: LoadContext,
  listed: readonly Entry[],
): Promise<Examined | undefined> {
  const { hdfs, server, target, load } = context;
  const format = load.sourceFormat ? 'text' : fileFormatOf(target.table);
  const expected = { format, table: target.table.name, hasSourceFormat: !!load.sourceFormat };
  await forEachFile(listed, async (file) => {
    if (await hdfs.isOpen(file)) throw new Error(`${file.path} is still being written.`);
    await refuseOtherKind(hdfs, file, expected);
  });

  const nonEmpty = listed.filter(({ length }) => length > 0);
  const schema =
    format === 'orc' || format === 'parquet'
      ? await readSchema(hdfs, format, nonEmpty, load.columns)
      : undefined;
  const files = schema?.files ?? nonEmpty;
  if (files.length === 0) return undefined;
  const withRows = new Set(files);
  const isHarmless = ({ path, length }: Entry): boolean =>
    // An old Hive cannot open every ORC file, and a codec or Parquet's reader fails on no bytes.
    length > 0
      ? format === 'parquet' || server.isSpark
      : format === 'orc' || (format === 'text' && !COMPRESSED.test(path));
  const harmless = listed.filter((file) => !withRows.has(file) && isHarmless(file));
  const examined = await readWhereAllowed(context, { files, harmless }, schema);
  return examined.rows > 0 ? examined : undefined;
}

/** In place if possible, so that no byte passes through this process. */
async function readWhereAllowed(
  context: LoadContext,
  { files, harmless }: Record<'files' | 'harmless', readonly Entry[]>,
  schema?: Schema,
): Promise<Examined> {
  const { hdfs, staging, hiveUser, target, load } = context;
  function copy(reason: string, rewrite?: Rewrite): Promise<Input> {
    load.log(`Copying ${files.length} files to ${staging.path}, since ${reason}.`);
    return staging.fill(files, hiveUser, rewrite);
  }
  async function read(input: Input): Promise<Examined> {
    if (schema) return { ...(await readColumnar({ ...context, input }, schema)), input };
    const format = formatOf(target, load);
    const text = format && (await readText({ ...context, input }, format));
    if (text && (load.sourceFormat || isPlainText(target.table) || text.rows === 0)) {
      if (text.emptyRows > 0) load.log(`Leaving out ${text.emptyRows} empty rows.`);
      return { ...text, input };
    }
    if (load.columns && fileFormatOf(target.table) !== 'avro') {
      throw new NoRetryError(`For ${target.table.name}, "columns" needs sourceFormat beside it.`);
    }
    const tidy =
      format && text?.emptyRows
        ? await copy('empty rows must be left out', withoutEmptyRows(hdfs, target.table, format))
        : input;
    const reading = await readBySerde({ ...context, input: tidy }, text);
    return { ...reading, input: tidy, rows: text?.rows ?? reading.rows, visibleRows: reading.rows };
  }

  if (!target.byInsert) return read(await copy('Hive takes away the files that it loads'));
  const original = await inPlace(hdfs, files, harmless);
  if (!original) return read(await copy('Hive would misread a name'));
  return read(original).catch(async (error: unknown) => {
    if (!(error instanceof RefusalError && DENIED.test(error.message))) throw error;
    return read(await copy(`Hive may not read them where they are (${error.message})`));
  });
}

function formatOf({ table }: Target, { sourceFormat }: Load): TextFormat | undefined {
  if (!sourceFormat) return textFormatOf(table);
  // As in PostgreSQL's two formats. With quotes, an empty field differs from empty text.
  const { nullValue = sourceFormat.quote === null ? '\\N' : '', encoding = 'UTF-8' } = sourceFormat;
  return { ...sourceFormat, nullValue, encoding };
}

import type { Entry, WebHdfs } from '../../webhdfs/index.ts';
import { RefusalError } from '../../hive/index.ts';
import type { TextFormat } from './delimited.ts';
import { withoutEmptyRows } from './empty-rows.ts';
import { inPlace, type Input } from './places.ts';
import { readBySerde } from './read-by-serde.ts';
import { readColumnar, readSchema, type Schema } from './read-columnar.ts';
import { readText } from './read-text.ts';
import type { Reader, Reading } from './reading.ts';
import type { Load } from './request.ts';
import { refuseOtherKind } from './signatures.ts';
import { forEachFile } from './source.ts';
import type { Rewrite, Staging } from './staging.ts';
import { fileFormatOf, isPlainText, textFormatOf } from './storage.ts';
import type { Target } from './target.ts';
import { NoRetryError } from '../../../core/errors.ts';

/** A source that the server has read in full, and found fit for the table. */
export interface Examined extends Reading {
  rows: number;
  /** How many the server will count in the table. Spark takes a header for one more. */
  visibleRows?: number;
  input: Input;
}

interface Means extends Omit<Reader, 'input'> {
  hdfs: WebHdfs;
  staging: Staging;
  hiveUser: string;
}

const DENIED = /Permission denied|AccessControl/i;

/** Rejects, naming the file and the cause, unless every row can be loaded. Undefined for no rows. */
export async function examine(
  means: Means,
  listed: readonly Entry[],
): Promise<Examined | undefined> {
  const { hdfs, target, load } = means;
  const format = load.sourceFormat ? 'text' : fileFormatOf(target.table);
  const expected = { format, table: target.table.name, hasSourceFormat: !!load.sourceFormat };
  await forEachFile(listed, async (file) => {
    if (await hdfs.isOpen(file)) throw new Error(`${file.path} is still being written.`);
    await refuseOtherKind(hdfs, file, expected);
  });

  const filled = listed.filter(({ length }) => length > 0);
  const schema =
    format === 'orc' || format === 'parquet' ? await readSchema(hdfs, format, filled) : undefined;
  const files = schema?.files ?? filled;
  if (files.length === 0) return undefined;
  const examined = await readWhereAllowed(means, files, schema);
  return examined.rows > 0 ? examined : undefined;
}

/** In place if possible, so that no byte passes through this process. */
async function readWhereAllowed(
  means: Means,
  files: readonly Entry[],
  schema?: Schema,
): Promise<Examined> {
  const { hdfs, staging, hiveUser, target, load } = means;
  function copy(reason: string, rewrite?: Rewrite): Promise<Input> {
    load.log(`Copying ${files.length} files to ${staging.path}, since ${reason}.`);
    return staging.fill(files, hiveUser, rewrite);
  }
  async function read(input: Input): Promise<Examined> {
    const reader = { ...means, input };
    if (schema) return { ...(await readColumnar(reader, schema)), input };
    const format = formatOf(target, load);
    const text = format && (await readText(reader, format));
    if (text && (load.sourceFormat || isPlainText(target.table) || text.rows === 0)) {
      if (text.emptyRows > 0) load.log(`Leaving out ${text.emptyRows} empty rows.`);
      return { ...text, input };
    }
    if (load.columns) {
      throw new NoRetryError(`For ${target.table.name}, "columns" needs sourceFormat beside it.`);
    }
    const tidy =
      format && text?.emptyRows
        ? await copy('empty rows must be left out', withoutEmptyRows(hdfs, format))
        : input;
    const reading = await readBySerde({ ...reader, input: tidy }, text);
    return { ...reading, input: tidy, rows: text?.rows ?? reading.rows, visibleRows: reading.rows };
  }

  if (!target.byInsert) return read(await copy('Hive takes away the files that it loads'));
  const original = await inPlace(hdfs, files);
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

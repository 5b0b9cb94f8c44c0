import type { Table } from '../describe.ts';
import type { TextFormat } from './delimited.ts';
import { isConvertible } from './conversions.ts';

// What a table's SerDe and file format mean for a load.

export type FileFormat = 'text' | 'orc' | 'parquet' | 'avro' | 'sequence' | 'rc' | 'other';

const FILE_FORMATS: Record<string, FileFormat> = {
  TextInputFormat: 'text',
  OrcInputFormat: 'orc',
  MapredParquetInputFormat: 'parquet',
  AvroContainerInputFormat: 'avro',
  SequenceFileInputFormat: 'sequence',
  RCFileInputFormat: 'rc',
};

/** The SerDes that write all that they read. One for JSON, say, would drop undeclared fields. */
const LOSSLESS_SERDES =
  /^(LazySimple|(LazyBinary)?Columnar|LazyBinary|Orc|ParquetHive|Avro)Serde$/i;

const simpleName = (className: string): string => className.slice(className.lastIndexOf('.') + 1);

export function fileFormatOf({ inputFormat }: Table): FileFormat {
  return FILE_FORMATS[simpleName(inputFormat)] ?? 'other';
}

export function isTransactional({ properties }: Table): boolean {
  return /^true$/i.test(properties.transactional ?? '');
}

export function skippedLines({ properties }: Table): { header: number; footer: number } {
  const count = (end: string): number => Number(properties[`skip.${end}.line.count`] ?? 0);
  return { header: count('header'), footer: count('footer') };
}

/** Why INSERT would not write this table's rows faithfully, if it would not. */
export function obstacleToInsert(table: Table): string | undefined {
  const { header, footer } = skippedLines(table);
  if (header + footer > 0) return 'skips lines of every file, which would be rows';
  if (fileFormatOf(table) === 'other') return `is read by ${simpleName(table.inputFormat)}`;
  const serde = simpleName(table.serde);
  return LOSSLESS_SERDES.test(serde) ? undefined : `is read by ${serde}`;
}

/** How the table reads a line, if it is delimited text. */
export function textFormatOf(table: Table): TextFormat | undefined {
  const { properties } = table;
  if (fileFormatOf(table) !== 'text') return undefined;
  switch (simpleName(table.serde)) {
    case 'LazySimpleSerDe': {
      const format = lazyFormatOf(table);
      const takesRest = /^true$/i.test(properties['serialization.last.column.takes.rest'] ?? '');
      // A delimiter beyond ASCII is one byte to Hive, and so no character of a line.
      return takesRest || !format || format.delimiter > '\x7f' ? undefined : format;
    }
    case 'OpenCSVSerde': {
      // Hive pads what it prints with spaces, so a space comes back as nothing.
      const [delimiter = ' '] = properties.separatorChar ?? ',';
      const [quote = '"'] = properties.quoteChar ?? '"';
      const [escape = '"'] = properties.escapeChar ?? '"';
      return {
        ...commonFormatOf(table),
        delimiter,
        quote,
        escape: escape === '"' ? '\\' : escape,
        nullValue: '',
      };
    }
    default:
      return undefined;
  }
}

/** How Hive's default SerDe lays out a row, in a text file or in a SequenceFile. */
export function lazyFormatOf(table: Table): TextFormat | undefined {
  const { properties, serde } = table;
  if (simpleName(serde) !== 'LazySimpleSerDe') return undefined;
  const escape = properties['escape.delim'];
  return {
    ...commonFormatOf(table),
    delimiter: byteOf(properties['field.delim'] ?? properties['serialization.format'] ?? '1'),
    quote: null,
    escape: escape === undefined ? undefined : byteOf(escape || '\\'),
    nullValue: properties['serialization.null.format'] ?? '\\N',
  };
}

function commonFormatOf(table: Table): Pick<TextFormat, 'header' | 'encoding'> {
  const encoding = table.properties['serialization.encoding'] ?? 'UTF-8';
  return { header: skippedLines(table).header === 1, encoding };
}

export const isUtf8 = ({ encoding }: TextFormat): boolean => /^utf-?8$/i.test(encoding);

/** Hive takes a number as a byte's code, and otherwise the first character. */
function byteOf(setting: string): string {
  const code = /^-?\d{1,3}$/.test(setting) ? Number(setting) : NaN;
  if (code >= -128 && code < 128) return String.fromCharCode(code & 0xff);
  return setting[0] ?? ' ';
}

/** Whether splitting a line at its delimiters gives all that the table's own SerDe would. */
export function isPlainText(table: Table): boolean {
  const format = textFormatOf(table);
  return (
    format !== undefined &&
    format.escape === undefined &&
    obstacleToInsert(table) === undefined &&
    table.properties['timestamp.formats'] === undefined &&
    table.columns.every(({ type }) => isConvertible(type))
  );
}

import { hiveLiteral } from '../../sql/parameters.ts';
import { matches, replaced } from './conversions.ts';

// SQL that splits a line of delimited text. Its patterns are Java's, and never backtrack.

export interface TextFormat {
  delimiter: string;
  /** Whether each file starts with a line of names. */
  header: boolean;
  /** Within a quoted field, it is doubled. */
  quote: string | null;
  /** Only a table's own format has one. Fields are then split and checked, but not unescaped. */
  escape?: string | undefined;
  /** An unquoted field that is NULL. */
  nullValue: string;
  encoding: string;
}

/** Text as a pattern that Java and JavaScript read alike. */
export function exactly(text: string): string {
  const code = (unit: string): string => unit.charCodeAt(0).toString(16).padStart(4, '0');
  return text.replaceAll(/\W/g, (unit) => `\\u${code(unit)}`);
}

function fieldPattern({ delimiter, quote, escape }: TextFormat): string {
  const escaped = escape === undefined ? '' : `${exactly(escape)}.|`;
  const other = delimiter.length === 1 ? `[^${exactly(delimiter)}]` : `(?!${exactly(delimiter)}).`;
  const bare = `(?:${escaped}${other})*+`;
  if (quote === null) return bare;
  const mark = exactly(quote);
  const spaces = delimiter.includes(' ') ? '' : ' *';
  const quoted = `${spaces}${mark}(?:${escaped}[^${mark}]|${mark}${mark})*+${mark}${spaces}`;
  return `(?>${quoted}|(?!${spaces}${mark})${bare})`;
}

/** The line's fields, as an array, with their quotes. */
export function fieldsOf(line: string, format: TextFormat): string {
  const delimiter = exactly(format.delimiter);
  if (format.quote === null && format.escape === undefined) {
    return `split(${line}, ${hiveLiteral(delimiter)})`;
  }
  // No line holds a line end, so one can mark the delimiters that count.
  const marked = replaced(line, `(?s)\\G(${fieldPattern(format)})${delimiter}`, '$1\n');
  return `split(${marked}, '\\n')`;
}

/** Whether every quote that opens a field closes it. */
export function isWellQuoted(line: string, format: TextFormat): string {
  const field = fieldPattern(format);
  return matches(line, `(?s)^(?:${field}${exactly(format.delimiter)})*+${field}\\z`);
}

/** What a field says: NULL, or its text without the quotes. */
export function textOf(field: string, { quote, nullValue }: TextFormat): string {
  const isNull = `WHEN ${field} = ${hiveLiteral(nullValue)} THEN NULL`;
  if (quote === null) return `CASE ${isNull} ELSE ${field} END`;
  const mark = exactly(quote);
  const unquoted = replaced(field, `^ *${mark}|${mark}(${mark})|${mark} *\\z`, '$1');
  return `CASE ${isNull} WHEN ${matches(field, `^ *${mark}`)} THEN ${unquoted} ELSE ${field} END`;
}

/** A whole line of this is a row with nothing in it, as editors and spreadsheets leave them. */
export function emptyRowPattern({ delimiter }: TextFormat): string {
  return `[ \\t\\r${exactly(delimiter)}]*`;
}

/** The names in a header, in lower case. */
export function namesIn(header: string, { delimiter, quote }: TextFormat): string[] {
  const mark = exactly(quote ?? '"');
  const fields = new RegExp(
    `(?<=^|${exactly(delimiter)})( *${mark}[^${mark}]*${mark} *|.*?)(?=$|${exactly(delimiter)})`,
    'gs',
  );
  return Array.from(header.matchAll(fields), ([field]) =>
    field.replaceAll(new RegExp(mark, 'g'), '').trim().toLowerCase(),
  );
}

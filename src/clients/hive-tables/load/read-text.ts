import { hiveLiteral } from '../../sql/parameters.ts';
import type { Column } from '../describe.ts';
import { isConvertible, isText, matches, meansNull, replaced } from './conversions.ts';
import {
  emptyRowPattern,
  exactly,
  fieldsOf,
  isWellQuoted,
  type TextFormat,
  textOf,
} from './delimited.ts';
import { findHeader } from './header.ts';
import {
  addConverted,
  check,
  expectedColumns,
  type Problem,
  type ReadContext,
  type Reading,
} from './reading.ts';
import { COMPRESSED } from './signatures.ts';
import type { Layout } from './source-tables.ts';
import { isPlainText, isUtf8, skippedLines } from './storage.ts';
import { addTargetProblems } from './target-problems.ts';

export interface TextReading extends Reading {
  rows: number;
  emptyRows: number;
  /** How many rows have a value, for each column that the table's own SerDe will have to parse. */
  nonNullCounts: Map<string, number>;
}

/** Reads delimited text as whole lines and splits them in SQL, so that nothing is dropped unseen. */
export async function readText(context: ReadContext, format: TextFormat): Promise<TextReading> {
  const { server, tables, target, input, load } = context;
  const skipped = load.sourceFormat ? { header: 0, footer: 0 } : skippedLines(target.table);
  if (format.header) skipped.header = 0;
  const lines = await tables.open('lines', input, linesLayout(format, skipped));
  const header = format.header ? await findHeader(context, lines, format) : undefined;
  // A table may skip a first line that differs from file to file. Spark skips none.
  if (header && !header.hasNames && !load.sourceFormat && !server.isSpark) {
    return readText(context, { ...format, header: false });
  }
  const columns = header?.columns ?? expectedColumns(target, load);
  // In a table of one text column, an empty line is a value.
  const keepsEmpty = !load.sourceFormat && columns.length === 1 && isText(columns[0]?.type ?? '');

  const isHeader = header ? `line = ${hiveLiteral(header.line)}` : 'false';
  const isEmpty = matches('line', `^${emptyRowPattern(format)}\\z`);
  const marked = `SELECT *, ${isHeader} AS is_header, ${isEmpty} AS is_empty FROM (${lines}) source_lines`;
  const reading: Reading = {
    // Through explode, a line is split once. Otherwise Hive would split it again for each column.
    from: `(${marked}) marked LATERAL VIEW explode(array(${fieldsOf('line', format)})) parts AS fields`,
    isRow: keepsEmpty ? 'NOT is_header' : 'NOT (is_header OR is_empty)',
    values: new Map(),
    problems: lineProblems(context, format, columns),
  };
  const goesToSerde = !load.sourceFormat && !isPlainText(target.table);
  const hasValue = new Map<string, string>();
  for (const [at, column] of columns.entries()) {
    if (!column || (goesToSerde && !isCheckable(context, column))) continue;
    const text = textOf(`fields[${at}]`, format);
    addConverted(reading, column, text);
    if (goesToSerde && !isText(column.type)) {
      hasValue.set(column.name, `${reading.isRow} AND NOT ${meansNull(text)}`);
    }
  }
  addTargetProblems(reading, context);

  const { rows, counts } = await check(context, reading, [
    'is_header',
    'is_empty',
    ...hasValue.values(),
  ]);
  if (skipped.header + skipped.footer === 0) refuseUnread(context, counts);
  const odd = header && counts.find((it) => it.counts[0] !== 1 && (it.counts[0] || it.rows));
  if (odd) {
    const times = odd.counts[0] ? `holds its header ${odd.counts[0]} times` : 'lacks the header';
    throw new Error(`${odd.file} ${times}, ${JSON.stringify(header.line.slice(0, 100))}.`);
  }
  const total = (at: number): number => counts.reduce((sum, it) => sum + (it.counts[at] ?? 0), 0);
  const emptyRows = total(1);
  return {
    ...reading,
    rows: keepsEmpty && rows === emptyRows ? 0 : rows,
    emptyRows: keepsEmpty ? 0 : emptyRows,
    nonNullCounts: new Map([...hasValue.keys()].map((name, at) => [name, total(at + 2)])),
  };
}

/** A file that holds more than a byte order mark has a line. */
function refuseUnread({ input }: ReadContext, read: readonly { file: string }[]): void {
  const names = new Set(read.map(({ file }) => file));
  const unread = input.files.find(
    ({ path, length }) => length > 3 && !COMPRESSED.test(path) && !names.has(input.nameOf(path)),
  );
  if (unread)
    throw new Error(`Hive read nothing from ${input.nameOf(unread.path)}, which is not empty.`);
}

/** The table's own SerDe has the last word on lists, bytes and times in formats of its own. */
function isCheckable({ target }: ReadContext, { type }: Column): boolean {
  return (
    isConvertible(type) && !(type === 'timestamp' && target.table.properties['timestamp.formats'])
  );
}

function linesLayout(
  { encoding }: TextFormat,
  skipped: { header: number; footer: number },
): Layout {
  return {
    columns: [{ name: 'line', type: 'string' }],
    serde: 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe',
    inputFormat: 'org.apache.hadoop.mapred.TextInputFormat',
    outputFormat: 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat',
    properties: {
      'serialization.last.column.takes.rest': 'true',
      // No line is NULL.
      'serialization.null.format': '\n',
      'serialization.encoding': encoding,
      'skip.header.line.count': String(skipped.header),
      'skip.footer.line.count': String(skipped.footer),
    },
  };
}

function lineProblems(
  context: ReadContext,
  format: TextFormat,
  columns: readonly (Column | null)[],
): Problem[] {
  const problems: Problem[] = [];
  const add = (when: string, explain: Problem['explain']): void =>
    void problems.push({ when, example: 'line', explain });
  const cure = cureFor(context);

  // UTF-8 can hold the replacement character itself. Bytes that only became one grow on the way.
  const bytesIn = (text: string): string => `length(CAST(${text} AS binary))`;
  const hasGrown = `${bytesIn('line')} <> ${bytesIn(replaced('line', '^', ''))}`;
  add(
    matches('line', exactly('\uFFFD')) + (isUtf8(format) ? ` AND ${hasGrown}` : ''),
    (line) => `a line that is not ${format.encoding}: ${line}. Give its encoding in sourceFormat.`,
  );
  if (format.quote !== null) {
    add(
      `NOT ${isWellQuoted('line', format)}`,
      (line) =>
        `a quote that does not close where its field ends: ${line}. A field cannot span lines.`,
    );
  }
  const isName = columns.flatMap((column, at) =>
    column ? matches(`fields[${at}]`, `(?i)^[ "]*${exactly(column.name)}[ "]*\\z`) : [],
  );
  // One value alone may well be its column's name. A few settle it.
  if (!format.header && isName.length > 1) {
    add(isName.slice(0, 10).join(' AND '), (line) => `a header, ${line}. ${cure}`);
  }
  const fields = `${columns.length} fields separated by ${JSON.stringify(format.delimiter)}`;
  add(
    `size(fields) <> ${columns.length}`,
    (line) => `a line that is not ${fields}: ${line}. ${cure}`,
  );
  return problems;
}

function cureFor({ load, target }: ReadContext): string {
  if (load.sourceFormat) return 'Check sourceFormat and columns.';
  if (!target.byInsert) return 'This table takes files only in its own format.';
  return "If the source is not in the table's own format, give sourceFormat or columns.";
}

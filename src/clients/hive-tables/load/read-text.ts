import { hiveLiteral } from '../../sql/parameters.ts';
import type { Column } from '../describe.ts';
import { isConvertible, isText, matches, meansNull, replaced } from './conversions.ts';
import {
  emptyRowPattern,
  exactly,
  fieldsOf,
  isWellQuoted,
  namesIn,
  type TextFormat,
  textOf,
} from './delimited.ts';
import {
  addConverted,
  check,
  expectedColumns,
  matchNames,
  type Problem,
  type Reader,
  type Reading,
} from './reading.ts';
import { addTargetProblems } from './target-problems.ts';
import { FILE, type Layout } from './source-tables.ts';
import { skippedLines } from './storage.ts';

const SEPARATORS = [',', ';', '\t', '|', '\x01'];
/** How far down a header is looked for, in order to say that something stands above it. */
const FIRST_LINES = 10;

export interface TextReading extends Reading {
  rows: number;
  emptyRows: number;
  /** For each column that holds no text, how many rows have a value. */
  filled: Map<string, number>;
}

/** Reads delimited text as whole lines and splits them in SQL, so that nothing is dropped unseen. */
export async function readText(reader: Reader, format: TextFormat): Promise<TextReading> {
  const { tables, target, input, load } = reader;
  const lines = await tables.open('lines', input, linesLayout(reader, format));
  const isEmpty = matches('line', `^${emptyRowPattern(format)}\\z`);
  const header = format.header ? await findHeader(reader, lines, isEmpty, format) : undefined;
  const columns = header?.columns ?? expectedColumns(target, load);
  const isHeader = header ? `line = ${hiveLiteral(header.line)}` : 'false';
  // In a table of one text column, an empty line is a value.
  const keepsEmpty = !load.sourceFormat && columns.length === 1 && isText(columns[0]?.type ?? '');

  const reading: Reading = {
    // Through explode, a line is split once. Otherwise Hive would split it again for each column.
    from: `(${lines}) source_lines LATERAL VIEW explode(array(${fieldsOf('line', format)})) parts AS fields`,
    isRow: `NOT (${isHeader}${keepsEmpty ? '' : ` OR ${isEmpty}`})`,
    values: new Map(),
    problems: lineProblems(reader, format, columns),
  };
  const hasValue = new Map<string, string>();
  for (const [at, column] of columns.entries()) {
    if (!column || (!load.sourceFormat && !isCheckable(reader, column))) continue;
    const text = textOf(`fields[${at}]`, format);
    addConverted(reading, column, text);
    if (!isText(column.type))
      hasValue.set(column.name, `${reading.isRow} AND NOT ${meansNull(text)}`);
  }
  addTargetProblems(reading, reader);

  const { rows, counts } = await check(reader, reading, [isHeader, isEmpty, ...hasValue.values()]);
  const total = (at: number): number => counts.reduce((sum, it) => sum + (it.counts[at] ?? 0), 0);
  const odd = header && counts.find((it) => it.counts[0] !== 1 && (it.counts[0] || it.rows));
  if (odd) {
    const times = odd.counts[0] ? `holds its header ${odd.counts[0]} times` : 'lacks the header';
    throw new Error(`${odd.file} ${times}, ${JSON.stringify(header.line.slice(0, 100))}.`);
  }
  const emptyRows = total(1);
  return {
    ...reading,
    rows: keepsEmpty && rows === emptyRows ? 0 : rows,
    emptyRows: keepsEmpty ? 0 : emptyRows,
    filled: new Map([...hasValue.keys()].map((name, at) => [name, total(at + 2)])),
  };
}

/** The table's own SerDe has the last word on lists, bytes and times in formats of its own. */
function isCheckable({ target }: Reader, { type }: Column): boolean {
  return (
    isConvertible(type) && !(type === 'timestamp' && target.table.properties['timestamp.formats'])
  );
}

function linesLayout({ target, load }: Reader, { header, encoding }: TextFormat): Layout {
  const skipped = skippedLines(target.table);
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
      ...(!load.sourceFormat && {
        'skip.header.line.count': String(header ? 0 : skipped.header),
        'skip.footer.line.count': String(skipped.footer),
      }),
    },
  };
}

/** Undefined when the source has no line at all. */
async function findHeader(
  reader: Reader,
  lines: string,
  isEmpty: string,
  format: TextFormat,
): Promise<{ line: string; columns?: (Column | null)[] } | undefined> {
  const { server, target, input, load } = reader;
  const top = await server.query(
    `SELECT line, ${FILE} FROM (${lines}) source_lines WHERE NOT ${isEmpty} LIMIT ${FIRST_LINES}`,
  );
  const [first, ...below] = top.map(([line]) => String(line));
  if (first === undefined) return undefined;
  const file = input.nameOf(String(top[0]?.[1]));
  const shown = JSON.stringify(first.slice(0, 100));
  const names = namesIn(first, format);

  const expected = expectedColumns(target, load).filter((column) => column !== null);
  const namesAll = (line: string): boolean =>
    expected.every(({ name }) => namesIn(line, format).includes(name));
  if (!namesAll(first) && below.some(namesAll)) {
    throw new Error(`${file} has the line ${shown} above its header. Remove it.`);
  }
  if (load.sourceFormat) {
    const holder = `The header of ${file}, ${shown},${separatorHint(first, format)}`;
    // Names that are none of the table's, in another language say, are matched by their place.
    if (
      load.columns?.length === names.length &&
      !expected.some(({ name }) => names.includes(name))
    ) {
      return { line: first };
    }
    return { line: first, columns: matchNames(reader, names, holder) };
  }

  // The table skips the first line whatever it says, and takes the fields by their place.
  const misplaced = expected.find(({ name }, at) => names.includes(name) && names[at] !== name);
  if (misplaced) {
    throw new Error(
      `The header of ${file} has "${misplaced.name}" in another place than the table.`,
    );
  }
  if (
    expected.some(({ type }, at) => !isText(type) && /^[+-]?\d[\d.:/ -]*$/.test(names[at] ?? ''))
  ) {
    throw new Error(
      `${file} starts with the row ${shown}, which the table would skip as a header.`,
    );
  }
  return { line: first };
}

function separatorHint(line: string, { delimiter }: TextFormat): string {
  const other = !line.includes(delimiter) && SEPARATORS.find((it) => line.includes(it));
  return other
    ? ` is separated by ${JSON.stringify(other)} rather than ${JSON.stringify(delimiter)}, and so`
    : '';
}

function lineProblems(
  { load }: Reader,
  format: TextFormat,
  columns: readonly (Column | null)[],
): Problem[] {
  const about = (when: string, explain: Problem['explain']): Problem => ({
    when,
    example: 'line',
    explain,
  });
  const cure = load.sourceFormat ? 'Check sourceFormat and columns.' : STATE_THE_FORMAT;
  const separated = `separated by ${JSON.stringify(format.delimiter)}`;
  const bytesIn = (text: string): string => `length(CAST(${text} AS binary))`;
  const hasReplacement = matches('line', exactly('\uFFFD'));
  const problems = [
    about(
      // Bytes that are not UTF-8 grow when they pass through Java's strings.
      `${hasReplacement} AND ${bytesIn('line')} <> ${bytesIn(replaced('line', '^', ''))}`,
      (line) =>
        `a line that is not ${format.encoding}: ${line}. Give its encoding in sourceFormat.`,
    ),
  ];
  if (format.quote !== null) {
    problems.push(
      about(
        `NOT ${isWellQuoted('line', format)}`,
        (line) =>
          `a quote that does not close where its field ends: ${line}. A field cannot span lines.`,
      ),
    );
  }
  if (!format.header) {
    const names = columns.map((column) => (column ? `"?${exactly(column.name)}"?` : '.*'));
    const header = `(?i)^ *${names.join(` *${exactly(format.delimiter)} *`)} *\\z`;
    problems.push(about(matches('line', header), (line) => `a header, ${line}. ${cure}`));
  }
  problems.push(
    about(
      `size(fields) <> ${columns.length}`,
      (line) => `a line that is not ${columns.length} fields ${separated}: ${line}. ${cure}`,
    ),
  );
  return problems;
}

const STATE_THE_FORMAT =
  "If the source is not in the table's own format, give sourceFormat or columns.";

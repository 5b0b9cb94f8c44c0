import { NoRetryError } from '../../../core/errors.ts';
import { didYouMean } from '../../../core/suggest.ts';
import type { WebHdfs } from '../../webhdfs/index.ts';
import type { Column } from '../describe.ts';
import { fromText, isText, meansNull } from './conversions.ts';
import { type Input, pathOf } from './input.ts';
import type { Load } from './request.ts';
import type { Server } from './server.ts';
import { FILE, type SourceTables } from './source-tables.ts';
import type { Target } from './target.ts';

/** What the reading of a source works with. */
export interface ReadContext {
  hdfs: WebHdfs;
  server: Server;
  tables: SourceTables;
  target: Target;
  input: Input;
  load: Load;
}

/** A source as SQL: its rows in the table's terms, and what must not be true of any of them. */
export interface Reading {
  /** A FROM clause that has the column `FILE`. */
  from: string;
  /** False for a header or an empty row. */
  isRow: string;
  /** An expression for each column that the source holds. */
  values: Map<string, string>;
  problems: Problem[];
}

export interface Problem {
  when: string;
  /** An expression for the text that shows it. */
  example: string;
  /** Completes "FILE has …". */
  explain: (example: string) => string;
}

export interface Findings {
  rows: number;
  /** For each file, how many of its lines or rows meet each of the conditions asked for. */
  counts: { file: string; rows: number; counts: number[] }[];
}

/** A problem is its index and an example. This sorts after them all, so the first one is reported. */
const NONE = 'none';
const INDEX_DIGITS = 5;
const EXAMPLE_LENGTH = 100;

/** Has the server read all of the source. Rejects, naming a file and an example, at any problem. */
export async function check(
  { hdfs, server, input }: ReadContext,
  { from, isRow, problems }: Reading,
  conditions: readonly string[] = [],
): Promise<Findings> {
  const cases = problems.map(({ when, example }, index) => {
    const text = `substr(coalesce(CAST(${example} AS string), ''), 1, ${EXAMPLE_LENGTH})`;
    return `WHEN ${when} THEN concat('${String(index).padStart(INDEX_DIGITS, '0')}', ${text})`;
  });
  const problem = `CASE WHEN NOT (${isRow}) THEN '${NONE}' ${cases.join(' ')} ELSE '${NONE}' END`;
  const counts = [isRow, ...conditions].map((it) => `count(CASE WHEN ${it} THEN 1 END)`);
  const byFile = await server.query(
    `SELECT ${FILE}, min(${problem}), ${counts.join(', ')} FROM ${from} GROUP BY ${FILE}`,
  );

  const [[firstUri] = []] = byFile;
  if (firstUri && !(await hdfs.ownPath(String(firstUri)))) {
    throw new NoRetryError(
      `Hive read ${String(firstUri)}, which is not on the cluster of the HDFS connection.`,
    );
  }
  const paths = new Set(input.files.map(({ path }) => path));
  const findings: Findings = { rows: 0, counts: [] };
  for (const [uri, found, rows, ...others] of byFile.sort()) {
    const file = input.nameOf(String(uri));
    if (!paths.has(pathOf(String(uri))))
      throw new Error(`The source changed during the load, at ${file}.`);
    if (found !== NONE) {
      const { explain } = problems[Number(String(found).slice(0, INDEX_DIGITS))] as Problem;
      throw new Error(`${file} has ${explain(JSON.stringify(String(found).slice(INDEX_DIGITS)))}`);
    }
    findings.rows += Number(rows);
    findings.counts.push({ file, rows: Number(rows), counts: others.map(Number) });
  }
  return findings;
}

/** Adds a column whose value is this text, and the problem of text that is no such value. */
export function addConverted(reading: Reading, column: Column, text: string): void {
  const { name, type } = column;
  const value = fromText(text, type);
  if (value === undefined) {
    throw new NoRetryError(`The column "${name}" is ${type}, which the source's cannot become.`);
  }
  reading.values.set(name, value);
  if (type === 'string') return;
  const isMissing = isText(type) ? `${text} IS NULL` : meansNull(text);
  const hint = /^(date|timestamp)$/.test(type) ? ' Write the year first, and no time zone.' : '';
  reading.problems.push({
    when: `NOT (${isMissing}) AND (${value}) IS NULL`,
    example: text,
    explain: (example) =>
      `the value ${example} for "${name}", which is not a valid ${type}.${hint}`,
  });
}

/** The columns that the source must hold: in its order, unless it names them itself. */
export function expectedColumns({ table, dynamic }: Target, load: Load): (Column | null)[] {
  if (!load.columns) return [...table.columns, ...dynamic];
  const all = [...table.columns, ...table.partitionColumns];
  const listed = load.columns.map((name) => {
    const column = name === null ? null : all.find((it) => it.name === name.toLowerCase());
    if (column !== undefined) return column;
    const hint = didYouMean(
      String(name),
      all.map((it) => it.name),
    );
    throw new NoRetryError(`${table.name} has no column "${name}".${hint}`);
  });
  const twice = listed.find((column, at) => column && listed.indexOf(column) < at);
  if (twice) throw new NoRetryError(`"columns" names "${twice.name}" twice.`);
  const lacking = dynamic.find((column) => !listed.includes(column));
  if (lacking) throw new NoRetryError(`Give "${lacking.name}" in "partition" or in "columns".`);
  return listed;
}

/** The column for each of the source's own names, or null for one that `columns` leaves out. */
export function matchNames(
  { target, load }: ReadContext,
  names: readonly string[],
  holder: string,
): (Column | null)[] {
  const { table } = target;
  const expected = expectedColumns(target, load).filter((column) => column !== null);
  const known = [...expected, ...table.partitionColumns];
  const matched = names.map((name) => known.find((it) => it.name === name.toLowerCase()) ?? null);

  const list = (all: readonly string[]): string => all.map((it) => JSON.stringify(it)).join(', ');
  const missing = expected.filter((column) => !matched.includes(column)).map(({ name }) => name);
  const extra = load.columns ? [] : names.filter((_, at) => matched[at] === null);
  const twice = names.filter((_, at) => matched[at] && matched.indexOf(matched[at]) < at);
  const faults = [
    missing.length > 0 && `lacks ${list(missing)}`,
    extra.length > 0 && `has ${list(extra)}, which ${table.name} lacks`,
    twice.length > 0 && `has ${list(twice)} twice`,
  ].filter(Boolean);
  if (faults.length === 0) return matched;
  throw new Error(
    `${holder} ${faults.join(', and ')}. To load only some columns, list them in "columns".`,
  );
}

import type { Column } from '../describe.ts';
import { isText } from './conversions.ts';
import { emptyRowPattern, namesIn, type TextFormat } from './delimited.ts';
import { expectedColumns, matchNames, type ReadContext } from './reading.ts';
import { FILE } from './source-tables.ts';

const SEPARATORS = [',', ';', '\t', '|', '\x01'];
/** How far down a header is looked for. */
const FIRST_LINES = 100;
const NUMBER_OR_DATE = /^[+-]?\d[\d.:/ -]*$/;

export interface Header {
  line: string;
  /** Whether it holds any name of the table's. */
  hasNames: boolean;
  /** The column of each field, where the names decide that. */
  columns?: (Column | null)[];
}

/** The first line of the source that is not empty. Undefined when there is none. */
export async function findHeader(
  context: ReadContext,
  lines: string,
  format: TextFormat,
): Promise<Header | undefined> {
  const { server, target, input, load } = context;
  // With no filter and no job, a server starts at the top of a file.
  await server.trySettings({ 'hive.fetch.task.conversion': 'more' });
  const top = await server.query(
    `SELECT line, ${FILE} FROM (${lines}) source_lines LIMIT ${FIRST_LINES}`,
  );
  const empty = new RegExp(`^${emptyRowPattern(format)}$`);
  const [first, ...below] = top.filter(([text]) => !empty.test(String(text)));
  if (!first && top.length < FIRST_LINES) return undefined;
  if (!first) throw new Error(`The source has no header within its first ${FIRST_LINES} lines.`);
  const [line, file] = [String(first[0]), input.nameOf(String(first[1]))];
  const shown = JSON.stringify(line.slice(0, 100));
  const names = namesIn(line, format);

  const listed = expectedColumns(target, load);
  const expected = listed.filter((column) => column !== null);
  const namesAll = (found: string[]): boolean => expected.every(({ name }) => found.includes(name));
  if (!namesAll(names) && below.some(([text]) => namesAll(namesIn(String(text), format)))) {
    throw new Error(`${file} has the line ${shown} above its header. Remove it.`);
  }
  const [, ...later] = line.split(format.delimiter);
  if (load.sourceFormat && later.length > 0 && later.every((field) => field.startsWith(' '))) {
    throw new Error(
      `The header of ${file}, ${shown}, has a space after each delimiter, which would start every ` +
        `text too. Give the delimiter as ${JSON.stringify(`${format.delimiter} `)}.`,
    );
  }
  const hasNames = expected.some(({ name }) => names.includes(name));
  // Names that are none of the table's, in another language say, leave the fields in their order.
  if (load.sourceFormat && (hasNames || load.columns?.length !== names.length)) {
    const holder = `The header of ${file}, ${shown},${separatorHint(line, format)}`;
    return { line, hasNames, columns: matchNames(context, names, holder) };
  }

  const misplaced = expected.find(({ name }, at) => names.includes(name) && names[at] !== name);
  if (misplaced) {
    throw new Error(
      `The header of ${file} has "${misplaced.name}" in another place than the table.`,
    );
  }
  const isValue = (column: Column | null, at: number): boolean =>
    NUMBER_OR_DATE.test(names[at] ?? '') && (!!load.sourceFormat || !isText(column?.type ?? ''));
  if (names.length === listed.length && listed.some(isValue)) {
    throw new Error(`${file} starts with the row ${shown}, which would be skipped as a header.`);
  }
  return { line, hasNames };
}

function separatorHint(line: string, { delimiter }: TextFormat): string {
  const other = !line.includes(delimiter) && SEPARATORS.find((it) => line.includes(it));
  return other
    ? ` is separated by ${JSON.stringify(other)} rather than ${JSON.stringify(delimiter)}, and so`
    : '';
}

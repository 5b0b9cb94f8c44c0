import { RefusalError, runStatement, type Session } from '../hive/index.ts';
import type { Row } from '../hive/rows.ts';
import { isSpark } from '../hive/session-settings.ts';
import { parseDefinition, unescapeProperty } from './definition.ts';
import { quoteTable } from './names.ts';

export interface Column {
  /** In lower case. */
  name: string;
  /** As the server spells it, such as `decimal(10,2)` or `array<string>`. */
  type: string;
}

/** What the metastore knows of a table, or of one of its partitions. */
export interface Table {
  name: string;
  /** Without the partition columns. */
  columns: Column[];
  partitionColumns: Column[];
  isView: boolean;
  /** `hive`, or the data source of a table that Spark made with USING. */
  provider: string;
  /** A URI. Empty for a view. */
  location: string;
  serde: string;
  inputFormat: string;
  outputFormat: string;
  isBucketed: boolean;
  /** The SerDe's and the table's own, which the SerDe sees too. */
  properties: Record<string, string>;
}

/**
 * Rejects with the server's words when there is no such table. To add up statistics, Apache Hive
 * loads every partition for DESCRIBE, so it is asked for the table's definition instead.
 */
export async function describeTable(
  session: Session,
  name: string,
  signal?: AbortSignal,
): Promise<Table> {
  const defined = (await isSpark(session))
    ? undefined
    : await readDefinition(session, name, signal);
  return defined ?? parseDescription(name, await describe(session, quoteTable(name), signal));
}

/** Undefined where it lists no columns, or is refused: it can take more privileges than DESCRIBE. */
async function readDefinition(
  session: Session,
  name: string,
  signal?: AbortSignal,
): Promise<Table | undefined> {
  try {
    const statement = `SHOW CREATE TABLE ${quoteTable(name)}`;
    const { rows } = await runStatement(session, statement, { wantRows: true, signal });
    const table = parseDefinition(name, rows.join('\n'));
    return table.columns.length > 0 ? table : undefined;
  } catch (error) {
    if (error instanceof RefusalError) return undefined;
    throw error;
  }
}

/** `clause` is the partition's `PARTITION (…)`. Undefined when the table has no such partition. */
export async function describePartition(
  session: Session,
  table: Table,
  clause: string,
  signal?: AbortSignal,
): Promise<Table | undefined> {
  try {
    const rows = await describe(session, quoteTable(table.name) + clause, signal);
    return parseDescription(table.name, rows);
  } catch (error) {
    if (error instanceof RefusalError && NO_SUCH_PARTITION.test(error.message)) return undefined;
    throw error;
  }
}

/** As Hive and Spark say it. */
const NO_SUCH_PARTITION = /Partition not found|PARTITIONS_NOT_FOUND/i;

async function describe(session: Session, what: string, signal?: AbortSignal): Promise<Row[]> {
  const statement = `DESCRIBE FORMATTED ${what}`;
  return (await runStatement(session, statement, { wantRows: true, signal })).rows;
}

/** Reads the rows of DESCRIBE FORMATTED, which are laid out for people, and differently by Spark. */
export function parseDescription(name: string, rows: readonly Row[]): Table {
  const columns: Column[] = [];
  const partitionColumns: Column[] = [];
  const facts = new Map<string, string>();
  const properties: Record<string, string> = {};
  let section = '';
  for (const row of rows) {
    const [label = '', value = '', third = ''] = row.map((cell) => String(cell ?? ''));
    const key = label.trim().replace(/:$/, '').toLowerCase();
    if (key === '# col_name') continue;
    if (key.startsWith('# ')) section = key;
    else if (section === '' || section === '# partition information') {
      const column = { name: key, type: value.trim() };
      if (key !== '') (section === '' ? columns : partitionColumns).push(column);
    } else if (key === '') {
      if (value.trim() !== '') properties[value.trim()] ??= hiveProperty(third);
    } else if (key.endsWith(' properties')) Object.assign(properties, sparkProperties(value));
    // After a partition's own facts, Spark gives its table's.
    else if (!facts.has(key)) facts.set(key, value.trim());
  }

  const fact = (key: string): string => facts.get(key) ?? '';
  const partitionNames = new Set(partitionColumns.map((column) => column.name));
  return {
    name,
    columns: columns.filter((column) => !partitionNames.has(column.name)),
    partitionColumns,
    isView: /VIEW/.test(fact('type') + fact('table type')),
    provider: fact('provider').toLowerCase() || 'hive',
    location: fact('location'),
    serde: fact('serde library'),
    inputFormat: fact('inputformat'),
    outputFormat: fact('outputformat'),
    isBucketed: Number(fact('num buckets')) > 0,
    properties,
  };
}

/** Hive pads the value with spaces. */
function hiveProperty(text: string): string {
  return unescapeProperty(text.replace(/ +$/, ''));
}

/** Spark writes `[name=value, name=value]`, and escapes nothing. */
function sparkProperties(text: string): Record<string, string> {
  const pairs = text.slice(1, -1).split(/, (?=[\w.-]+=)/);
  return Object.fromEntries(
    pairs.map((pair) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]),
  );
}

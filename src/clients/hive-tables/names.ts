import { NoRetryError } from '../../core/errors.ts';
import { hiveLiteral } from '../sql/parameters.ts';

/** Values by column name, in lower case: Hive's names have no case. */
export type Partition = ReadonlyMap<string, string>;

export const quoteName = (name: string): string => `\`${name.replaceAll('`', '``')}\``;
const identifier = (name: string): string => quoteName(name.toLowerCase());

/** `schema.table`, or `table` for one in the connection's schema. */
export function tableName(table: string, schema?: string): string {
  const bare = table.trim().replaceAll('`', '');
  const name = schema && !bare.includes('.') ? `${schema}.${bare}` : bare;
  if (/^(\w+\.)?\w+$/.test(name)) return name.toLowerCase();
  throw new NoRetryError(
    `"${name}" is not a table's name. Write table or schema.table, in letters, digits and _.`,
  );
}

export function quoteTable(name: string): string {
  return name.split('.').map(identifier).join('.');
}

/** The `PARTITION (…)` of a statement, or nothing for a table without partitions. */
export function partitionClause(values: Record<string, string | number>): string {
  const pairs = Object.entries(values).map(([column, value]) => {
    if (!/^\w+$/.test(column)) throw new NoRetryError(`"${column}" is not a partition column.`);
    if (/^\s*$|\p{Cc}/u.test(String(value))) {
      throw new NoRetryError(
        `The partition value ${JSON.stringify(value)} of "${column}" is blank or holds a ` +
          'control character.',
      );
    }
    return `${identifier(column)} = ${hiveLiteral(String(value))}`;
  });
  return pairs.length > 0 ? ` PARTITION (${pairs.join(', ')})` : '';
}

/** Hive writes some ASCII characters of a name as `%XX`, and leaves all others as they are. */
function unescape(text: string): string {
  return text.replaceAll(/%([0-7][\da-f])/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
}

/** Reads `ds=2026-01-05/hour=10%3A00`, as SHOW PARTITIONS prints it. */
export function parsePartition(name: string): Partition {
  return new Map(
    name.split('/').map((part) => {
      const [column = '', ...value] = part.split('=');
      return [unescape(column).toLowerCase(), unescape(value.join('='))];
    }),
  );
}

/** Reads Airflow's `schema.table/ds=2026-01-05/country=usa`. */
export function parsePartitionName(text: string): { table: string; partition: Partition } {
  const [, table, partition] = /^([^/]+)((?:\/\w+=[^/]+)+)\/?$/.exec(text.trim()) ?? [];
  if (!table || !partition) {
    throw new NoRetryError(
      `"${text}" is not a partition's name. Write schema.table/column=value/column=value.`,
    );
  }
  return { table: tableName(table), partition: parsePartition(partition.slice(1)) };
}

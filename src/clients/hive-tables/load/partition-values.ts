import { isDeepStrictEqual } from 'node:util';
import { NoRetryError } from '../../../core/errors.ts';
import { didYouMean } from '../../../core/suggest.ts';
import { hiveLiteral } from '../../sql/parameters.ts';
import { partitionValue } from '../column-values.ts';
import { type Column, describePartition, type Table } from '../describe.ts';
import { parsePartition, quoteName } from '../names.ts';
import { partitionIs } from '../partition-filter.ts';
import { findPartitions } from '../partitions.ts';
import { isText } from './conversions.ts';
import type { Load } from './request.ts';
import type { Server } from './server.ts';

/** A value for each of some partition columns, as its type spells it. */
export type PartitionValues = Record<string, string>;

export function givenValues(table: Table, partition: Load['partition']): PartitionValues {
  const names = table.partitionColumns.map(({ name }) => name);
  const values = new Map<string, string | number>();
  for (const [key, value] of Object.entries(partition)) {
    const name = key.toLowerCase();
    if (!names.includes(name)) {
      const hint = didYouMean(name, names);
      throw new NoRetryError(`${table.name} has no partition column "${key}".${hint}`);
    }
    if (values.has(name)) throw new NoRetryError(`"partition" names "${name}" twice.`);
    values.set(name, value);
  }
  return Object.fromEntries(
    table.partitionColumns.flatMap((column) => {
      const value = values.get(column.name);
      return value === undefined ? [] : [[column.name, partitionValue(column, value)]];
    }),
  );
}

/** The `PARTITION (…)` of a statement, in which a column without a value is dynamic. */
export function clauseOf({ partitionColumns }: Table, values: PartitionValues): string {
  const parts = partitionColumns.map(({ name }) => {
    const value = values[name];
    if (value === undefined) return quoteName(name);
    return `${quoteName(name)} = ${hiveLiteral(value)}`;
  });
  return parts.length > 0 ? ` PARTITION (${parts.join(', ')})` : '';
}

export function literalOf({ type }: Column, value: string): string {
  return isText(type) ? hiveLiteral(value) : `CAST(${hiveLiteral(value)} AS ${type})`;
}

/**
 * For each of these partitions, the values under which the metastore has it. MSCK keeps `hr=08` as
 * it is, so a write to `hr=8` would add a second partition with the same meaning.
 */
async function spellingsOf(
  server: Server,
  table: Table,
  partitions: readonly PartitionValues[],
): Promise<PartitionValues[][]> {
  if (table.partitionColumns.every(({ type }) => type === 'string'))
    return partitions.map(() => []);
  const filters = partitions.map((values) => partitionIs(Object.entries(values)));
  const found = await findPartitions(server.session, { table: table.name, filters });
  return found.map((names) => names.map((name) => Object.fromEntries(parsePartition(name))));
}

export async function storedSpelling(
  server: Server,
  table: Table,
  given: PartitionValues,
): Promise<PartitionValues> {
  const [[stored = given, other] = []] = await spellingsOf(server, table, [given]);
  if (other) throw otherSpelling(table, other, stored);
  if (isDeepStrictEqual(stored, given)) return given;
  // A statement can name it only if the server, too, would spell the value so.
  const isReachable = await describePartition(server.session, table, clauseOf(table, stored));
  if (isReachable) return stored;
  throw otherSpelling(table, stored, given);
}

export async function refuseOtherSpellings(
  server: Server,
  table: Table,
  partitions: readonly PartitionValues[],
): Promise<void> {
  const spellings = await spellingsOf(server, table, partitions);
  for (const [at, values] of partitions.entries()) {
    const other = spellings[at]?.find((it) => !isDeepStrictEqual(it, values));
    if (other) throw otherSpelling(table, other, values);
  }
}

function otherSpelling(table: Table, stored: PartitionValues, wanted: PartitionValues): Error {
  const nameOf = (values: PartitionValues): string =>
    Object.entries(values)
      .map((pair) => pair.join('='))
      .join('/');
  return new NoRetryError(
    `${table.name} has the partition ${nameOf(stored)}, which means the same as ${nameOf(wanted)}. ` +
      'Its rows would stay beside the new ones, so drop or rename it first.',
  );
}

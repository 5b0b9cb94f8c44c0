import type { Connection } from '../../core/connections/connection.ts';
import type { Json } from '../../core/json.ts';
import {
  readSetting,
  RefusalError,
  type Session,
  type SessionOptions,
  withHive,
} from '../hive/index.ts';
import { DEFAULT_PARTITION } from './column-values.ts';
import { describeTable } from './describe.ts';
import { parsePartition } from './names.ts';
import { conditionOn, matches, type PartitionedTable } from './partition-condition.ts';
import { comparisonsOf, type PartitionFilter } from './partition-filter.ts';
import { listPartitions, serverOf } from './partition-listing.ts';

const MAX_MATCHES = 1000;
/** More filters than this are asked for together. */
const MAX_SEPARATE_LISTINGS = 10;

interface Search {
  table: string;
  filters: readonly PartitionFilter[];
  isWaiting?: boolean;
  signal?: AbortSignal | undefined;
}

interface SensorContext extends Pick<SessionOptions, 'env' | 'signal'> {
  checkpoint: {
    get(key: string): Promise<Json | undefined>;
    set(key: string, value: Json): Promise<void>;
  };
}

/** One check of a sensor: `findPartitions`, which remembers that a filter was not met. */
export async function checkPartitions(
  connection: Connection,
  table: string,
  filters: readonly PartitionFilter[],
  { env, signal, checkpoint }: SensorContext,
): Promise<string[][]> {
  const key = `waiting for ${table}`;
  const isWaiting = (await checkpoint.get(key)) === true;
  const found = await withHive(connection, { env, signal }, (session) =>
    findPartitions(session, { table, filters, isWaiting, signal }).catch((cause: unknown) => {
      if (!(cause instanceof RefusalError)) throw cause;
      throw new Error(`Cannot list the partitions of ${table}: ${cause.message}`, { cause });
    }),
  );
  if (!isWaiting && found.some((names) => names.length === 0)) await checkpoint.set(key, true);
  return found;
}

/** For each filter, the names of the table's first partitions that meet it. */
export async function findPartitions(session: Session, search: Search): Promise<string[][]> {
  const { filters, isWaiting = false, signal } = search;
  const server = await serverOf(session);
  const { table, canNarrow } = await learnTable(session, search);
  const searches = filters.map((filter) => ({
    condition: conditionOn(table, filter),
    names: new Set<string>(),
  }));

  const isSeparate = canNarrow && searches.length <= MAX_SEPARATE_LISTINGS;
  for (const group of isSeparate ? searches.map((each) => [each]) : [searches]) {
    const consider = (name: string): void => {
      const partition = parsePartition(name);
      for (const { condition, names } of group) {
        if (names.size < MAX_MATCHES && matches(table, condition, partition)) names.add(name);
      }
    };
    await listPartitions(
      { session, server, table, signal, isWaiting, consider },
      canNarrow
        ? { join: 'OR', parts: group.map(({ condition }) => condition) }
        : { join: 'AND', parts: [] },
    );
  }
  return searches.map(({ names }) => [...names].sort());
}

async function learnTable(
  session: Session,
  { table: name, filters, signal }: Search,
): Promise<{ table: PartitionedTable; canNarrow: boolean }> {
  const described = await describeTable(session, name, signal);
  const defaultPartition =
    (await readSetting(session, 'hive.exec.default.partition.name')) ?? DEFAULT_PARTITION;
  const canNarrow = described.partitionColumns.length > 0;
  // A table such as Iceberg's describes none. It is listed whole, and its names tell the columns.
  const guessed = filters
    .flatMap((filter) => comparisonsOf(filter))
    .map(({ column }) => ({ name: column, type: 'string' }));
  const partitionColumns = canNarrow
    ? described.partitionColumns
    : [...described.columns, ...guessed];
  return { table: { name, partitionColumns, defaultPartition }, canNarrow };
}

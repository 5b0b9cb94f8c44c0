import { NoRetryError } from '../../../core/errors.ts';
import { type Column, describeTable, type Table } from '../describe.ts';
import { quoteTable } from '../names.ts';
import { clauseOf, givenValues, type PartitionValues, storedSpelling } from './partition-values.ts';
import type { Load } from './request.ts';
import type { Server } from './server.ts';
import { isTransactional, isUtf8, lazyFormatOf, obstacleToInsert } from './storage.ts';

/** What a load replaces. */
export interface Target {
  table: Table;
  /** The partition columns that the task gives a value for. */
  given: PartitionValues;
  /** The other partition columns, whose values come from the source's rows. */
  dynamic: Column[];
  /** Whether Hive writes the rows anew. Otherwise it is handed a copy of the files. */
  byInsert: boolean;
}

/** Learns the table, and refuses a load that cannot be right whatever its source holds. */
export async function findTarget(server: Server, load: Load): Promise<Target> {
  const table = await describeTable(server.session, load.table, load.signal);
  refuseUnloadable(server, table, load);
  const given = givenValues(table, load.partition);
  const dynamic = table.partitionColumns.filter(({ name }) => !(name in given));
  const early = dynamic.find(
    (it) => table.partitionColumns.indexOf(it) < Object.keys(given).length,
  );
  if (early) {
    throw new NoRetryError(
      `"partition" needs a value for "${early.name}" too, which comes first in ${table.name}.`,
    );
  }

  const obstacle = obstacleToInsert(table);
  const needsInsert = [
    load.sourceFormat && 'sourceFormat is given',
    load.columns && 'columns is given',
    table.isBucketed && 'it has buckets',
    isTransactional(table) && 'it is transactional',
    dynamic[0] && `"partition" has no value for "${dynamic[0].name}"`,
  ].find(Boolean);
  if (obstacle && needsInsert) {
    throw new NoRetryError(
      `Hive would have to write the rows of ${table.name} anew, since ${needsInsert}. That is not ` +
        `safe for a table that ${obstacle}. Load an ORC, Parquet or plain text table instead.`,
    );
  }
  const stored = dynamic.length === 0 ? await storedSpelling(server, table, given) : given;
  return { table, given: stored, dynamic, byInsert: obstacle === undefined };
}

function refuseUnloadable(server: Server, table: Table, { sourceFormat }: Load): void {
  const { name, isView, provider, properties } = table;
  if (isView) throw new NoRetryError(`${name} is a view, and only a table can be loaded.`);
  if (properties.storage_handler) {
    throw new NoRetryError(`${name} is kept by ${properties.storage_handler}, not in plain files.`);
  }
  if (provider !== 'hive') {
    throw new NoRetryError(
      `${name} was made with USING ${provider}. Spark deletes such a table's rows before it has ` +
        'the new ones, so it cannot be loaded safely. Make it with STORED AS.',
    );
  }
  if (server.isSpark && isTransactional(table)) {
    throw new NoRetryError(
      `${name} is transactional, and Spark would spoil it. Load it through Apache Hive.`,
    );
  }
  if (server.isHive2 && table.partitionColumns.some(({ type }) => type === 'boolean')) {
    throw new NoRetryError(
      `${name} has a BOOLEAN partition column, which Hive 2 always reads as true.`,
    );
  }
  const stored = lazyFormatOf(table);
  if (
    sourceFormat &&
    stored &&
    !isUtf8(stored) &&
    stored.encoding.toLowerCase() !== sourceFormat.encoding?.toLowerCase()
  ) {
    throw new NoRetryError(
      `${name} is stored in ${stored.encoding}, which may not hold text of another encoding.`,
    );
  }
}

/** The table and its partition, as INSERT and LOAD DATA take them. */
export function destinationOf({ table, given }: Target): string {
  return quoteTable(table.name) + clauseOf(table, given);
}

import { posix } from 'node:path';
import { NoRetryError } from '../../../core/errors.ts';
import type { Entry, WebHdfs } from '../../webhdfs/index.ts';
import { type Column, describePartition, type Table } from '../describe.ts';
import { parsePartition, quoteName } from '../names.ts';
import { clauseOf, type PartitionValues } from './partition-values.ts';
import type { Server } from './server.ts';
import { declarationsOf } from './source-tables.ts';

/** A partition as the metastore has it, with its `PARTITION (…)`. A table without any is its own. */
type Existing = Table & { clause: string };

export async function existingPartitions(
  server: Server,
  table: Table,
  partitions: readonly PartitionValues[],
): Promise<Existing[]> {
  const existing: Existing[] = [];
  for (const values of partitions) {
    const clause = clauseOf(table, values);
    const found = clause ? await describePartition(server.session, table, clause) : table;
    if (found) existing.push({ ...found, clause });
  }
  return existing;
}

/** Those that lie in this HDFS. */
export async function foldersOf(hdfs: WebHdfs, existing: readonly Existing[]): Promise<string[]> {
  const folders = await Promise.all(existing.map(({ location }) => hdfs.ownPath(location)));
  return folders.filter((folder) => folder !== undefined);
}

/**
 * On Apache Hive a partition keeps the columns that it was made with, even when it is overwritten,
 * and reads a later one as NULL. Adding them changes nothing for its old rows.
 */
export async function addNewColumns(
  server: Server,
  table: Table,
  existing: readonly Existing[],
): Promise<void> {
  for (const { columns, clause } of existing) {
    const isAlike = (column: Column, at: number): boolean =>
      column.type === table.columns[at]?.type;
    // Text is parsed by the partition's types first, so an INT there would drop a BIGINT's value.
    const changed =
      table.serde.endsWith('LazySimpleSerDe') && columns.find((it, at) => !isAlike(it, at));
    if (changed) {
      throw new NoRetryError(
        `In ${table.name},${clause} has the column "${changed.name}" as ${changed.type}, unlike the table, ` +
          'and would misread the new rows. Repeat the change to the table with CASCADE, or drop the partition.',
      );
    }
    const added = table.columns.slice(columns.length);
    if (added.length === 0 || columns.length === 0) continue;
    // Hive 2 takes no database's name here. The session is in the table's.
    const name = quoteName(table.name.replace(/^\w+\./, ''));
    await server.run(`ALTER TABLE ${name}${clause} ADD COLUMNS (${declarationsOf(added)})`);
  }
}

/** Hive empties a folder that it loads, also that of a partition which it does not know yet. */
export async function refuseSourceInside(
  hdfs: WebHdfs,
  files: readonly Entry[],
  replaced: { table: Table; partitions: readonly PartitionValues[]; folders: readonly string[] },
): Promise<void> {
  const root = await hdfs.ownPath(replaced.table.location);
  const isInside = ({ path }: Entry): boolean => {
    if (replaced.folders.some((folder) => path.startsWith(`${folder}/`))) return true;
    if (!root || !path.startsWith(`${root}/`)) return false;
    const place = parsePartition(posix.relative(root, posix.dirname(path)));
    return replaced.partitions.some((values) =>
      Object.entries(values).every(([name, value]) => place.get(name) === value),
    );
  };
  const inside = files.find(isInside);
  if (inside) {
    throw new NoRetryError(
      `The source ${inside.path} lies in the folder that this load replaces, and would be deleted. ` +
        `Keep it outside ${replaced.table.name}.`,
    );
  }
}

import { posix } from 'node:path';
import { NoRetryError } from '../../../core/errors.ts';
import type { Entry, WebHdfs } from '../../webhdfs/index.ts';
import { describePartition, type Table } from '../describe.ts';
import { parsePartition } from '../names.ts';
import { clauseOf, type PartitionValues } from './partition-values.ts';
import type { Server } from './server.ts';

/** The HDFS folders of those of these partitions that exist, or the table's if it has none. */
export async function foldersOf(
  { server, hdfs }: { server: Server; hdfs: WebHdfs },
  table: Table,
  partitions: readonly PartitionValues[],
): Promise<string[]> {
  const folders: string[] = [];
  for (const values of partitions) {
    const clause = clauseOf(table, values);
    const found = clause ? await describePartition(server.session, table, clause) : table;
    const folder = found && (await hdfs.ownPath(found.location));
    if (folder) folders.push(folder);
  }
  return folders;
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

import { posix } from 'node:path';
import type { Connection } from '../../../core/connections/connection.ts';
import { NoRetryError } from '../../../core/errors.ts';
import { sha256 } from '../../../core/sha256.ts';
import { RefusalError, withHive } from '../../hive/index.ts';
import type { Entry, WebHdfs } from '../../webhdfs/index.ts';
import { partitionClause, quoteTable } from '../names.ts';
import { examine, type Examined, type LoadContext } from './examine.ts';
import {
  type OldAccess,
  guardAccess,
  readOldAccess,
  prepareCopies,
  restoreAccess,
} from './table-access.ts';
import {
  addNewColumns,
  existingPartitions,
  foldersOf,
  refuseSourceInside,
} from './old-partitions.ts';
import { refuseOtherSpellings } from './partition-values.ts';
import type { Load } from './request.ts';
import { Server } from './server.ts';
import { checkUnchanged, listSource } from './source.ts';
import { SourceTables } from './source-tables.ts';
import { Staging } from './staging.ts';
import { findTarget } from './target.ts';
import { countRows, insertRows, moveFiles, partitionsOf, removeRows } from './write.ts';

export interface Loaded {
  rows: number;
  files: number;
  bytes: number;
}

/**
 * Replaces the rows of a table or partition with those of HDFS files. Nothing is touched until the
 * server has read all of the source, and every try starts again from the untouched source.
 */
export async function loadTable(
  { hdfs, hive }: { hdfs: WebHdfs; hive: Connection },
  load: Load,
): Promise<Loaded> {
  const { signal, log } = load;
  const id = sha256(
    `${load.key}\n${quoteTable(load.table)}${partitionClause(load.partition)}`,
  ).slice(0, 24);
  const staging = new Staging(
    hdfs,
    posix.join(hdfs.resolve(load.stagingDir), `howdah-load-${id}`),
    log,
  );
  await staging.awaitLoads(signal);
  await staging.remove();
  await restoreAccess(hdfs, load);

  const files = await listSource(hdfs, load.source);
  return withHive(hive, load.session, async (session) => {
    const server = await Server.of(session, signal, log);
    const target = await findTarget(server, load);
    // Hive 2 alters a partition only in the current database.
    const [, database] = load.table.split('.').reverse();
    if (database) await server.run(`USE ${quoteTable(database)}`);
    const tables = new SourceTables(server, id, staging.path);
    const hiveUser = await server.hdfsUser();
    let mayBeLoading = false;
    try {
      await staging.create(hiveUser);
      return await replaceRows({ hdfs, server, tables, staging, target, hiveUser, load }, files);
    } catch (error) {
      mayBeLoading = !(error instanceof RefusalError);
      throw error;
    } finally {
      await tables.drop(log);
      await staging.cleanUp({ mayBeLoading });
    }
  });
}

async function replaceRows(context: LoadContext, files: readonly Entry[]): Promise<Loaded> {
  const { hdfs, server, target, hiveUser, load } = context;
  const { table } = target;
  load.log(`Checking ${bytesOf(files)} bytes in ${files.length} files against ${table.name}.`);
  const source = await examine(context, files);
  if (!source) refuseEmpty(context);
  const rows = source?.rows ?? 0;

  const partitions = await partitionsOf(server, target, source);
  if (target.dynamic.length > 0) await refuseOtherSpellings(server, table, partitions);
  const existing = await existingPartitions(server, table, partitions);
  const folders = await foldersOf(hdfs, existing);
  await refuseSourceInside(hdfs, files, { table, partitions, folders });
  await checkUnchanged(hdfs, load.source, files, `${table.name} was left as it is.`);
  await addNewColumns(server, table, existing);
  const old = await readOldAccess(hdfs, hiveUser, {
    root: await hdfs.ownPath(table.location),
    folders,
  });

  load.log(`The source's ${rows} rows fit ${table.name}. Replacing the old ones.`);
  try {
    await guardAccess(context, old, load, target);
    await (source ? write(context, source, old) : removeRows(context, target, folders));
  } finally {
    await restoreAccess(hdfs, load);
  }

  if (source?.input.isOriginal) {
    const outcome = `The rows of ${table.name} were replaced meanwhile, and may be wrong. Load it again.`;
    await checkUnchanged(hdfs, load.source, files, outcome);
  }
  const found = await countRows(server, target, partitions);
  if (found !== (source?.visibleRows ?? rows)) {
    throw new Error(`${rows} rows were loaded, but ${table.name} now has ${found} in their place.`);
  }
  const loaded = source ? files : [];
  return { rows, files: loaded.length, bytes: bytesOf(loaded) };
}

function bytesOf(files: readonly Entry[]): number {
  return files.reduce((sum, { length }) => sum + length, 0);
}

function refuseEmpty({ load, target: { dynamic } }: LoadContext): void {
  const empty = `The source ${load.source.join(', ')} is empty, so ${load.table} was left as it is.`;
  if (!load.allowEmpty) throw new Error(`${empty} To load it all the same, set allowEmpty.`);
  if (dynamic[0]) {
    throw new NoRetryError(
      `${empty} To empty a partition, give its "${dynamic[0].name}" in "partition".`,
    );
  }
}

async function write(context: LoadContext, source: Examined, old: OldAccess): Promise<void> {
  const { hdfs, server, staging, target } = context;
  if (target.byInsert) return insertRows(server, target, source);
  const copy = source.input.locations[0]?.path ?? '';
  await prepareCopies(hdfs, copy, old);
  await moveFiles(server, target, await staging.release(copy));
}

import { RefusalError } from '../../hive/index.ts';
import { hiveLiteral } from '../../sql/parameters.ts';
import type { WebHdfs } from '../../webhdfs/index.ts';
import { quoteName, quoteTable } from '../names.ts';
import type { Examined } from './examine.ts';
import { literalOf, type PartitionValues } from './partition-values.ts';
import type { Server } from './server.ts';
import { fileFormatOf } from './storage.ts';
import { filesUnder } from './table-access.ts';
import { destinationOf, type Target } from './target.ts';

/** Hive's own default limit for one statement. */
const MAX_PARTITIONS = 1000;

/** Spark's own writers delete the old rows before they start, whereas Hive's write beside them. */
const sparkWriters = (areOn: boolean): Record<string, string> => ({
  'spark.sql.hive.convertMetastoreParquet': String(areOn),
  'spark.sql.hive.convertMetastoreOrc': String(areOn),
});

const DYNAMIC_PARTITIONS = {
  'hive.exec.dynamic.partition': 'true',
  'hive.exec.dynamic.partition.mode': 'nonstrict',
  'hive.exec.max.dynamic.partitions.pernode': String(MAX_PARTITIONS),
};

const GZIP = {
  'hive.exec.compress.output': 'true',
  'mapreduce.output.fileoutputformat.compress.codec': 'org.apache.hadoop.io.compress.GzipCodec',
};

/** The partitions that the load replaces. A table without partitions counts as one. */
export async function partitionsOf(
  server: Server,
  { given, dynamic }: Target,
  source: Examined | undefined,
): Promise<PartitionValues[]> {
  if (dynamic.length === 0 || !source) return [given];
  const values = dynamic.map(({ name }) => `CAST(${source.values.get(name)} AS string)`);
  const rows = await server.query(
    `SELECT DISTINCT ${values.join(', ')} FROM ${source.from} WHERE ${source.isRow} LIMIT ${MAX_PARTITIONS + 1}`,
  );
  if (rows.length > MAX_PARTITIONS) {
    throw new Error(
      `The source's rows name more than ${MAX_PARTITIONS} partitions, which is the limit.`,
    );
  }
  return rows.map((row) => ({
    ...given,
    ...Object.fromEntries(dynamic.map(({ name }, at) => [name, String(row[at])])),
  }));
}

/** Hive writes the new files first, and removes the old ones only once its job has succeeded. */
async function overwrite(server: Server, target: Target, query: string): Promise<void> {
  if (server.isSpark) await server.trySettings(sparkWriters(false));
  await server.runJob(`INSERT OVERWRITE TABLE ${destinationOf(target)} ${query}`);
  if (server.isSpark) await server.trySettings(sparkWriters(true));
}

export async function insertRows(server: Server, target: Target, source: Examined): Promise<void> {
  const { table, dynamic } = target;
  if (dynamic.length > 0) await server.trySettings(DYNAMIC_PARTITIONS);
  const isGzipped = source.input.files.every(({ path }) => path.endsWith('.gz'));
  if (isGzipped && fileFormatOf(table) === 'text') await server.trySettings(GZIP);
  const values = [...table.columns, ...dynamic].map(
    ({ name, type }, at) => `${source.values.get(name) ?? `CAST(NULL AS ${type})`} AS c${at}`,
  );
  await overwrite(
    server,
    target,
    `SELECT ${values.join(', ')} FROM ${source.from} WHERE ${source.isRow}`,
  );
}

/** Empties the table or partition, whose HDFS folder is among `folders` unless it lies elsewhere. */
export async function removeRows(
  { server, hdfs }: { server: Server; hdfs: WebHdfs },
  target: Target,
  folders: readonly string[],
): Promise<void> {
  const { name, columns } = target.table;
  const names = columns.map((column) => quoteName(column.name)).join(', ');
  await overwrite(
    server,
    target,
    `SELECT ${names} FROM ${quoteTable(name)} WHERE ${inPartitions(target, [])} LIMIT 0`,
  );
  if ((await countRows(server, target, [])) === 0) return;

  // With no row to write, Hive 3 leaves the old ones on Tez, and in a transactional table.
  try {
    await server.run(`TRUNCATE TABLE ${destinationOf(target)}`);
  } catch (error) {
    if (!(error instanceof RefusalError && /non-managed/i.test(error.message))) throw error;
    for (const folder of folders) {
      for (const { path } of await filesUnder(hdfs, folder)) await hdfs.delete(path);
    }
  }
}

/** Given the folder itself, Hive would put it in the place of the table's, with its owner and mode. */
export async function moveFiles(server: Server, target: Target, folder: string): Promise<void> {
  const files = hiveLiteral(`${folder}/*`);
  await server.runJob(`LOAD DATA INPATH ${files} OVERWRITE INTO TABLE ${destinationOf(target)}`);
}

export async function countRows(
  server: Server,
  target: Target,
  partitions: readonly PartitionValues[],
): Promise<number> {
  const table = quoteTable(target.table.name);
  if (server.isSpark) await server.run(`REFRESH TABLE ${table}`);
  // Hive cannot answer for rand() from statistics or its cache.
  const count = server.isSpark ? 'count(*)' : 'count(rand())';
  const rows = await server.query(
    `SELECT ${count} AS howdah_rows FROM ${table} WHERE ${inPartitions(target, partitions)}`,
  );
  return Number(rows[0]?.[0]);
}

function inPartitions(
  { table, given, dynamic }: Target,
  partitions: readonly PartitionValues[],
): string {
  const conditions = table.partitionColumns.flatMap((column) => {
    const value = given[column.name];
    return value === undefined ? [] : `${quoteName(column.name)} = ${literalOf(column, value)}`;
  });
  if (dynamic.length > 0) {
    const names = dynamic.map(({ name }) => name);
    const key = `concat_ws('\\n', ${names.map((name) => `CAST(${quoteName(name)} AS string)`).join(', ')})`;
    const keys = partitions.map((values) =>
      hiveLiteral(names.map((name) => values[name]).join('\n')),
    );
    conditions.push(`${key} IN (${keys.join(', ')})`);
  }
  return conditions.join(' AND ') || 'true';
}

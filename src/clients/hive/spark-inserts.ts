import { bareCode } from '../../core/hiveql/tokens.ts';
import { readStatement, type StatementOptions } from './operation.ts';
import type { Row } from './rows.ts';
import { RefusalError, type Session } from './session.ts';
import { isSpark, readSetting, trySetting } from './session-settings.ts';
import { withFolderLocks } from './spark-locks.ts';

// Spark's own writer of Parquet, ORC and USING tables has two hazards. All jobs that write to a
// table share one `_temporary` folder, which the first to end deletes. And an overwrite deletes the
// old rows before its job starts. Hive's writer, which Spark also has, has neither.

/** An insert by Spark's own writer, as a line of EXPLAIN shows it. */
interface Write {
  folder: string;
  /** Quoted, and with its database. */
  table: string | undefined;
  isHiveTable: boolean;
  format: string;
  isOverwrite: boolean;
  /** Whether the rows decide their partitions. */
  isDynamic: boolean;
  /** The table's own `partitionOverwriteMode`, if it has one. */
  overwriteMode: string | undefined;
}

const INSERT =
  /^\s*((with|from)\b[^]*\b)?insert\s+(into|overwrite)\b(?!\s+(local\s+)?directory\b)/i;
const WRITE =
  /InsertIntoHadoopFsRelationCommand (?<folder>.+?), (?:\[(?<fixed>.*?)\], )?(?:true|false), (?:\[(?<columns>[^\]]*#\d+L?)\], )?(?<rest>.*)/g;
const MAX_COLUMNS = 100_000;
const USE_OWN_WRITER = [
  'spark.sql.hive.convertInsertingPartitionedTable',
  'spark.sql.hive.convertInsertingUnpartitionedTable',
];

/** Runs a statement so that, if it is an insert on Spark, it cannot spoil another that is running. */
export async function guardInsert<T>(
  session: Session,
  sql: string,
  options: StatementOptions,
  run: (options: StatementOptions) => Promise<T>,
): Promise<T> {
  if (!INSERT.test(bareCode(sql)) || !(await isSpark(session))) return run(options);
  const runLocked = async (writes: Write[]): Promise<T> =>
    withFolderLocks(session, await sharedFolders(session, writes), options, run);

  const writes = await ownWrites(session, sql, options);
  // With singleSession, the settings would change the writer of everyone's inserts.
  const mayUseHiveWriter =
    (await suitHiveWriter(session, writes)) &&
    (await readSetting(session, 'spark.sql.hive.thriftServer.singleSession')) !== 'true';
  if (!mayUseHiveWriter) return runLocked(writes);
  const changed: string[] = [];
  const restore = async (): Promise<void> => {
    for (const name of changed) await trySetting(session, name, 'true');
  };
  let result: T;
  try {
    for (const name of USE_OWN_WRITER) {
      const isOn = (await readSetting(session, name)) === 'true';
      if (isOn && (await trySetting(session, name, 'false'))) changed.push(name);
    }
    // An older Spark lacks one setting or both, and so keeps to its own writer.
    result = await runLocked(await ownWrites(session, sql, options));
  } catch (error) {
    // A session that is lost must not hide why the insert failed.
    await restore().catch(() => {});
    throw error;
  }
  await restore();
  return result;
}

async function ownWrites(
  session: Session,
  sql: string,
  { signal }: StatementOptions,
): Promise<Write[]> {
  const plan = await rowsOf(session, `EXPLAIN ${sql}`, signal);
  return Array.from(plan.join('\n').matchAll(WRITE), ({ groups = {} }): Write => {
    const { folder = '', fixed = '', columns = '', rest = '' } = groups;
    const partitionColumns = Array.from(
      columns.matchAll(/(?:^|, )(.+?)#\d+L?/g),
      ([, name]) => name,
    );
    return {
      folder,
      table: /, (`[^`]+`(?:\.`[^`]+`)+)/.exec(rest)?.[1],
      isHiveTable: /\bserialization\.format=|__hive_compatible_/.test(rest),
      format: /\b(Parquet|ORC), /.exec(rest)?.[1] ?? '',
      isOverwrite: rest.includes(', Overwrite, '),
      isDynamic: partitionColumns.some((name) => !`, ${fixed}`.includes(`, ${name}=`)),
      overwriteMode: /partitionOverwriteMode=(\w+)/i.exec(rest)?.[1],
    };
  });
}

/** A statement that the server refuses here will be refused again, with its own line numbers. */
async function rowsOf(session: Session, sql: string, signal?: AbortSignal): Promise<Row[]> {
  try {
    // A plan is one row, which may be larger than a task's result.
    const page = await readStatement(session, sql, { signal }, ({ fetchPage }) =>
      fetchPage(MAX_COLUMNS),
    );
    return page === 'too large' ? [] : page;
  } catch (error) {
    if (error instanceof RefusalError) return [];
    throw error;
  }
}

/**
 * Hive's writer limits dynamic partitions. In Parquet it also writes dates by the Julian calendar
 * without saying so, and Spark reads 0001-01-01 back as 0000-12-30.
 */
async function suitHiveWriter(session: Session, writes: readonly Write[]): Promise<boolean> {
  for (const { table, isHiveTable, isDynamic, format } of writes) {
    if (!table || !isHiveTable || isDynamic) return false;
    if (format === 'ORC') continue;
    const rows = await rowsOf(session, `DESCRIBE ${table}`);
    const names = rows.map(([name]) => name);
    // A partition column is listed twice, and is in no file.
    const stored = rows.filter(
      ([name], at) => name && names.lastIndexOf(name) === at && names.indexOf(name) === at,
    );
    if (rows.length === 0 || stored.some(([, type]) => /\b(date|timestamp)/.test(String(type)))) {
      return false;
    }
  }
  return writes.length > 0;
}

/** A dynamic overwrite in dynamic mode has a staging folder of its own. */
async function sharedFolders(session: Session, writes: readonly Write[]): Promise<string[]> {
  const folders = new Set<string>();
  for (const { folder, isOverwrite, isDynamic, overwriteMode } of writes) {
    const mode =
      isOverwrite && isDynamic
        ? (overwriteMode ??
          (await readSetting(session, 'spark.sql.sources.partitionOverwriteMode')))
        : undefined;
    if (mode?.toLowerCase() !== 'dynamic') folders.add(folder);
  }
  return [...folders];
}

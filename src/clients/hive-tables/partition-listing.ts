import {
  isSpark,
  readSetting,
  readStatement,
  RefusalError,
  runStatement,
  type Session,
  trySetting,
} from '../hive/index.ts';
import { partitionClause, quoteTable } from './names.ts';
import type { Comparison, PartitionCondition, PartitionedTable } from './partition-condition.ts';
import { comparisonsOf } from './partition-filter.ts';
import { isPlain, isEquality, isTextEquality, specsOf, whereOf } from './partition-pushdown.ts';

/** Servers differ in how they can be asked for some of a table's partitions. */
export type Server = 'spark' | 'hive 2 or 3' | 'hive 4';

export interface Listing {
  session: Session;
  server: Server;
  table: PartitionedTable;
  signal: AbortSignal | undefined;
  /** An earlier check found too little, so whatever matches now has only just been added. */
  isWaiting: boolean;
  /** Is given every partition that may match. It may be given others, and one twice. */
  consider: (name: string) => void;
}

const NAMES_PER_PAGE = 2000;

const FOR_SPARK_PLANS = {
  // Spark would start a job to list the folders of more partitions than this.
  'spark.sql.sources.parallelPartitionDiscovery.threshold': String(2 ** 31 - 1),
  // Where the metastore cannot apply a filter, Spark would load every partition, and not its name.
  'spark.sql.hive.metastorePartitionPruningFallbackOnException': 'true',
  'spark.sql.hive.metastorePartitionPruningFastFallback': 'true',
};
const SPARK_SCANS_NOTHING = /Pruned Partitions: \[\]\]|Location: InMemoryFileIndex\(0 paths\)/;

export async function serverOf(session: Session): Promise<Server> {
  if (await isSpark(session)) return 'spark';
  const product = await session.product();
  return Number(/\d+/.exec(product)?.[0]) >= 4 ? 'hive 4' : 'hive 2 or 3';
}

/** Lists as few partitions as the server allows. It runs no job, and includes the empty ones. */
export async function listPartitions(
  listing: Listing,
  condition: PartitionCondition,
): Promise<void> {
  const specs = specsOf(condition, isTextEquality);
  const specsSayAll = comparisonsOf(condition).every(
    (each) => isTextEquality(each) && specs.some((spec) => spec[each.column.name] === each.value),
  );
  if (!specsSayAll && (await listByWhere(listing, condition))) return;
  for (const spec of specs) await show(listing, partitionClause(spec));
}

/** False if that cannot be done here. */
async function listByWhere(listing: Listing, condition: PartitionCondition): Promise<boolean> {
  const where = whereOf(condition);
  if (where === undefined) return false;
  try {
    if (listing.server !== 'hive 4') return await listByPlan(listing, condition, where);
    await show(listing, ` WHERE ${where}`);
    return true;
  } catch (error) {
    // Such as for want of the privilege to SELECT, or a limit on the partitions of a query.
    if (error instanceof RefusalError) return false;
    throw error;
  }
}

/**
 * To plan a query, a server loads all that it knows of each partition that matches. For a wide
 * range that costs far more than to list every name, so this asks only when few can match.
 */
async function listByPlan(
  listing: Listing,
  condition: PartitionCondition,
  where: string,
): Promise<boolean> {
  const { server, table, isWaiting } = listing;
  const first = table.partitionColumns[0]!;
  const isTypedFirst = (each: Comparison): boolean =>
    each.column === first && isEquality(each) && !isTextEquality(each);
  const fixesFirst = specsOf(condition, isTypedFirst).every((spec) => first.name in spec);
  const onlyNewOnesMatch = isWaiting && comparisonsOf(condition).every(isPlain);
  if (!fixesFirst && !onlyNewOnesMatch) return false;

  const query = `SELECT * FROM ${quoteTable(table.name)} WHERE ${where}`;
  if (server === 'hive 2 or 3') return listInputs(listing, query);
  // Spark's plan does not give the names. Specs do, where the first column is spelled as usual.
  if (fixesFirst) {
    const counts: number[] = [];
    for (const spec of specsOf(condition, (each) => isTypedFirst(each) || isTextEquality(each))) {
      counts.push(await show(listing, partitionClause(spec)));
    }
    if (!counts.includes(0)) return true;
  }
  return scansNothing(listing, query);
}

/** Gives the number of names. */
function show({ session, table, signal, consider }: Listing, clause: string): Promise<number> {
  const statement = `SHOW PARTITIONS ${quoteTable(table.name)}${clause}`;
  return readStatement(session, statement, { signal }, async ({ fetchPage }) => {
    for (let count = 0; ;) {
      const page = await fetchPage(NAMES_PER_PAGE);
      if (page === 'too large') {
        throw new Error(`The partition names of ${table.name} are too long.`);
      }
      if (page.length === 0) return count;
      for (const [name] of page) consider(String(name));
      count += page.length;
    }
  });
}

interface Dependencies {
  input_tables: { tabletype: string }[];
  /** Each is `database@table@name`. */
  input_partitions: { partitionName: string }[];
}

async function listInputs({ session, signal, consider }: Listing, query: string): Promise<boolean> {
  const statement = `EXPLAIN DEPENDENCY ${query}`;
  const { rows, truncated } = await runStatement(session, statement, { wantRows: true, signal });
  if (truncated) return false;
  const inputs = JSON.parse(rows.join('')) as Dependencies;
  // The inputs of a view, or of a query that was rewritten to use one, are another table's.
  const [table, ...others] = inputs.input_tables;
  if (!table?.tabletype.endsWith('_TABLE') || others.length > 0) return false;
  for (const { partitionName } of inputs.input_partitions) {
    consider(partitionName.replace(/^[^@]*@[^@]*@/, ''));
  }
  return true;
}

async function scansNothing({ session, signal }: Listing, query: string): Promise<boolean> {
  // In such a server, the settings would stay on for every user.
  if ((await readSetting(session, 'spark.sql.hive.thriftServer.singleSession')) === 'true') {
    return false;
  }
  for (const [name, value] of Object.entries(FOR_SPARK_PLANS)) {
    await trySetting(session, name, value);
  }
  const { rows } = await runStatement(session, `EXPLAIN ${query}`, { wantRows: true, signal });
  const plan = rows.join('\n');
  // A cached query shows the plan that it had when it was cached.
  return SPARK_SCANS_NOTHING.test(plan) && !plan.includes('InMemoryRelation');
}

import { RefusalError, runStatement, type Session } from '../hive/index.ts';
import { type Column, parseDescription, type Table } from './describe.ts';
import { quoteTable } from './names.ts';

const COMMENT = /COMMENT '(?:\\.|[^'\\])*'/gs;
const PARTITIONED_BY = /^PARTITIONED BY \( *\n((?: {2}`.*\n)+)/m;
const COLUMN = /^ {2}`(\w+)` (\w+(?:\([\d,]+\))?)/gm;

/** From Hive's SHOW CREATE TABLE, which prints a column on each line. */
export function parsePartitionedBy(definition: string): Column[] {
  const lines = PARTITIONED_BY.exec(definition.replaceAll(COMMENT, ''))?.[1] ?? '';
  return [...lines.matchAll(COLUMN)].map(([, name = '', type = '']) => ({ name, type }));
}

/**
 * A table's columns, at a cost that does not grow with its partitions. To add up statistics, Hive
 * loads every partition for DESCRIBE FORMATTED, and Hive 2 does for a plain DESCRIBE too.
 */
export async function describeColumns(
  session: Session,
  table: string,
  { avoidDescribe, signal }: { avoidDescribe: boolean; signal: AbortSignal | undefined },
): Promise<Pick<Table, 'columns' | 'partitionColumns'>> {
  const ask = (verb: string): ReturnType<typeof runStatement> =>
    runStatement(session, `${verb} ${quoteTable(table)}`, { wantRows: true, signal });
  if (avoidDescribe) {
    try {
      const { rows } = await ask('SHOW CREATE TABLE');
      const partitionColumns = parsePartitionedBy(rows.join('\n'));
      if (partitionColumns.length > 0) return { columns: [], partitionColumns };
    } catch (error) {
      // It can take more privileges than DESCRIBE.
      if (!(error instanceof RefusalError)) throw error;
    }
  }
  return parseDescription(table, (await ask('DESCRIBE')).rows);
}

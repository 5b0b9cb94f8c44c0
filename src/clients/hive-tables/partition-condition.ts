import { NoRetryError } from '../../core/errors.ts';
import { didYouMean } from '../../core/suggest.ts';
import {
  baseType,
  DEFAULT_PARTITION,
  NUMBER,
  type ValueType,
  valueType,
  wrongValue,
} from './column-values.ts';
import type { Column } from './describe.ts';
import type { Partition } from './names.ts';
import type { Condition, Operator, PartitionFilter } from './partition-filter.ts';

export interface Comparison {
  column: Column;
  operator: Operator;
  /** What both sides are read as. */
  type: ValueType;
  /** As `type` spells it. Null stands for the default partition. */
  value: string | null;
}

/** A filter that has been checked against a table's columns. */
export type PartitionCondition = Condition<Comparison>;

export interface PartitionedTable {
  name: string;
  partitionColumns: readonly Column[];
  /** Hive has a setting for it. */
  defaultPartition: string;
}

const HOLDS: Record<Operator, (order: number) => boolean> = {
  '=': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

const isNull = (text: string, table: PartitionedTable): boolean =>
  text === DEFAULT_PARTITION || text === table.defaultPartition;

function noSuchColumn(table: string, column: string, known: string[]): NoRetryError {
  const hint = didYouMean(column, known);
  return new NoRetryError(`${table} has no partition column "${column}".${hint}`);
}

/** A value that the column could never equal is refused, or a sensor would wait for nothing. */
export function conditionOn(table: PartitionedTable, filter: PartitionFilter): PartitionCondition {
  if ('join' in filter) {
    return { join: filter.join, parts: filter.parts.map((part) => conditionOn(table, part)) };
  }
  const { operator, literal, isNumber } = filter;
  const column = table.partitionColumns.find(({ name }) => name === filter.column);
  if (!column) {
    const known = table.partitionColumns.map(({ name }) => name);
    throw noSuchColumn(table.name, filter.column, known);
  }
  const isText = ['string', 'varchar', 'char'].includes(baseType(column));
  const type = isText && isNumber ? NUMBER : valueType(column);
  if (isNull(literal, table) && (operator === '=' || operator === '!=')) {
    return { column, operator, type, value: null };
  }
  const value = type.read(literal);
  if (value === undefined) throw wrongValue(column, literal, `is not ${type.description}`);
  return { column, operator, type, value };
}

/** A comparison with NULL is unknown. As a filter has no NOT, that comes to the same as false. */
export function matches(
  table: PartitionedTable,
  condition: PartitionCondition,
  partition: Partition,
): boolean {
  if ('join' in condition) {
    const holds = (part: PartitionCondition): boolean => matches(table, part, partition);
    return condition.join === 'AND' ? condition.parts.every(holds) : condition.parts.some(holds);
  }
  const { column, operator, type, value } = condition;
  const text = partition.get(column.name);
  if (text === undefined) throw noSuchColumn(table.name, column.name, [...partition.keys()]);
  if (value === null) return isNull(text, table) === (operator === '=');
  const actual = isNull(text, table) ? undefined : type.read(text);
  return actual !== undefined && HOLDS[operator](type.compare(actual, value));
}

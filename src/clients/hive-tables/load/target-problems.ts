import type { Column } from '../describe.ts';
import { matches } from './conversions.ts';
import { exactly } from './delimited.ts';
import { literalOf } from './partition-values.ts';
import type { Problem, ReadContext, Reading } from './reading.ts';
import { fileFormatOf, lazyFormatOf } from './storage.ts';

/** Before these, Hive's Parquet writer in Spark counts time differently from Spark's reader. */
const EARLIEST_ON_SPARK: Record<string, string> = { date: '1582-10-15', timestamp: '1900-01-01' };

/** Adds the problems of values that are valid, but that this table would not keep as they are. */
export function addTargetProblems({ values, problems }: Reading, context: ReadContext): void {
  const { columns, partitionColumns } = context.target.table;
  for (const column of [...columns, ...partitionColumns]) {
    const value = values.get(column.name);
    if (value === undefined) continue;
    const rules = columns.includes(column) ? [misreadAsText, tooEarly, cutShort] : [wrongPartition];
    for (const rule of rules) {
      const found = rule(context, column, value);
      if (found) problems.push({ ...found, example: value });
    }
  }
}

type Found = Omit<Problem, 'example'> | undefined;

/** A row must name its partition, and may repeat only the one that the task gives. */
function wrongPartition({ target }: ReadContext, column: Column, value: string): Found {
  const { name } = column;
  const wanted = target.given[name];
  if (wanted === undefined) {
    return {
      when: `(${value}) IS NULL OR ${matches(`CAST(${value} AS string)`, '^\\s*\\z|\\p{Cc}')}`,
      explain: (example) =>
        `a row whose partition "${name}" is blank or holds a control character: ${example}.`,
    };
  }
  return {
    when: `NOT ((${value}) <=> ${literalOf(column, wanted)})`,
    explain: (example) => `a row whose "${name}" is ${example}, but "${wanted}" is being loaded.`,
  };
}

function misreadAsText(
  { target: { table }, load }: ReadContext,
  { name }: Column,
  value: string,
): Found {
  const stored = load.sourceFormat && lazyFormatOf(table);
  if (!stored) return undefined;
  const unsafePatterns = [
    ...(stored.escape === undefined ? [exactly(stored.delimiter)] : []),
    ...(stored.nullValue === '' ? [] : [`^${exactly(stored.nullValue)}\\z`]),
  ];
  if (unsafePatterns.length === 0) return undefined;
  return {
    when: matches(`CAST(${value} AS string)`, unsafePatterns.join('|')),
    explain: (example) =>
      `the value ${example} for "${name}", which ${table.name} would read back as its delimiter ` +
      'or as NULL. Load an ORC or Parquet table instead.',
  };
}

function cutShort(
  { server, target: { table } }: ReadContext,
  { name, type }: Column,
  value: string,
): Found {
  const length = /^(?:var)?char\((\d+)/.exec(type)?.[1];
  if (!length || !server.isHive2 || fileFormatOf(table) !== 'orc') return undefined;
  return {
    when: `length(CAST(${value} AS binary)) > ${length}`,
    explain: (example) =>
      `the value ${example} for "${name}", which Hive 2 would cut to ${length} bytes in ORC. ` +
      'Make the column a STRING.',
  };
}

function tooEarly(
  { server, target: { table } }: ReadContext,
  column: Column,
  value: string,
): Found {
  const earliest = EARLIEST_ON_SPARK[column.type];
  if (!earliest || !server.isSpark || fileFormatOf(table) !== 'parquet') return undefined;
  return {
    when: `(${value}) < ${literalOf(column, earliest)}`,
    explain: (example) =>
      `the value ${example} for "${column.name}". Before ${earliest}, Spark would read another one ` +
      'back from this Parquet table. Load an ORC table instead.',
  };
}

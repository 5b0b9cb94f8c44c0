import { hiveLiteral } from '../sql/parameters.ts';
import { baseType, fits, isInteger, TEXT } from './column-values.ts';
import type { Comparison, PartitionCondition } from './partition-condition.ts';

// The part of a condition that a server can apply. A comparison that servers differ on is left
// out, so the server may give more partitions than match, and never fewer.

/** Values by column, for `PARTITION (…)`. With none, it stands for the whole table. */
export type Spec = Record<string, string>;

/** Each takes a statement of its own. */
const MAX_SPECS = 10;

/** Whether the value can be written in a statement, and means the same there. */
export function isPlain({ column, type, value }: Comparison): boolean {
  if (value === null || /^\s*$|\p{Cc}/u.test(value) || !fits(column, value)) return false;
  if (['string', 'varchar'].includes(baseType(column))) return type === TEXT;
  return isInteger(column) || baseType(column) === 'date';
}

export const isEquality = (comparison: Comparison): boolean =>
  comparison.operator === '=' && isPlain(comparison);

/** A spec is matched as text, so `hr = 8` would miss the `hr=08` that MSCK REPAIR registers. */
export const isTextEquality = (comparison: Comparison): boolean =>
  comparison.type === TEXT && isEquality(comparison);

/** Specs that together cover the condition, made of the comparisons that are `usable`. */
export function specsOf(
  condition: PartitionCondition,
  usable: (comparison: Comparison) => boolean,
): Spec[] {
  if (!('join' in condition)) {
    return [usable(condition) ? { [condition.column.name]: condition.value! } : {}];
  }
  const ofParts = condition.parts.map((part) => specsOf(part, usable));
  if (condition.join === 'OR') return fewSpecs(ofParts.flat());
  return ofParts.reduce(
    (specs, more) => fewSpecs(specs.flatMap((spec) => more.map((one) => ({ ...spec, ...one })))),
    [{}],
  );
}

/** Too many specs give way to the values that all of them share. */
function fewSpecs(specs: Spec[]): Spec[] {
  const distinct = [...new Map(specs.map((spec) => [JSON.stringify(spec), spec])).values()];
  if (distinct.some((spec) => Object.keys(spec).length === 0)) return [{}];
  if (distinct.length <= MAX_SPECS) return distinct;
  const shared = Object.entries(distinct[0]!).filter(([column, value]) =>
    distinct.every((spec) => spec[column] === value),
  );
  return [Object.fromEntries(shared)];
}

/** For a WHERE clause. Undefined when nothing is left of the condition. */
export function whereOf(condition: PartitionCondition): string | undefined {
  if ('join' in condition) {
    const parts = condition.parts.map(whereOf);
    const kept = parts.filter((part) => part !== undefined);
    if (kept.length === 0 || (condition.join === 'OR' && kept.length < parts.length)) return;
    return `(${kept.join(` ${condition.join} `)})`;
  }
  if (!isPlain(condition)) return undefined;
  const { column, operator, value } = condition;
  const prefix = baseType(column) === 'date' ? 'DATE ' : '';
  const literal = isInteger(column) ? value : prefix + hiveLiteral(value);
  return `\`${column.name}\` ${operator} ${literal}`;
}

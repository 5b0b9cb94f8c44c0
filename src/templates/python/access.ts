import { didYouMean } from '../../core/suggest.ts';
import { fail, unsupported } from '../error.ts';
import { spend } from '../limits.ts';
import { DICT_METHODS, LIST_METHODS, TUPLE_METHODS } from './collection-methods.ts';
import { braceFormat } from './format-strings.ts';
import { method } from './functions.ts';
import type { Builtin } from './functions.ts';
import { repr } from './print.ts';
import { STRING_METHODS } from './string-methods.ts';
import { derive } from './taint.ts';
import {
  asInteger,
  codePoints,
  defined,
  Dict,
  entry,
  isText,
  isTuple,
  PythonObject,
  Sequence,
  typeName,
  Undefined,
  unmarked,
} from './values.ts';
import type { Table, Text, Value } from './values.ts';

const format: Builtin = ({ positional: [self, ...positional], named }) =>
  braceFormat(self as Text, { positional, named }, (subject, step) => {
    if (step.startsWith('.')) return getAttribute(subject, step.slice(1));
    const key = step.slice(1, -1);
    return getItem(subject, /^\d+$/.test(key) ? BigInt(key) : key);
  });

const METHODS: Table<Table<Builtin>> = {
  str: { ...STRING_METHODS, format },
  list: LIST_METHODS,
  tuple: TUPLE_METHODS,
  range: TUPLE_METHODS,
  dict: DICT_METHODS,
};

const NUMBER_MEMBERS = 'real imag numerator denominator bit_length to_bytes is_integer hex';

/** Members that Python has and we lack. Were they merely undefined, `default` would hide them. */
const LACKING: Table<string> = {
  str: 'casefold encode expandtabs format_map isprintable istitle maketrans translate',
  dict: 'fromkeys popitem',
  range: 'start stop step',
  int: NUMBER_MEMBERS,
  float: NUMBER_MEMBERS,
};

/** `subject.name`: an attribute first, and then a key. */
export function getAttribute(subject: Value, name: string): Value {
  const found = attributeOf(subject, name);
  return found === undefined ? getItem(subject, name) : found;
}

/** `subject[key]`: a key first, and then an attribute. */
export function getItem(subject: Value, key: Value): Value {
  let found = itemOf(defined(subject), defined(key));
  if (found === undefined && isText(key)) found = attributeOf(subject, unmarked(key));
  return found === undefined ? new Undefined(() => explainMissing(subject, key)) : found;
}

export function attributeOf(subject: Value, name: string): Value | undefined {
  if (subject instanceof PythonObject) return subject.attribute(name);
  const type = typeName(subject);
  const run = entry(entry(METHODS, type) ?? {}, name);
  if (run) return method(subject, name, run);
  if (entry(LACKING, type)?.split(' ').includes(name)) unsupported(`${type}.${name}`);
  if (!(subject instanceof Sequence)) return undefined;
  return subject.items[subject.details.fields?.indexOf(name) ?? -1];
}

function itemOf(subject: Value, key: Value): Value | undefined {
  if (subject instanceof Dict) return subject.get(key);
  if (typeof key !== 'bigint' && typeof key !== 'boolean') return undefined;
  const item = indexable(subject)?.at(Number(key));
  return isText(subject) && item !== undefined ? derive(item, [subject]) : item;
}

function indexable(subject: Value): Value[] | undefined {
  if (isText(subject)) return codePoints(unmarked(subject));
  if (Array.isArray(subject)) return subject;
  const isRange = subject instanceof Sequence && subject.kind === 'range';
  return isRange || isTuple(subject) ? subject.items : undefined;
}

function explainMissing(subject: Value, key: Value): string {
  const type = typeName(subject);
  if (!isText(key)) return `the ${type} has no item ${repr(key)}.`;
  const name = unmarked(key);
  if (!(subject instanceof Dict)) {
    const near = didYouMean(name, Object.keys(entry(METHODS, type) ?? {}));
    return `"${name}" is undefined: ${type} has no such attribute.${near}`;
  }
  const keys = subject.keys().filter(isText).map(unmarked);
  const some = [...keys.slice(0, 10), ...(keys.length > 10 ? ['…'] : [])].join(', ');
  const advice = ` Set it, or add "| default(…)". ${some ? `There are: ${some}` : 'There are none'}.`;
  return `"${name}" is undefined: there is no such key.${didYouMean(name, keys) || advice}`;
}

/** `subject[start:stop:step]` */
export function getSlice(
  subject: Value,
  [start = null, stop = null, stride = null]: Value[],
): Value {
  const items = indexable(subject) ?? fail(`${typeName(subject)} cannot be sliced.`);
  const step = asInteger(stride ?? 1n) || fail('the step of a slice cannot be zero.');
  const [lowest, highest] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const place = (bound: Value, absent: number): number => {
    if (bound === null) return absent;
    const index = asInteger(bound);
    return Math.min(highest, Math.max(lowest, index < 0 ? index + items.length : index));
  };
  const from = place(start, step > 0 ? lowest : highest);
  const to = place(stop, step > 0 ? highest : lowest);
  const length = Math.max(0, Math.ceil((to - from) / step));
  spend(length / 4);
  const picked = Array.from({ length }, (_, index) => items[from + index * step]!);
  if (isText(subject)) return derive((picked as string[]).join(''), [subject]);
  return subject instanceof Sequence ? new Sequence(subject.kind, picked) : picked;
}

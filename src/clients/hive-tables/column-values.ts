import { NoRetryError } from '../../core/errors.ts';
import type { Column } from './describe.ts';

// A metastore keeps each partition value as text, and SQL reads that text as the column's type.

/** The name under which servers keep a partition whose value is NULL. */
export const DEFAULT_PARTITION = '__HIVE_DEFAULT_PARTITION__';

export interface ValueType {
  /** Completes "… is not". */
  description: string;
  /** The one spelling of the value. Undefined for text that SQL would read as NULL. */
  read(text: string): string | undefined;
  /** Orders two results of `read`. */
  compare(a: string, b: string): number;
}

const INTEGER_BITS: Record<string, number> = { tinyint: 8, smallint: 16, int: 32, bigint: 64 };

/** As servers do. JavaScript's own order differs beyond U+FFFF. */
const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

function readNumber(text: string): string | undefined {
  const [, sign, whole = '', fraction = '', exponent = '0'] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i.exec(text.trim()) ?? [];
  if (whole + fraction === '') return undefined;
  const point = whole.length + Number(exponent);
  const digits = '0'.repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, '0');
  const before = BigInt(digits.slice(0, Math.max(0, point)));
  const after = digits.slice(Math.max(0, point)).replace(/0+$/, '');
  const size = after ? `${before}.${after}` : String(before);
  return sign === '-' && size !== '0' ? `-${size}` : size;
}

/** Exactly, since a JavaScript number cannot tell large BIGINTs apart. */
function compareNumbers(a: string, b: string): number {
  const scale = Math.max(a.length, b.length);
  const scaled = (number: string): bigint => {
    const [whole = '', fraction = ''] = number.split('.');
    return BigInt(whole + fraction.padEnd(scale, '0'));
  };
  return Math.sign(Number(scaled(a) - scaled(b)));
}

function readDate(text: string): string | undefined {
  const [, year, month = '', day = ''] = /^(\d{4})-(\d\d?)-(\d\d?)$/.exec(text.trim()) ?? [];
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  return year && new Date(date).toJSON()?.startsWith(date) ? date : undefined;
}

function readTimestamp(text: string): string | undefined {
  const [, day = '', time = '00:00:00', fraction = ''] =
    /^([\d-]+)(?:[ T]((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(\.\d{1,9})?)?$/.exec(text.trim()) ?? [];
  const date = readDate(day);
  return date && `${date} ${time}${fraction.replace(/\.?0*$/, '')}`;
}

export const TEXT: ValueType = { description: 'text', read: (text) => text, compare: byBytes };
export const NUMBER: ValueType = {
  description: 'a number',
  read: readNumber,
  compare: compareNumbers,
};

const VALUE_TYPES: Record<string, ValueType> = {
  ...Object.fromEntries(
    [...Object.keys(INTEGER_BITS), 'decimal', 'float', 'double'].map((name) => [name, NUMBER]),
  ),
  char: { ...TEXT, read: (text) => text.replace(/ +$/, '') },
  date: { description: 'a date, as yyyy-MM-dd', read: readDate, compare: byBytes },
  timestamp: {
    description: 'a time, as yyyy-MM-dd HH:mm:ss',
    read: readTimestamp,
    compare: byBytes,
  },
  boolean: {
    description: 'true or false',
    read: (text) => /^(true|false)$/.exec(text.trim().toLowerCase())?.[0],
    compare: byBytes,
  },
};

/** `decimal` for `decimal(10,2)`, and `timestamp` for each kind of timestamp. */
export const baseType = ({ type }: Column): string => /^[a-z]*/.exec(type.toLowerCase())![0];

export const valueType = (column: Column): ValueType => VALUE_TYPES[baseType(column)] ?? TEXT;

export const isInteger = (column: Column): boolean => baseType(column) in INTEGER_BITS;

/** Whether the column can hold a result of `read` unchanged. */
export function fits(column: Column, value: string): boolean {
  const base = baseType(column);
  const [size, scale = 0] = column.type.match(/\d+/g)?.map(Number) ?? [];
  const bits = INTEGER_BITS[base];
  if (bits) return !value.includes('.') && BigInt.asIntN(bits, BigInt(value)) === BigInt(value);
  if (base === 'char' || base === 'varchar') return [...value].length <= (size ?? Infinity);
  if (base !== 'decimal') return true;
  const [whole = '', fraction = ''] = value.replace(/^-?0?/, '').split('.');
  return whole.length <= (size ?? 10) - scale && fraction.length <= scale;
}

export function wrongValue(column: Column, value: string, fault: string): NoRetryError {
  return new NoRetryError(
    `The partition column "${column.name}" has the type ${column.type}, ` +
      `and ${JSON.stringify(value)} ${fault}.`,
  );
}

/** A number from a DAG, as text. */
export function numberText(columnName: string, value: number): string {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return String(value);
  throw new NoRetryError(
    `The value ${value} of "${columnName}" is too large to be exact as a number. Put it in quotes.`,
  );
}

/** The value as the column's type spells it: `'08'` is `8` for an int. Nothing is rounded or cut. */
export function partitionValue(column: Column, value: string | number): string {
  const text = typeof value === 'number' ? numberText(column.name, value) : value;
  const type = valueType(column);
  const spelled = type.read(text);
  if (spelled === undefined) throw wrongValue(column, text, `is not ${type.description}`);
  if (!fits(column, spelled)) throw wrongValue(column, text, 'does not fit it');
  return spelled;
}

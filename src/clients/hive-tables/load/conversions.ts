import { hiveLiteral } from '../../sql/parameters.ts';

// SQL that turns text into a column's type, and means the same on every server. A bare CAST would
// not: Hive reads "1.5" as the int 1, "2026-02-30" as March 2, and Hive 2 reads "false" as true.

export const matches = (text: string, pattern: string): string =>
  `(${text} RLIKE ${hiveLiteral(pattern)})`;

export const replaced = (text: string, pattern: string, by: string): string =>
  `regexp_replace(${text}, ${hiveLiteral(pattern)}, ${hiveLiteral(by)})`;

const whole = (pattern: string): string => `^(?:${pattern})\\z`;

const INTEGER_BITS: Record<string, bigint> = { tinyint: 8n, smallint: 16n, int: 32n, bigint: 64n };
const LARGEST: Record<string, string> = { float: '3.4028235E38', double: '1.7976931348623157E308' };

const NUMBER = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?`;
const MONTH_AND_DAY = String.raw`(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31`;
const LEAP_YEAR = String.raw`\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00`;
const DATE = String.raw`(?!0000)(?:\d{4}-(?:${MONTH_AND_DAY})|(?:${LEAP_YEAR})-02-29)`;
const TIMESTAMP = String.raw`${DATE} (?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?`;

type Rewrite = [pattern: string, by: string];

/** Spellings that start with the year, and so have one meaning. */
const TO_ISO_DATE: Rewrite[] = [
  [String.raw`^(\d{4})(\d\d)(\d\d)(?!\d)`, '$1-$2-$3'],
  [String.raw`^(\d{4})[/.](\d\d?)[/.]`, '$1-$2-'],
  [String.raw`(?<![\d.])(\d)(?!\d)`, '0$1'],
];
const TO_DATE: Rewrite[] = [...TO_ISO_DATE, [String.raw`[ T]00:00(?::00(?:\.0+)?)?\z`, '']];
const TO_TIMESTAMP: Rewrite[] = [
  ...TO_ISO_DATE,
  ['T', ' '],
  [String.raw`^(.{10})\z`, '$1 00:00'],
  [String.raw`^(.{16})\z`, '$1:00'],
];

export const isText = (type: string): boolean => /^(string|varchar|char)\b/.test(type);

export function isConvertible(type: string): boolean {
  return fromText("''", type) !== undefined;
}

/** Whether this text stands for NULL in a column that holds no text. */
export function meansNull(text: string): string {
  return `(${text} IS NULL OR ${matches(text, whole(String.raw`\s*(?:\\N|NULL|null)?\s*`))})`;
}

/** The value, or NULL where the text is none of that type. Undefined for a type with no such rule. */
export function fromText(text: string, type: string): string | undefined {
  const trimmed = `trim(${text})`;
  const cast = (value: string, to = type): string => `CAST(${value} AS ${to})`;
  const [, name = '', length] = /^(\w+)(?:\((\d+)[^)]*\))?$/.exec(type) ?? [];

  const bits = INTEGER_BITS[name];
  if (bits) {
    const exact = (value: string): string => cast(value, 'decimal(20,0)');
    const [least, most] = [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n];
    const isSmall = matches(text, whole(`-?\\d{1,${String(most).length - 1}}`));
    // Java writes a large double as 1.0E7. A spreadsheet's 1.2E+7 has lost digits.
    const isRound = `${cast(trimmed, 'decimal(38,18)')} = ${exact(trimmed)}`;
    const isScientific = `${matches(trimmed, whole(String.raw`-?\d\.\d+E\d\d?`))} AND ${isRound}`;
    const isWhole = `(${matches(trimmed, whole(String.raw`[+-]?0*\d{1,19}(?:\.0*)?`))} OR ${isScientific})`;
    const fits = `${exact(trimmed)} BETWEEN ${exact(`'${least}'`)} AND ${exact(`'${most}'`)}`;
    return `CASE WHEN ${isSmall} THEN ${cast(text)} WHEN ${isWhole} AND ${fits} THEN ${cast(exact(trimmed))} END`;
  }
  const moment = (pattern: string, rewrites: Rewrite[]): string => {
    const iso = rewrites.reduce((value, rewrite) => replaced(value, ...rewrite), trimmed);
    const cases = [text, iso].map((it) => `WHEN ${matches(it, whole(pattern))} THEN ${cast(it)}`);
    return `CASE ${cases.join(' ')} END`;
  };
  switch (name) {
    case 'string':
      return text;
    case 'varchar':
      return `CASE WHEN length(${text}) <= ${length} THEN ${text} END`;
    case 'char':
      return `CASE WHEN length(rtrim(${text})) <= ${length} THEN rtrim(${text}) END`;
    case 'float':
    case 'double': {
      const fits = `abs(${cast(trimmed, 'double')}) <= ${cast(`'${LARGEST[name]}'`, 'double')}`;
      const isSpecial = matches(trimmed, whole('NaN|[+-]?Infinity'));
      return `CASE WHEN ${matches(trimmed, whole(NUMBER))} AND ${fits} OR ${isSpecial} THEN ${cast(trimmed)} END`;
    }
    case 'decimal':
      return `CASE WHEN ${matches(trimmed, whole(NUMBER))} THEN ${cast(trimmed)} END`;
    case 'boolean': {
      const is = (words: string): string => matches(trimmed, `(?i)${whole(words)}`);
      return `CASE WHEN ${is('true|t|yes|y|1')} THEN true WHEN ${is('false|f|no|n|0')} THEN false END`;
    }
    case 'date':
      return moment(DATE, TO_DATE);
    case 'timestamp':
      return moment(TIMESTAMP, TO_TIMESTAMP);
    default:
      return undefined;
  }
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePartition } from '../../dist/src/clients/hive-tables/names.js';
import { parseDefinition } from '../../dist/src/clients/hive-tables/definition.js';
import { conditionOn, matches } from '../../dist/src/clients/hive-tables/partition-condition.js';
import {
  parsePartitionFilter,
  partitionIs,
} from '../../dist/src/clients/hive-tables/partition-filter.js';
import {
  isTextEquality,
  specsOf,
  whereOf,
} from '../../dist/src/clients/hive-tables/partition-pushdown.js';
import { hiveLiteral } from '../../dist/src/clients/sql/parameters.js';

const NULL = '__HIVE_DEFAULT_PARTITION__';
const tableOf = (types) => ({
  name: 't',
  partitionColumns: Object.entries(types).map(([name, type]) => ({ name, type })),
  defaultPartition: 'nothing',
});
const conditionOf = (types, filter) =>
  conditionOn(
    tableOf(types),
    typeof filter === 'string' ? parsePartitionFilter(filter) : partitionIs(Object.entries(filter)),
  );
const meets = (types, filter, partition) =>
  matches(tableOf(types), conditionOf(types, filter), partition);

const seeded = { seed: 7, numRuns: 300 };
const OPERATORS = {
  '=': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<>': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

const comparison = fc
  .tuple(
    fc.constantFrom('a', 'order'),
    fc.constantFrom('=', '=', '=', ...Object.keys(OPERATORS)),
    fc.nat(3),
    fc.constantFrom('', "'"),
  )
  .map(([column, operator, value, quote]) => ({
    text: `${column}${operator}${quote}${value}${quote}`,
    holds: (values) => values[column] !== null && OPERATORS[operator](values[column], value),
  }));

const { filter } = fc.letrec((tie) => {
  const joined = (part, word, method) =>
    fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => ({
      text: parts.map(({ text }) => text).join(word),
      holds: (values) => parts[method](({ holds }) => holds(values)),
    }));
  const bracketed = tie('filter').map((inner) => ({ ...inner, text: `(${inner.text})` }));
  const term = fc.oneof({ maxDepth: 2 }, comparison, bracketed);
  return { filter: joined(joined(term, ' and ', 'every'), ' OR ', 'some') };
});

const TYPES = { a: 'int', order: 'string' };
const values = fc.record({ a: fc.option(fc.nat(3)), order: fc.option(fc.nat(3)) });
const partitionOf = ({ a, order }) =>
  parsePartition(`A=${a === null ? NULL : `0${a}`}/order=${order ?? NULL}`);

test('a filter means what SQL would, with AND before OR and no NULL that compares', () => {
  const property = fc.property(filter, values, ({ text, holds }, given) => {
    expect(meets(TYPES, text, partitionOf(given))).toBe(holds(given));
  });
  fc.assert(property, seeded);
});

test('what the server is asked for leaves out no partition that matches', () => {
  const property = fc.property(filter, values, ({ text, holds }, given) => {
    fc.pre(holds(given));
    const partition = partitionOf(given);
    const condition = conditionOf(TYPES, text);
    const covers = (spec) =>
      Object.entries(spec).every(([name, value]) => partition.get(name) === value);
    expect(specsOf(condition, isTextEquality).some(covers)).toBe(true);
    expect(meets(TYPES, whereOf(condition) ?? {}, partition)).toBe(true);
  });
  fc.assert(property, seeded);
});

test('many alternatives are asked for by what they share', () => {
  const hours = Array.from({ length: 24 }, (_, hour) => `ds = 'x' AND hr = '${hour}'`);
  const specs = (parts) =>
    specsOf(conditionOf({ ds: 'string', hr: 'string' }, parts.join(' OR ')), isTextEquality);
  expect(specs(hours.slice(0, 2))).toEqual([
    { ds: 'x', hr: '0' },
    { ds: 'x', hr: '1' },
  ]);
  expect(specs(hours)).toEqual([{ ds: 'x' }]);
});

test.for([
  ['string', "a >= '2026-01-05'", NULL, false],
  ['string', "a != '2026-01-05'", NULL, false],
  ['string', "a != '2026-01-05'", 'nothing', false],
  ['string', { a: NULL }, NULL, true],
  ['int', `a = '${NULL}'`, NULL, true],
  ['int', `a != '${NULL}'`, '1', true],
  ['int', { a: '08' }, '8', true],
  ['int', { a: 8 }, '08', true],
  ['int', "a >= '18'", '8', false],
  ['int', 'a > 7.5', '8', true],
  ['int', 'a != 1', 'x', false],
  ['bigint', 'a = 9007199254740993', '9007199254740992', false],
  ['bigint', 'a > 9007199254740992', '9007199254740993', true],
  ['decimal(5,2)', 'a = 1.5', '1.50', true],
  ['decimal(5,2)', "a < '10'", '9.5', true],
  ['date', "a < '2026-01-10'", '2026-1-5', true],
  ['timestamp', "a = '2026-01-05'", '2026-01-05 00:00:00.0', true],
  ['boolean', 'a = true', 'TRUE', true],
  ['char(3)', "a = 'x'", 'x  ', true],
  ['string', "a = 'x'", 'x ', false],
  ['string', "a = '8'", '08', false],
  ['string', 'a = 8', '08', true],
  ['string', 'a != 8', 'x', false],
  ['string', 'a = 16', '0x10', false],
  ['string', 'a = 0', ' ', false],
  ['string', "a < '😀'", 'Ａ', true],
  ['string', String.raw`a = '\u4e2d\101\_'`, '中A\\_', true],
])('on %s, %j for %j is %s', ([type, filter, stored, expected]) => {
  expect(meets({ a: type }, filter, new Map([['a', stored]]))).toBe(expected);
});

test.for([
  ['int', "a = 'x'", /"a" has the type int, and "x" is not a number/],
  ['date', 'a = 20260105', /is not a date/],
  ['bigint', { a: 2 ** 60 }, /Put it in quotes/],
  ['int', 'b = 1', /t has no partition column "b"/],
])('on %s, %j is refused', ([type, filter, message]) => {
  expect(() => conditionOf({ a: type }, filter)).toThrow(message);
});

test('any text, once quoted, matches itself and nothing longer', () => {
  const property = fc.property(fc.string({ unit: 'binary-ascii' }), (value) => {
    const is = (stored) =>
      meets({ a: 'string' }, `a = ${hiveLiteral(value)}`, new Map([['a', stored]]));
    expect([is(value), is(`${value}x`)]).toEqual([true, false]);
  });
  fc.assert(property, seeded);
});

test("a comment does not hide or invent a column of Hive's SHOW CREATE TABLE", () => {
  const definition = [
    'CREATE TABLE `t`(',
    "  `x` int COMMENT 'was\nPARTITIONED BY ( \n  `old` int)\n')",
    'PARTITIONED BY ( ',
    "  `ds` date COMMENT 'it\\'s\na day', ",
    '  `price` decimal(5,2))',
    'ROW FORMAT SERDE ',
  ];
  expect(parseDefinition('t', definition.join('\n')).partitionColumns).toEqual([
    { name: 'ds', type: 'date' },
    { name: 'price', type: 'decimal(5,2)' },
  ]);
});

test.for([
  ['a LIKE "x"', /expected =, !=/],
  ["a = 'x", /value in quotes/],
  ['(a = 1', /expected "\)" at its end/],
  ['a = 1, b = 2', /expected a number/],
  ['a = 1 b = 2', /expected AND or OR at "b = 2"/],
  [`${'('.repeat(10_000)}a = 1`, /at most 50 levels/],
])('a filter that cannot be read is refused, with the place (%#)', ([text, message]) => {
  expect(() => parsePartitionFilter(text)).toThrow(message);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDescription } from '../../../dist/src/clients/hive-tables/describe.js';
import { namesIn } from '../../../dist/src/clients/hive-tables/load/delimited.js';
import { lazyFormatOf, textFormatOf } from '../../../dist/src/clients/hive-tables/load/storage.js';

const SERDE = 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe';
const INPUT = 'org.apache.hadoop.mapred.TextInputFormat';
const padded = (text) => text.padEnd(20);
const javaEscaped = (text) =>
  JSON.stringify(text)
    .slice(1, -1)
    .replaceAll(/[^ -~]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`);

const fromHive = (delimiter, nothing) => [
  ['# col_name', 'data_type', 'comment'],
  ['ID', 'int', 'Location:'],
  ['', null, null],
  ['# Partition Information', null, null],
  ['# col_name', 'data_type', 'comment'],
  ['ds', 'string', ''],
  ['# Detailed Table Information', null, null],
  [padded('Database:'), padded('dw'), null],
  ['# Storage Information', null, null],
  [padded('SerDe Library:'), SERDE, null],
  [padded('InputFormat:'), INPUT, null],
  [padded('Num Buckets:'), padded('-1'), null],
  ['Storage Desc Params:', null, null],
  ['', padded('field.delim'), padded(javaEscaped(delimiter))],
  ['', 'serialization.null.format', padded(javaEscaped(nothing))],
];

const fromSpark = (delimiter, nothing) => [
  ['ID', 'int', null],
  ['ds', 'string', null],
  ['# Partition Information', '', ''],
  ['# col_name', 'data_type', 'comment'],
  ['ds', 'string', null],
  ['# Detailed Table Information', '', ''],
  ['Database', 'dw', ''],
  ['Serde Library', SERDE, ''],
  ['InputFormat', INPUT, ''],
  ['Storage Properties', `[field.delim=${delimiter}, serialization.null.format=${nothing}]`, ''],
];

test("a table's columns and delimiter are read alike from Hive's description and Spark's", () => {
  const delimiters = fc.constantFrom(...',;|\t \x01\x1f\\"=]¦');
  const nothings = fc.constantFrom('', '\\N', 'NULL', '空', '"');
  fc.assert(
    fc.property(
      fc.constantFrom(fromHive, fromSpark),
      delimiters,
      nothings,
      (rows, delimiter, nullValue) => {
        const table = parseDescription('t', rows(delimiter, nullValue));
        expect(table).toMatchObject({
          columns: [{ name: 'id', type: 'int' }],
          partitionColumns: [{ name: 'ds', type: 'string' }],
          isBucketed: false,
        });
        expect(lazyFormatOf(table)).toMatchObject({ delimiter, nullValue });
        // Hive splits at one byte, which beyond ASCII is no character of a line.
        expect(textFormatOf(table)).toEqual(delimiter === '¦' ? undefined : lazyFormatOf(table));
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('a header gives its names, however they are quoted, spaced and cased', () => {
  const fields = fc.record({
    name: fc.stringMatching(/^([a-z_中][a-z0-9_]{0,5})?$/),
    isQuoted: fc.boolean(),
    gap: fc.constantFrom('', ' '),
  });
  fc.assert(
    fc.property(
      fc.array(fields, { minLength: 1 }),
      fc.constantFrom(',', '\t', '|', '~|~'),
      (all, delimiter) => {
        const names = all.map(({ name, isQuoted }) => (isQuoted ? `${name}${delimiter}x` : name));
        const written = all.map(
          ({ isQuoted, gap }, at) => gap + (isQuoted ? `"${names[at]}"` : names[at]).toUpperCase(),
        );
        expect(namesIn(written.join(delimiter), { delimiter, quote: '"' })).toEqual(
          names.map((name) => name.trim()),
        );
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

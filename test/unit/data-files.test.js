import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readFooter } from '../../dist/src/clients/data-files/index.js';

const fixture = (name) => readFileSync(new URL(`../fixtures/data-files/${name}`, import.meta.url));
const formatOf = (name) => name.split('.').at(-1);
const footerOf = (name, bytes = fixture(name), reads = []) =>
  readFooter(formatOf(name), bytes.length, async (offset, length) => {
    reads.push(length);
    return bytes.subarray(offset, offset + length);
  });
const columns = (types) => Object.entries(types).map(([name, type]) => ({ name, type }));

const EVERY_TYPE = columns({
  ...{ t: 'tinyint', s: 'smallint', id: 'int', b: 'bigint', f: 'float', d: 'double' },
  ...{ ok: 'boolean', str: 'string', ch: 'string', vc: 'string', bin: 'binary', dt: 'date' },
  ...{ ts: 'timestamp', small: 'decimal(9,2)', big: 'decimal(30,0)', list: 'array<int>' },
  m: 'map<string,array<int>>',
  items: 'array<struct<a:int,b:string>>',
  singles: 'array<struct<a:int>>',
});
const FULL_FILES = [
  ...['spark', 'spark-legacy', 'hive-2.3', 'hive-3.1'].map((name) => `${name}.parquet`),
  ...['none', 'zlib', 'snappy', 'zstd', 'lz4'].map((codec) => `spark-${codec}.orc`),
  ...['hive-2.3.orc', 'hive-3.1.orc'],
];

test.for(FULL_FILES)('%s has three rows of every type', async (name) => {
  expect(await footerOf(name)).toEqual({ rows: 3, columns: EVERY_TYPE });
});

test.for([
  ['spark-empty.parquet', 0, { Id: 'int', Name: 'string' }],
  ['spark-empty.orc', 0, { Id: 'int', Name: 'string' }],
  ['hive-3.1-directory.orc', 1, { _col0: 'int', _col1: 'string' }],
  ['pyarrow.orc', 3, { Größe: 'bigint' }],
  ['pyarrow-long-lz4.orc', 3, { ['c'.repeat(70_000)]: 'bigint', last: 'bigint' }],
  [
    'pyarrow.parquet',
    3,
    {
      ...{ u8: 'smallint', u16: 'int', u32: 'bigint', u64: 'decimal(20,0)', nothing: 'void' },
      ...{ micros: 'timestamp', nanos: 'timestamp_nanos', clock: 'time', fixed: 'binary' },
    },
  ],
])('%s has %i rows, and its own names and types', async ([name, rows, types]) => {
  expect(await footerOf(name)).toEqual({ rows, columns: columns(types) });
});

/** A Parquet file whose footer has unused bytes at its end. */
function padded(padding) {
  const bytes = fixture('spark.parquet');
  const trailer = Buffer.from(bytes.subarray(-8));
  trailer.writeUInt32LE(trailer.readUInt32LE() + padding);
  return Buffer.concat([Buffer.alloc(1e6), bytes.subarray(0, -8), Buffer.alloc(padding), trailer]);
}

test('only the end is read: once, twice for a long footer, and not past the limit', async () => {
  for (const [padding, count] of [
    [0, 1],
    [100_000, 2],
  ]) {
    const reads = [];
    expect((await footerOf('parquet', padded(padding), reads)).columns).toEqual(EVERY_TYPE);
    expect(reads).toHaveLength(count);
    expect(reads.reduce((sum, length) => sum + length)).toBeLessThan(110_000);
  }
  await expect(footerOf('parquet', padded(2 ** 24))).rejects.toThrow('footer is over 16 MiB');
});

test.for([
  ['parquet', fixture('hive-3.1.orc'), 'does not end as Parquet files do'],
  ['orc', fixture('spark.parquet'), 'does not end as ORC files do'],
  ['orc', Buffer.from('1,CAI\n'), 'does not end as ORC files do'],
  ['parquet', Buffer.from('PAR1'), 'does not end as Parquet files do'],
  ['orc', Buffer.alloc(0), 'It has no bytes'],
  ['orc', fixture('spark-lzo.orc'), 'compressed with LZO'],
])('a file that cannot be read as %s is refused (%#)', async ([format, bytes, message]) => {
  await expect(footerOf(format, bytes)).rejects.toThrow(message);
});

test('a failed or short read is not taken for a damaged file', async () => {
  const failing = () => Promise.reject(new Error('connection reset'));
  await expect(readFooter('orc', 100, failing)).rejects.toThrow('connection reset');
  await expect(readFooter('orc', 100, async () => Buffer.alloc(9))).rejects.toThrow('size changed');
});

test('a file cut anywhere is refused, and a damaged one gives no error but ours', async () => {
  const byte = fc.nat(255);
  const property = fc.asyncProperty(
    fc.constantFrom(...FULL_FILES),
    fc.integer({ min: 1, max: 1500 }),
    byte,
    async (name, fromEnd, value) => {
      const bytes = fixture(name);
      await expect(footerOf(name, bytes.subarray(0, -fromEnd))).rejects.toThrow(/^Its? .*\.$/);
      bytes[bytes.length - fromEnd] = value;
      await footerOf(name, bytes).catch((error) => expect(error.message).toMatch(/^Its? .*\.$/));
    },
  );
  await fc.assert(property, { seed: 14, numRuns: 500 });
});

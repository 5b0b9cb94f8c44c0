import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromText } from '../../dist/src/clients/hive-tables/load/conversions.js';
import { COMMAS, warehouse } from './warehouse.js';

const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 5, numRuns });
const between = (min, max) => fc.noBias(fc.integer({ min, max }));
const two = (number) => String(number).padStart(2, '0');

const integers = fc
  .tuple(
    fc.constantFrom(7n, 15n, 31n, 63n),
    between(-2, 1),
    fc.boolean(),
    fc.constantFrom('', '', '.0', '.5', 'x'),
  )
  .map(([bits, step, isNegative, end]) => ({
    value: (2n ** bits + BigInt(step)) * (isNegative ? -1n : 1n),
    end,
  }));

const days = fc.record({
  year: fc.constantFrom(1900, 2000, 2024, 2026, 2100),
  month: fc.constantFrom(0, 1, 2, 2, 2, 4, 12, 13),
  day: fc.constantFrom(0, 1, 9, 28, 29, 30, 31, 32),
  mark: fc.constantFrom('-', '/', '.', ''),
});

/** Each text, with what it must become in some types. */
function cases() {
  const whole = sample(integers, 150).map(({ value, end }) => {
    const as = (bits) =>
      /^(\.0)?$/.test(end) && BigInt.asIntN(bits, value) === value ? String(value) : null;
    return [`${value}${end}`, { tinyint: as(8), smallint: as(16), int: as(32), bigint: as(64) }];
  });
  const dates = sample(days, 300).map(({ year, month, day, mark }) => {
    const iso = `${year}-${two(month)}-${two(day)}`;
    const isReal = new Date(Date.UTC(year, month - 1, day)).toISOString().startsWith(iso);
    const text = mark ? [year, month, day].join(mark) : iso.replaceAll('-', '');
    return [text, { date: isReal ? iso : null, timestamp: isReal ? `${iso} 00:00:00` : null }];
  });
  return [
    ...whole,
    ...dates,
    ['01/02/2026', { date: null, int: null, double: null }],
    ['2026-01-05T8:05', { timestamp: '2026-01-05 08:05:00', date: null }],
    ['2026-01-05 08:05:09.5', { timestamp: '2026-01-05 08:05:09.5' }],
    ['2026-01-05 24:00:00', { timestamp: null }],
    ['2026-01-05T08:00:00Z', { timestamp: null }],
    ['false', { boolean: 'false', int: null }],
    ['maybe', { boolean: null, 'varchar(4)': null }],
    ['1e39', { float: null, double: '1.0E39', 'decimal(4,2)': null }],
    ['12.345', { 'decimal(4,2)': '12.35', int: null }],
    ['1.0E7', { int: '10000000', smallint: null }],
    ['1.00000005E7', { int: null }],
    ['1.23457E+11', { bigint: null }],
    ['1d', { double: null }],
  ];
}

/** Seeded texts and rows through the load's SQL, on whichever server `server()` gives. */
export function describeLoadValues(server) {
  test('text becomes the same value, or none, on every server', async () => {
    const { sql, hdfs, folder } = await warehouse(server());
    const all = cases();
    const types = [...new Set(all.flatMap(([, expected]) => Object.keys(expected)))];
    await hdfs.put(`${folder}/texts/a`, all.map(([text], at) => `${at},${text}`).join('\n'));
    const values = types.map((type) => `upper(CAST(${fromText('text', type)} AS string))`);
    const rows = await sql(
      ...(server().version ? [] : ['SET spark.sql.ansi.enabled=false']),
      `CREATE EXTERNAL TABLE texts (n INT, text STRING) ${COMMAS} LOCATION '${folder}/texts'`,
      `SELECT ${values} FROM texts`,
    );
    const wrong = all.flatMap(([text, expected], at) =>
      Object.entries(expected)
        .map(([type, value]) => ({ text, type, value, got: rows[at][types.indexOf(type)] }))
        .filter(({ value, got }) => (value?.toUpperCase() ?? null) !== got),
    );
    expect(wrong).toEqual([]);
  });

  test('seeded rows of awkward text arrive whole from CSV', async () => {
    const { sql, run } = await warehouse(server());
    const texts = fc.option(
      fc.string({ unit: fc.constantFrom(...'a ,;"\'\\\t\x01$\u0085\u2028\uFFFD中😀') }),
    );
    const rows = sample(fc.tuple(texts, texts, texts), 500).map((row, at) => [at, ...row]);
    const field = (text) =>
      text === null ? '' : /^$|[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    const files = rows.map(([at, ...row]) => [at, ...row.map(field)].join()).join('\n');
    await sql('CREATE TABLE t (n INT, a STRING, b STRING, c STRING) STORED AS ORC');

    const sourceFormat = { delimiter: ',', header: false, quote: '"' };
    expect(await run({ load: { table: 't', sourceFormat, files } })).toEqual({ load: 500 });
    // Hive's results garble control characters.
    const stored = await sql('SELECT n, hex(a), hex(b), hex(c) FROM t');
    const textOf = (hex) => (hex === null ? null : String(Buffer.from(hex, 'hex')));
    expect(
      stored.map(([at, ...row]) => [at, ...row.map(textOf)]).sort(([a], [b]) => a - b),
    ).toEqual(rows);
  });
}

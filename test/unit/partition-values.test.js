import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NUMBER, partitionValue } from '../../dist/src/clients/hive-tables/column-values.js';

const valueOf = (type, value) => partitionValue({ name: 'p', type }, value);

test.for([
  ['int', '08', '8'],
  ['int', 8, '8'],
  ['tinyint', '-128', '-128'],
  ['smallint', '-0', '0'],
  ['bigint', '+9223372036854775807', '9223372036854775807'],
  ['decimal(5,2)', '001.50', '1.5'],
  ['decimal(2,2)', '-.25', '-0.25'],
  ['decimal(10,8)', 1e-7, '0.0000001'],
  ['date', '2024-2-29', '2024-02-29'],
  ['timestamp', '2026-01-05T10:00:00.500', '2026-01-05 10:00:00.5'],
  ['timestamp', '2026-01-05 10:00:00.0', '2026-01-05 10:00:00'],
  ['boolean', 'FALSE', 'false'],
  ['char(2)', 'ab  ', 'ab'],
  ['varchar(2)', '中😀', '中😀'],
  ['string', '08', '08'],
  ['string', 8, '8'],
])('%s spells %j as %j', ([type, value, spelled]) => {
  expect(valueOf(type, value)).toBe(spelled);
});

test.for([
  ['int', 'x', 'is not a number'],
  ['int', '', 'is not a number'],
  ['int', '0x10', 'is not a number'],
  ['int', '1.5', 'does not fit'],
  ['tinyint', 128, 'does not fit'],
  ['bigint', '9223372036854775808', 'does not fit'],
  ['bigint', 2 ** 53, 'Put it in quotes'],
  ['decimal(5,2)', '1.005', 'does not fit'],
  ['decimal(5,2)', '1000', 'does not fit'],
  ['date', '2026-02-29', 'is not a date'],
  ['date', '2026-13-01', 'is not a date'],
  ['date', 20260105, 'is not a date'],
  ['date', '2026-01-05 10:00:00', 'is not a date'],
  ['timestamp', '2026-01-05 24:00:00', 'is not a time'],
  ['boolean', 'no', 'is not true or false'],
  ['varchar(2)', 'abc', 'does not fit'],
])('%s refuses %j, and names the column', ([type, value, fault]) => {
  expect(() => valueOf(type, value)).toThrow(new RegExp(`"p".*${fault}`));
});

test('numbers keep their value and their order, however they are written', () => {
  const double = fc.double({ noNaN: true, noDefaultInfinity: true });
  const property = fc.property(double, double, fc.bigInt(), (a, b, big) => {
    const [x, y] = [NUMBER.read(String(a)), NUMBER.read(b.toExponential())];
    expect(Number(x)).toBe(a + 0);
    expect(NUMBER.compare(x, y)).toBe(Math.sign(a - b) + 0);
    expect(NUMBER.compare(NUMBER.read(`${big}.0`), String(big + 1n))).toBe(-1);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

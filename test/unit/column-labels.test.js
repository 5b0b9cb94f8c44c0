import fc from 'fast-check';
import { expect, test } from 'vitest';
import { columnLabels } from '../../dist/src/clients/sql/column-labels.js';

test.for([
  ['SELECT count(*), count(id) FROM t', ['count', 'count'], ['count(*)', 'count(id)']],
  ['SELECT count(*) n, 1 AS "A b", x FROM t', ['n', 'A b', 't.x'], ['n', 'A b', 'x']],
  ['SET a=b; SELECT 1; SELECT DISTINCT a > 0 FROM t;\n', ['_c0'], ['a > 0']],
  ['FROM (SELECT a, b FROM t) u SELECT max(a)', ['_c0'], ['max(a)']],
  ['SELECT a IS DISTINCT FROM b FROM t', ['?column?'], ['a IS DISTINCT FROM b']],
  ['SELECT 1 > 2 UNION ALL SELECT 3', ['_u1._c0'], ['1 > 2']],
  ['SELECT * FROM (SELECT id, count(*) FROM t) u', ['u.id', 'u._c1'], ['id', 'column 2']],
  ['SELECT u.* FROM u', ['u.id'], ['id']],
  ['SELECT 1, 2; SHOW TABLES', ['database', 'name'], ['database', 'name']],
])('%j, whose columns the server calls %j', ([sql, names, labels]) => {
  expect(columnLabels(sql, names)).toEqual(labels);
});

test('an unnamed column is called by its expression, whatever it holds or lies between', () => {
  const expression = fc.constantFrom(
    ...['count(*)', 'coalesce(a, b) > 0', "a = ', FROM;'", '(SELECT 1, 2 FROM u)', 't.from + 1'],
    ...['ARRAY[1, 2] = a', 'extract(day FROM d)', '`a,b` < 1', "'it''s  \\\\'"],
  );
  const gap = fc.constantFrom(' ', '\n  ', " -- a, b's\n", ' /* FROM, ( */ ');
  const property = fc.property(fc.array(expression, { minLength: 1 }), gap, (items, space) => {
    const sql = `WITH w AS (SELECT 1, 2) SELECT${space}${items.join(`${space},${space}`)} FROM w, t`;
    const names = items.map((_, at) => `_c${at}`);
    expect(columnLabels(sql, names)).toEqual(items);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

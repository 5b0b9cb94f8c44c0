import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitStatements } from '../../../src/clients/hive/index.ts';

const texts = (script) => splitStatements(script).map(({ text }) => text);

test.each([
  ['a semicolon in single quotes', `select ';'`],
  ['a semicolon in double quotes', `select ";"`],
  ['a semicolon and a quote in backticks', "select `a;'b`"],
  ['a backslash that ends a name in backticks', 'select `a\\`'],
  ['an escaped quote', String.raw`select 'it\'s;'`],
  ['an escaped backslash', String.raw`select 'a\\'`],
  ['a doubled quote', `select 'it''s;'`],
  ['a raw string', String.raw`select r'a;\'`],
  ['comment marks in quotes', `select '--', '/*'`],
  ['a line comment that holds ; and a quote', `select -- it's; fine\n 1`],
  ['a block comment that holds ; and a quote', `select /* it's; fine */ 1`],
  ['nested comments', `select /* a /* b; */ c; */ 1`],
  ['a glob in a comment', `select /* reads /in/*.txt; */ 1`],
  ['a hint', `select /*+ MAPJOIN(b) */ 1`],
  ['a hint at the end', `select 1 /*+ x */`],
  ['a glob in a dfs command', `dfs -rm /tmp/out/*`],
  ['two dashes in a setting', `SET separator=--`],
])('keeps a statement whole around %s', (_, statement) => {
  expect(texts(`${statement};${statement}`)).toEqual([statement, statement]);
});

test('drops empty statements and the comments between statements', () => {
  expect(texts(`-- it's; first\n;; set a=1 -- why\n; /* x */ ;\n-- the end`)).toEqual(['set a=1']);
});

test('counts lines to the first word, past a byte order mark and CRLF', () => {
  expect(splitStatements('\uFEFF-- a\r\nselect\r\n1;\r\n\r\n/* b\r\n */ select 2')).toEqual([
    { text: 'select\n1', line: 2 },
    { text: 'select 2', line: 6 },
  ]);
});

test.each([
  [`select 1;\nselect 'a;\nselect 2`, `The ' quote that opens on line 2 is never closed.`],
  ['select 1;\n\n/* select 2;', 'The comment that opens on line 3 is never closed.'],
])('refuses a script whose end would be swallowed: %j', (script, message) => {
  expect(() => splitStatements(script)).toThrow(message);
});

test('gives back any statements that were joined into a script, with their lines', () => {
  const noise = fc.string({ unit: fc.constantFrom(...`;'"\`\\-/*\n a中`) });
  const quoted = (quote) => noise.map((text) => quote + text.replaceAll(/['"\\]/g, '\\$&') + quote);
  const code = fc.oneof(
    fc.constantFrom('select', 'a - b', '2 * 3 / 4', '/*+ HINT(t) */'),
    quoted(`'`),
    quoted(`"`),
    noise.map((text) => `\`${text.replaceAll('`', '``')}\``),
  );
  const gap = fc.oneof(
    fc.constantFrom(' ', '\n'),
    noise.map((text) => ` --${text.replaceAll('\n', '')}\n`),
    noise.map((text) => ` /* ${text.replaceAll('*', '')} */ `),
  );
  const statement = fc
    .tuple(code, fc.array(fc.tuple(gap, code)))
    .map((all) => all.flat(2).join(''));

  fc.assert(
    fc.property(fc.array(fc.tuple(gap, statement, gap)), fc.boolean(), (parts, finalSemicolon) => {
      let script = '';
      const expected = parts.map(([before, text, after]) => {
        const line = (script + before).split('\n').length;
        script += `${before}${text}${after};`;
        return { text, line };
      });
      expect(splitStatements(finalSemicolon ? script : script.slice(0, -1))).toEqual(expected);
    }),
    { seed: 8, numRuns: 500 },
  );
});

test.each([
  "SET mapred.job.name=Bob's load",
  "SET mapred.job.name=the '90s",
  'SET mapred.job.name=daily insert into orders',
  'SET my.size=5"',
  "SET hivevar:x='a;b -- c；'",
  "SET hivevar:x=date'2026-01-05'",
  'SET hivevar:columns=a,\n  b,\n  description,\n  load_date,\n  source',
  'SET hivevar:filter=a = 1\n  AND b IN (\n  SELECT b\n  FROM t)',
  'SET hivevar:query=\n  SELECT a\n  FROM t',
  'SET hivevar:step=INSERT INTO t\n  SELECT 1',
  "SET hivevar:w=day = '2026-01-05' AND\n  source = 'web' AND\n  !deleted",
  'SET hivevar:cols=\n  source AS src,\n  b,\n  exit',
  'SET hivevar:q=select a from t order by a\n desc',
  'SET hivevar:q=select a\nfrom t\nunion all\nselect b\nfrom u order by a\n desc limit 5',
  "SET hivevar:stmt=ALTER TABLE t\n DROP PARTITION (ds='1')",
  "SET hivevar:stmt=ALTER TABLE t\n SET LOCATION '/a'",
  'SET hivevar:stmt=\nINSERT OVERWRITE TABLE t\nSELECT 1',
  'SET hivevar:stmt=WITH x AS (SELECT 1)\nINSERT INTO t\nSELECT * FROM x',
  'SET hivevar:stmt=FROM s\nINSERT INTO a SELECT 1\nINSERT INTO b\nSELECT 2',
  'SET hivevar:stmt=CREATE TABLE t AS\nWITH x AS (SELECT 1)\nSELECT * FROM x',
  'SET hivevar:stmt=UPDATE t\nSET a=1',
  'SET hivevar:title=please select one',
  'SET hivevar:escape=\\\\',
  'SET io.compression.codecs=a.B,\n  c.D',
  'SET hive.x=\n  true',
  'SET VAR x = (\nSELECT 1)',
  "SET TIME ZONE 'UTC'",
  'SET ROLE admin',
  'SET hivevar:x',
  'SET -v',
  'SET',
  'ADD JAR\n  /a/*.jar',
  "dfs -ls /in/Bob's",
  'DELETE FROM t\nWHERE a IN (\nSELECT 1)',
  "SELECT '；' -- ；\nFROM t WHERE\n!a",
])('lets %j through, whole', (statement) => {
  expect(texts(`${statement};\n${statement};\nSELECT 'z'`)).toEqual([
    statement,
    statement,
    "SELECT 'z'",
  ]);
});

test.each([
  'SET hive.x=true',
  'SET hive.x=',
  'set x=1',
  'SET hivevar:x=1',
  'SET hivevar:x=',
  "SET hivevar:x='1'",
  'SET hive.x=true -- why;',
  'SET hive.x=true /* why; */',
  'SET hive.x=true；',
  "SET mapred.job.name=Bob's",
  'SET hive.x',
  'SET tez.queue.name=etl,',
  'SET mapred.job.name=etl,',
  'SET hivevar:day=5,',
  'SET hivevar:q=select max(d) from t',
  'SET hivevar:q=INSERT INTO t SELECT 1',
  'SET ROLE admin',
  'ADD JAR /a.jar',
  'dfs -rm -r /a',
  'USE db',
  'RESET',
  'source a.hql',
  'quit',
])('refuses %j without its semicolon, by its line', (command) => {
  for (const next of ['INSERT INTO t SELECT 1', 'drop table t', 'SET y=2', 'USE db']) {
    expect(() => texts(`SELECT 1;\n${command}\n\n  ${next};`), next).toThrow(/ine 2 /);
  }
});

test.each([
  ['SET hive.x=true SELECT 1', 'runs on into'],
  ['SET x=1 INSERT INTO t SELECT 1', 'runs on into'],
  ['SET x=1\nSELECT 1', 'runs on into what looks like another statement, on line 2'],
  ['SET x=1\n${next}', 'runs on into'],
  ['SET hive.x=1\nNEWVERB t', 'runs on into'],
  ['SET tez.queue.name=etl INSERT INTO t SELECT 1', 'runs on into'],
  ['SET mapred.job.name=etl INSERT INTO t SELECT 1', 'runs on into'],
  ['SET x=\\;;', 'ends with a backslash'],
  ['SET x=5-- the day\n;', 'may or may not start a comment'],
  ['SET hive.x＝true', 'has no "="'],
  ['SET hive.x true', 'has no "="'],
  ['SET hivevar：x=1', 'no valid name'],
  ['SET env:X=1', "server's environment"],
  ['SELECT\n1；\nSELECT 2', 'Line 2 has "；"'],
  ["SET x=Bob's '; DROP TABLE t; --'", 'may or may not quote the semicolon'],
  ["!echo don't", "Line 1 is a command of Hive's own clients (!echo)"],
  ['# why\nSET x=1', 'starts with #'],
  ['exit 1', 'takes nothing'],
])('refuses %j', (script, message) => {
  expect(() => texts(script)).toThrow(message);
});

test('nothing after a quit counts', () => {
  expect(texts("SELECT 1; EXIT; !rm; SELECT '")).toEqual(['SELECT 1']);
});

test.each(['dfs -rm -r /data/sales--tmp', 'SET hivevar:out=/data/sales--tmp', 'ADD JAR /a--b.jar'])(
  '%j stays whole when its semicolon is on the next line',
  (command) => expect(texts(`${command}\n;`)).toEqual([command]),
);

test.each([
  'INSERT INTO t SELECT 1',
  'FROM src INSERT OVERWRITE TABLE a SELECT 1',
  'WITH x AS (SELECT 1) INSERT INTO t SELECT * FROM x',
  'WITH x AS (SELECT 1) SELECT * FROM x',
  'SELECT 1',
  'USE prod',
  'ANALYZE TABLE t COMPUTE STATISTICS',
  'TRUNCATE t',
  'CREATE OR REPLACE TEMPORARY VIEW v AS SELECT 1',
  'UPDATE t SET a = 1',
  'MSCK REPAIR TABLE t',
  'dfs -rm /a',
  'source a.hql',
])('no slip for a semicolon lets a SET swallow %j', (next) => {
  for (const set of ['hivevar:day=2026-01-05', 'tez.queue.name=etl', 'q=select max(d) from t']) {
    for (const slip of ['\n', ',\n', ':', ',', '。', '。\n']) {
      const script = `SET ${set}${slip}${next};`;
      expect(() => texts(script), script).toThrow('runs on into');
    }
  }
});

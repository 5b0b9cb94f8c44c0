import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planScript } from '../../../src/core/hiveql/plan.ts';
import { splitStatements } from '../../../src/core/hiveql/statements.ts';
import { outcomeOf, refusalIn, scripts, textOf } from '../../hive/variable-model.js';

const SERVER = { 'env:HOME': '/home/hive', 'fs.defaultFS': 'hdfs://a', 'hive.x': 'default' };
const plan = (script, given = {}) =>
  planScript(splitStatements(script), given, async (name) => SERVER[name]);
const last = async (...args) => (await plan(...args)).steps.at(-1).sql;

test.each([
  ['SET a=1; SET b=a; SET c=${hiveconf:${hiveconf:b}}; X ${c}', 'X 1'],
  ['SET hivevar:p=/a/${day}; SET hivevar:day=5; X ${p}', 'X /a/5'],
  ['SET hivevar:a=1; SET hivevar:b=${a}; SET hivevar:a=2; X ${b}', 'X 1'],
  ['SET hivevar:a=1; SET a=2; X ${a} ${hiveconf:a}', 'X 1 2'],
  ['SET system:s=5; X ${system:s} ${env:HOME} ${fs.defaultFS}', 'X 5 /home/hive hdfs://a'],
  ['SET hive.x=1; RESET; X ${hive.x}', 'X default'],
  ['SET hivevar:a=1 -- why\n; SET b=2--tmp\n; X ${a}${b}', 'X 12--tmp'],
  ['SET hivevar:n=day; SET ${n}=5; X ${day}', 'X 5'],
  ['SET hivevar:c=`order`; X ${c}', 'X `order`'],
  ['SET hivevar:s=SET a=1; ${s}; X ${a}', 'X 1'],
  ['X /* ${none} */ 1 /*+ ${fs.defaultFS} */', 'X /* $ {none} */ 1 /*+ hdfs://a */'],
  [String.raw`X '$\{a}', '[${'$'}{}]'`, String.raw`X '$\{a}', '[${'$'}{}]'`],
  ['USE\u3000db /* why */', 'USE db'],
])('%j ends with %j', async (script, sql) => {
  expect(await last(script)).toBe(sql);
});

test.each([
  ["X 1;\nX 1,\n'${day}'", /^Line 3 uses \$\{day\}, which is not defined/],
  ['X ${a};\nSET a=1', /^Line 1 uses \$\{a\}/],
  ['SET a=1; RESET a; X ${a}', /not defined/],
  ['SET hive.y=${a}; X', /not defined/],
  ["X '${day'", /not a variable's name/],
  ['X ${env:PATH}', /server's environment, not the worker's/],
  ['SET hivevar:a=${a}${a}; X ${a}', /grow without end/],
  ['SET hive.variable.substitute.depth=1; SET a=${b}; SET b=1; X ${a}', /more than 1 deep/],
  ["SET a=Bob's;\nX '${a}'", /^Line 2 has a stray quote/],
  ['source ${fs.defaultFS}.hql', /^Line 1 cannot source/],
])('%j is refused', async (script, message) => {
  await expect(plan(script)).rejects.toThrow(message);
});

test('a server may refuse only a setting that is a mere variable', async () => {
  const { steps } = await plan(
    'SET day=1; SET etl.day=1; SET etl.mode=1; SET HIVECONF:hive.x=1; X ${etl.day}${hive.x}',
  );
  const settings = steps.flatMap((step) => step.settings);
  expect(settings.map(({ name, isOptional }) => [name, isOptional])).toEqual([
    ['day', true],
    ['etl.day', true],
    ['etl.mode', false],
    ['hive.x', false],
  ]);
});

test('any script gives what the model says', () =>
  fc.assert(
    fc.asyncProperty(scripts, async (script) => {
      const expected = outcomeOf(script);
      fc.pre(expected !== undefined);
      const outcome = await last(textOf(script), script).then(
        (sql) => ({ value: sql.split("'")[1] }),
        ({ message }) => refusalIn(message),
      );
      expect(outcome).toEqual(expected);
    }),
    { seed: 14, numRuns: 2000 },
  ));

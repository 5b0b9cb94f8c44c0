import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { closedPort } from '../loopback.js';
import { dagFile, project } from '../support.js';
import { hostOf, numbers, projectOf } from './support.js';

/** Scripts, results and logins, on whichever server `server()` gives. */
export function describeScripts(server) {
  const hiveProject = (tasks, env) => projectOf('HiveOperator', tasks, { ...server().env, ...env });

  describe('a script', () => {
    test('runs each statement whole, in its schema, with its variables', async () => {
      const schema = `hive_test_${randomUUID().slice(0, 8)}`;
      const script = [
        "\uFEFF-- it's a script; with traps",
        'CREATE TABLE notes (`a;b` STRING) STORED AS TEXTFILE;',
        "SET hivevar:word=set; /* don't; stop */",
        "INSERT INTO notes VALUES (';'), ('it\\'s -- ok'), ('${word} ${given} ${hiveconf:my.conf}'),",
        "  ('${howdah.ctx.task_id} {{ ds }} 中文');",
        `SELECT /*+ MAPJOIN(notes) */ \`a;b\` FROM ${schema}.notes ORDER BY \`a;b\``,
      ].join('\r\n');
      const load = {
        hql: 'load.hql',
        schema,
        hivevars: { given: '{{ ds }}' },
        hiveconfs: { 'my.conf': 7 },
      };
      const body = `chain(
      new HiveOperator({ dag, taskId: 'create', hql: 'CREATE DATABASE ${schema}' }),
      new HiveOperator({ dag, taskId: 'load', ...${JSON.stringify(load)} }),
    );`;
      const files = { 'dags/d.js': dagFile('d', body), 'dags/load.hql': script };
      const run = await project(files, server().env).run('d', ['--date', '2026-01-05']);

      expect(run.state, run.stderr).toBe('success');
      expect(run.task('load').result).toEqual({
        columns: ['a;b'],
        rows: [[';'], ["it's -- ok"], ['load 2026-01-05 中文'], ['set 2026-01-05 7']],
        truncated: false,
      });
    });

    test("gets quoted text from a run's conf, through a variable, as the same text", async () => {
      const text = "it's; \\' -- ${system:user.name} $1\n中";
      const hivevars = { text: '{{ dag_run.conf.text | sql_string }}' };
      const work = hiveProject({ echo: { hql: 'SELECT ${text} AS text', hivevars } });
      const run = await work.run('d', ['--conf', JSON.stringify({ text })]);
      expect(run.task('echo').result?.rows, run.stderr).toEqual([[text]]);
    });

    test('gives exact values, NULLs and every column, whatever its name', async () => {
      const hql = `SELECT 9223372036854775807L AS n, -9007199254740993L AS n,
      1234567890123456789.0123456789012345678BD AS d, -1Y AS t, 1.5D AS f, CAST('NaN' AS DOUBLE) AS nan,
      true AS b, unhex('00FF') AS bytes, map('k', array(1, 2)) AS m, DATE'2026-01-05' AS dt, '' AS s,
      NULL AS nothing`;
      const nulls = `SELECT IF(id % 9 = 0, NULL, id) FROM ${numbers(11)}`;
      const run = await hiveProject({ types: { hql }, nulls: { hql: nulls } }).run('d');

      const renamesTwins = Number(server().version) >= 4;
      const { columns, rows } = run.task('types').result;
      expect(columns.map((name, at) => [name, rows[0][at]])).toEqual([
        ['n', '9223372036854775807'],
        [renamesTwins ? 'n_1' : 'n', '-9007199254740993'],
        ['d', '1234567890123456789.0123456789012345678'],
        ['t', -1],
        ['f', 1.5],
        ['nan', 'NaN'],
        ['b', true],
        ['bytes', 'AP8='],
        ['m', '{"k":[1,2]}'],
        ['dt', '2026-01-05'],
        ['s', ''],
        ['nothing', null],
      ]);
      expect(run.task('nulls').result.rows.flat()).toEqual([
        null,
        1,
        2,
        3,
        4,
        5,
        6,
        7,
        8,
        null,
        10,
      ]);
    });

    test('with more rows or bytes than a result holds succeeds, and says that it was cut', async () => {
      const run = await hiveProject({
        full: { hql: `SELECT id FROM ${numbers(10_000)}` },
        long: { hql: `SELECT id FROM ${numbers(10_001)}` },
        wide: { hql: `SELECT repeat('中', 10000) AS s FROM ${numbers(100)}` },
        huge: { hql: `SELECT repeat('x', id + 9000000) AS s FROM ${numbers(1)}` },
      }).run('d');

      const sizes = run.tasks.map(({ taskId, result }) => [
        taskId,
        [result?.rows.length, result?.truncated],
      ]);
      expect(Object.fromEntries(sizes)).toEqual({
        full: [10_000, false],
        long: [10_000, true],
        wide: [33, true],
        huge: [0, true],
      });
    });

    test("with a mistake fails with the statement, its line and the server's words", async () => {
      const run = await hiveProject({
        syntax: { hql: 'SELECT 1;\n\nSELEC 2;\nSELECT 3' },
        runtime: { hql: `SELECT assert_true(id > 0) FROM ${numbers(1)}` },
        schema: { hql: 'SELECT 1', schema: 'no_such_schema' },
      }).run('d');

      expect(run.tasks.map(({ state }) => state)).toEqual(['failed', 'failed', 'failed']);
      const syntax = await run.log('syntax');
      expect(syntax).toMatch(/Statement 2 of 3 \(line 3\) failed: .* near 'SELEC'/);
      expect(syntax).not.toMatch(/SELECT 3|\sat org\.apache/);
      expect(await run.log('runtime')).toMatch(
        /\(line 1\) failed: [^]*(is not true|assertion failed)/,
      );
      expect(await run.log('schema')).toContain('Cannot use the schema "no_such_schema"');
    });

    test('with an undefined variable runs nothing, but may use one that the server defines', async () => {
      const run = await hiveProject({
        typo: { hql: "SELECT 1;\nSELECT '/data/${dya}'", hivevars: { day: 'x' } },
        known: { hql: "SELECT '${hiveconf:hive.server2.enable.doAs}'" },
      }).run('d');

      expect(run.task('typo').state).toBe('failed');
      const log = await run.log('typo');
      expect(log).toMatch(/Line 2 uses \$\{dya\}, which is not defined.*Did you mean "day"/);
      expect(log).not.toContain('Statement 1');
      expect(run.task('known').result.rows).toEqual([[String(server().doAs)]]);
    });
  });

  describe('a connection', () => {
    test('with the right password logs in, and may act for another user', async () => {
      const extraEnv = {
        HOWDAH_CONN_SECURED: `hiveserver2://secured:open-sesame@${server().secured}`,
        HOWDAH_CONN_PROXY: `${server().env.HOWDAH_CONN_HIVE_DEFAULT}?proxy_user=alice`,
      };
      const hql = 'SELECT current_user()';
      const tasks = {
        secured: { hql, hiveCliConnId: 'secured' },
        proxy: { hql, hiveCliConnId: 'proxy' },
      };
      const work = hiveProject(tasks, extraEnv);
      const run = await work.run('d');

      expect(run.task('secured').result.rows).toEqual([['secured']]);
      expect(run.task('proxy').result.rows).toEqual([['alice']]);
      const tested = await work.howdah(['connections', 'test', 'secured']);
      expect(tested).toMatchObject({ exitCode: 0, all: expect.stringContaining(server().product) });
    });

    test.each([
      ['a wrong host', async () => `127.0.0.1:${await closedPort()}`, 'connection refused'],
      [
        'a wrong password',
        () => `secured:not-the-one@${server().secured}`,
        'refused the login of "secured"',
      ],
      [
        'a port that is not Hive',
        () => new URL(server().env.HOWDAH_CONN_HDFS_DEFAULT).host,
        "not HiveServer2's binary port",
      ],
      [
        'the wrong mechanism',
        () => `${hostOf(server())}?auth_mechanism=NOSASL`,
        'auth_mechanism=PLAIN',
      ],
    ])('with %s fails its task and its test, with the cause', async (_, address, cause) => {
      const extraEnv = { HOWDAH_CONN_HIVE_DEFAULT: `hiveserver2://${await address()}` };
      const work = hiveProject({ query: { hql: 'SELECT 1' } }, extraEnv);
      const [run, tested] = await Promise.all([
        work.run('d'),
        work.howdah(['connections', 'test', 'hive_default']),
      ]);

      expect(run).toMatchObject({ state: 'failed', exitCode: 1 });
      expect(await run.log('query')).toContain(cause);
      expect(tested).toMatchObject({ exitCode: 1, all: expect.stringContaining(cause) });
      expect(run.stderr + tested.all).not.toContain('not-the-one');
    });
  });
}

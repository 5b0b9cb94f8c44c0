import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DATE, projectOf } from './support.js';
import { outcomeOf, refusalIn, scripts, textOf } from './variable-model.js';

const cellsOf = (run) =>
  Object.fromEntries(
    run.tasks.map((task) => [task.taskId, task.result?.rows[0]?.[0] ?? task.note]),
  );

/** Variables and commands, which must mean the same on whichever server `server()` gives. */
export function describeVariables(server) {
  const hiveProject = (tasks, type = 'HiveOperator') => projectOf(type, tasks, server().env);

  test('a variable gives its value however it was defined', async () => {
    const select = (reference) => `SELECT '/a/${reference}/x'`;
    const tasks = {
      prefixed: { hql: `SET hiveconf:day=5; ${select('${hiveconf:day}')}` },
      plain: { hql: `SET day=5; ${select('${day}')}` },
      upperCase: { hql: `SET HIVEVAR:day=5; ${select('${HIVEVAR:day}')}` },
      reset: { hql: `SET hivevar:day=5; RESET; ${select('${day}')}` },
      fromConfs: { hql: `RESET; ${select('${day}')}`, hiveconfs: { day: 5 } },
      fromVars: { hql: select('${hiveconf:day}'), hivevars: { day: 5 } },
      inValue: { hql: "SELECT '${path}'", hivevars: { path: '/a/${day}/x', day: 5 } },
      nested: { hql: select('${dir_${env}}'), hivevars: { env: 'prod', dir_prod: 5 } },
      stale: { hql: `SET hiveconf:day=5; ${select('${hiveconf:day}')}`, hiveconfs: { day: 4 } },
      secret: { hql: select('${password}'), hivevars: { password: 5 } },
      apostrophe: { hql: `SET who=Bob's;\nSET day=5; -- why\nSET who=Al's;\n${select('${day}')}` },
    };
    const run = await hiveProject(tasks).run('d');
    expect(cellsOf(run)).toEqual(
      Object.fromEntries(Object.keys(tasks).map((id) => [id, '/a/5/x'])),
    );
  });

  test('settings reach the server, its own names come from it, and text stays text', async () => {
    const text = "it's; -- ${system:user.name} ；\nINSERT INTO t";
    const work = hiveProject({
      setting: { hql: "SET HIVECONF:my.name=Bob's ${n};\nSET my.name", hivevars: { n: 1 } },
      afterReset: {
        hql: 'RESET; SET my.name',
        hiveconfs: { 'my.name': 'at ${n}' },
        hivevars: { n: 1 },
      },
      own: { hql: "SELECT '${system:file.separator} ${hiveconf:fs.defaultFS} ${env:PATH}'" },
      off: { hql: "SET hive.variable.substitute=false; SELECT '${system:user.name} ${none}'" },
      quoted: { hql: 'SET hivevar:t={{ dag_run.conf.text | sql_string }};\nSELECT ${t}' },
    });
    const run = await work.run('d', ['--conf', JSON.stringify({ text })]);
    const shown = (taskId) => run.task(taskId).result?.rows[0].join('=');
    expect([shown('setting'), shown('afterReset')], run.stderr).toEqual([
      "my.name=Bob's 1",
      'my.name=at 1',
    ]);
    expect(cellsOf(run)).toMatchObject({
      own: expect.stringMatching(/^\/ hdfs:\/\/\S+ .*\/bin/),
      off: '${system:user.name} ${none}',
      quoted: text,
    });
  });

  test('a script that would not run as it reads runs not at all, and names the line', async () => {
    const schema = `never_${randomUUID().slice(0, 8)}`;
    const second = {
      env: "SELECT '${env:RUN_DATE}'",
      system: "SELECT '${system:etl.stage}'",
      spaces: "SELECT '${ day }'",
      namespace: "SELECT '${hivevars:day}'",
      inValue: "SELECT '${path}'",
      fullWidth: 'SET hive.exec.dynamic.partition=true；\nINSERT INTO t SELECT 1',
      forgotten: 'SET hive.exec.dynamic.partition=true\nINSERT INTO t SELECT 1',
      shell: '!echo two',
    };
    const hivevars = { day: 5, path: '/a/${dya}' };
    const tasks = Object.entries(second).map(([taskId, hql]) => [
      taskId,
      { hql: `CREATE DATABASE ${schema};\n${hql};`, hivevars },
    ]);
    const made = { hql: `SHOW DATABASES LIKE '${schema}'` };
    const run = await hiveProject(Object.fromEntries(tasks)).run('d', [], {
      env: { RUN_DATE: '2026-01-05' },
    });
    for (const { state, note } of run.tasks) {
      expect({ state, note }).toEqual({ state: 'failed', note: expect.stringMatching(/ine 2 /) });
    }
    expect((await hiveProject({ made }).run('d')).task('made').result.rows).toEqual([]);
  });

  test('two dashes never shorten a path or a setting', async () => {
    const folder = `/tmp/dashes_${randomUUID().slice(0, 8)}`;
    const isSpark = server().product === 'Spark SQL';
    const isCutByServer = !isSpark && !server().version.startsWith('2.');
    const name = 'mapreduce.job.queuename';
    const tasks = {
      variable: { hql: "SET hivevar:out=/a--tmp\n;SELECT '${out}'" },
      given: { hql: `SET ${name}`, hiveconfs: { [name]: 'a--tmp' } },
      setting: { hql: `SET ${name}=a--tmp\n;SET ${name}` },
      dfs: {
        hql: `dfs -mkdir ${folder}--tmp\n;dfs -rmdir \${path}\n;SELECT 'removed'`,
        hivevars: { path: `${folder}--tmp` },
      },
    };
    const run = await hiveProject(tasks).run('d');
    const outcome = (id) => run.task(id).result?.rows[0].at(-1) ?? run.task(id).note;
    const refusal = /Line 1 has "--" outside quotes.*nothing was run/;
    expect(outcome('variable')).toBe('/a--tmp');
    expect(outcome('given')).toMatch(/a--tmp$/);
    expect(outcome('setting')).toMatch(isCutByServer ? refusal : /a--tmp$/);
    expect(outcome('dfs')).toMatch(isCutByServer ? refusal : isSpark ? /DFS command/ : /^removed$/);
  });

  test('source reads files as templates, names their lines, and quit ends the script', async () => {
    const work = hiveProject({
      nested: { hql: "source lib/a.hql;\nSELECT '${a} ${b}';\nquit;\nSELEC" },
      inFile: { hql: 'SELECT 1;\nsource lib/bad.hql;' },
      after: { hql: 'source lib/a.hql; SELECT 1;\nSELEC' },
    });
    work.write('dags/lib/a.hql', 'SET hivevar:a={{ ds }};\nSOURCE b.hql -- no semicolon');
    work.write('dags/lib/b.hql', '\uFEFFSET hivevar:b=中;\r\n');
    work.write('dags/lib/bad.hql', '\n\n\nSELEC 2;');
    expect(cellsOf(await work.run('d', DATE))).toEqual({
      nested: '2026-01-05 中',
      inFile: expect.stringContaining('Statement 2 of 2 (line 4 of lib/bad.hql) failed'),
      after: expect.stringContaining('Statement 4 of 4 (line 2) failed'),
    });
  });

  test('a check on Hive follows the same rules', async () => {
    const connId = 'hive_default';
    const work = hiveProject(
      {
        good: { connId, sql: "source a.sql; SELECT '${day}', %s", parameters: ['${day}'] },
        bad: { connId, sql: "SELECT '${env:NONE}'" },
      },
      'SqlCheckOperator',
    );
    work.write('dags/a.sql', 'SET hiveconf:day=5;');
    const run = await work.run('d');
    expect(run.task('good').result, run.stderr).toEqual(['5', '${day}']);
    expect(run.task('bad').note).toContain('not defined');
  });

  test("a setting that the server's whitelist bars is named with its option", async () => {
    const hql = "SELECT 'ran'";
    const run = await hiveProject({
      priority: { hql, mapredQueuePriority: 'HIGH' },
      setting: { hql, hiveconfs: { 'fs.trash.interval': 0 } },
    }).run('d');
    const barred = (name, option) =>
      server().product === 'Spark SQL'
        ? 'ran'
        : expect.stringContaining(`setting ${name}, which comes from the option "${option}"`);
    expect(cellsOf(run)).toEqual({
      priority: barred('mapreduce.job.priority', 'mapredQueuePriority'),
      setting: barred('fs.trash.interval', 'hiveconfs'),
    });
  });

  test('seeded scripts with variables give the result or the refusal of a model', async () => {
    const drawn = fc.sample(scripts.filter(outcomeOf), { seed: 14, numRuns: 60 });
    const tasks = drawn.map(({ hivevars, hiveconfs, ...script }, at) => [
      `s${at}`,
      { hql: textOf(script), hivevars, hiveconfs },
    ]);
    const run = await hiveProject(Object.fromEntries(tasks)).run('d');

    const outcomes = tasks.map(([taskId, options]) => {
      const { result, note } = run.task(taskId);
      return { options, ...(result ? { value: result.rows[0][0] } : refusalIn(note)) };
    });
    expect(outcomes).toEqual(
      drawn.map((script, at) => ({ options: tasks[at][1], ...outcomeOf(script) })),
    );
    const count = (refusal) => outcomes.filter((each) => each.refusal === refusal).length;
    const counts = { values: count(), undefined: count('undefined'), endless: count('endless') };
    console.log(`${server().product} ${server().version ?? ''}:`, counts);
    expect(Math.min(...Object.values(counts))).toBeGreaterThan(0);
  });
}

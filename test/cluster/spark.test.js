import { describe, expect, inject, test } from 'vitest';
import { dagFile, project } from '../support.js';
import { applicationsNamed } from './yarn-applications.js';

const sandbox = inject('sandbox');

const JOB = `
import os, sys, time
from pyspark import SparkContext

context = SparkContext()
print("mode", context.master, context.getConf().get("spark.submit.deployMode"))
print("args", sys.argv[1:])
if "secret" in sys.argv:
    assert context.getConf().get("spark.db.url") == os.environ["EXPECTED"], "the secret changed"
    assert context.getConf().get("spark.sql.shuffle.partitions") == "2", "the defaults were lost"
if "sum" in sys.argv:
    print("sum", context.parallelize([1, 2, 3], 1).sum())
if "fail" in sys.argv:
    context.parallelize([0], 1).map(lambda n: 1 // n).collect()
if "raise" in sys.argv:
    raise ValueError("no students today")
if "hang" in sys.argv:
    time.sleep(3600)
context.stop()
`;

function sparkDag(dagId, tasks, env) {
  const files = { [`dags/${dagId}.ts`]: dagFile(dagId, tasks), 'dags/job.py': JOB };
  return project(files, { ...sandbox.env, ...env });
}

const submit = (options) =>
  `new SparkSubmitOperator({ dag, taskId: 'job', application: 'job.py', ${options} });`;

// A job that succeeds in cluster mode, and spark-sql on YARN, are in etl.test.js.
describe('SparkSubmitOperator', () => {
  test("runs locally, with a secret intact and Spark's defaults still in force", async () => {
    const password = 'p:a=s#s\\w o"r\'d-密码';
    const run = await sparkDag(
      'local',
      submit(`
        master: 'local[1]',
        applicationArgs: ['secret', 'two words'],
        conf: { 'spark.db.url': '{{ conn.db.password }}' },
        envVars: { EXPECTED: '{{ conn.db.password }}' },
      `),
      { HOWDAH_CONN_DB: JSON.stringify({ conn_type: 'generic', password }) },
    ).run('local');
    expect(run.state, run.stderr).toBe('success');
    const log = await run.log('job');
    expect(log).toContain('mode local[1] client');
    expect(log).toContain("args ['secret', 'two words']");
  });

  test("gives an executor's Python exception as the cause", async () => {
    const tasks = submit(`master: 'local[1]', applicationArgs: ['fail']`);
    const run = await sparkDag('failing', tasks).run('failing');
    expect(run.state).toBe('failed');
    expect(run.stderr).toMatch(/spark-submit exited with 1: ZeroDivisionError/);
  });

  test('runs on YARN in client mode, in the given queue', async () => {
    const since = Date.now();
    // Work for an executor, or the driver could end before its application master has connected.
    const tasks = submit(`yarnQueue: 'etl', applicationArgs: ['sum']`);
    const run = await sparkDag('client', tasks).run('client');
    expect(run.state, run.stderr).toBe('success');
    expect(await run.log('job')).toMatch(/mode yarn client.*sum 6/s);
    expect(await applicationsNamed('client.job', since)).toMatchObject([
      { id: run.task('job').result.applicationId, queue: 'root.etl', finalStatus: 'SUCCEEDED' },
    ]);
  });

  test("fails with the driver's exception in cluster mode, though the client did not wait", async () => {
    const tasks = submit(`
      deployMode: 'cluster',
      applicationArgs: ['raise'],
      conf: { 'spark.yarn.submit.waitAppCompletion': false },
    `);
    const run = await sparkDag('detached', tasks).run('detached');
    expect(run.state).toBe('failed');
    expect(run.stderr).toContain('ended as FAILED: ValueError: no students today');
  });

  test('kills its YARN application before Ctrl-C returns', async () => {
    const since = Date.now();
    const tasks = submit(`deployMode: 'cluster', applicationArgs: ['hang']`);
    const running = sparkDag('stopped', tasks).howdah(['run', 'stopped']);
    await expect.poll(() => applicationsNamed('stopped.job', since)).toHaveLength(1);
    running.kill('SIGINT');
    expect((await running).exitCode).not.toBe(0);
    expect(await applicationsNamed('stopped.job', since)).toMatchObject([{ state: 'KILLED' }]);
  });
});

describe('SparkSqlOperator', () => {
  const sql = (taskId, script, options = '') =>
    `new SparkSqlOperator({ dag, taskId: '${taskId}', sql: ${JSON.stringify(script)}, ${options} });`;

  test('runs each statement whole, and names the one that fails, with the cause', async () => {
    const script =
      "SELECT concat(';', 'x'); -- it's fine;\n\nSELECT * FROM no_such_table;\nSELECT 3";
    const run = await sparkDag('bad', sql('job', script, `master: 'local[1]'`)).run('bad');
    expect(run.state).toBe('failed');
    expect(run.stderr).toMatch(/Statement 2 of 3 \(line 3\) failed: .*TABLE_OR_VIEW_NOT_FOUND/);
    expect(await run.log('job')).toContain(';x');
  });

  test('goes through the Thrift server that its connection names, with no Spark here', async () => {
    const run = await sparkDag(
      'thrift',
      sql('good', 'SELECT 1; SELECT ${spark.n} AS n, NULL AS nothing', `conf: { 'spark.n': 7 }`) +
        sql('bad', 'SELECT * FROM no_such_table'),
      { HOWDAH_CONN_SPARK_DEFAULT: 'spark://yarn?thrift_conn_id=hive_default&spark-home=/nowhere' },
    ).run('thrift');
    expect(run.task('good').result, run.stderr).toEqual({
      columns: ['n', 'nothing'],
      rows: [[7, null]],
      truncated: false,
    });
    expect(run.task('bad').state).toBe('failed');
    expect(await run.log('bad')).toContain('TABLE_OR_VIEW_NOT_FOUND');
  });
});

test('connections test reaches Spark and YARN, and says what is wrong when it cannot', async () => {
  const { howdah } = project(
    {},
    {
      ...sandbox.env,
      HOWDAH_CONN_NO_SPARK: 'spark://yarn?spark-home=/nowhere',
      HOWDAH_CONN_NOT_YARN: sandbox.env.HOWDAH_CONN_HDFS_DEFAULT.replace('webhdfs', 'yarn'),
    },
  );
  for (const [connId, exitCode, words] of [
    ['spark_default', 0, /Spark \d.*accepts connections.*No job was submitted/],
    ['yarn_default', 0, /ResourceManager \d.* 1 active node\. Kills will go over REST\./],
    ['no_spark', 1, /no program "spark-submit" in \/nowhere\/bin/],
    ['not_yarn', 1, /Cannot use the YARN ResourceManager.*HTTP 404/],
  ]) {
    const tested = await howdah(['connections', 'test', connId]);
    expect(tested.all).toMatch(words);
    expect(tested.exitCode).toBe(exitCode);
  }
});

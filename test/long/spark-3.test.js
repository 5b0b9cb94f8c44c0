// The Spark operators with Spark 3.5, which most EMR clusters run, on the sandbox's YARN.
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { expectValuesToArrive } from '../cluster/echo-job.js';
import { buildJar, expectToSurviveSigkill, gatedJob, MOMENTS } from '../cluster/gated-job.js';
import startSandbox from '../cluster/global-setup.js';
import { installSpark, VERSION } from '../servers/spark-3.js';
import { dagFile, project } from '../support.js';

let env, jar, conf, stopSandbox;

beforeAll(async () => {
  const home = await installSpark();
  stopSandbox = await startSandbox({ provide: (_, sandbox) => ({ env } = sandbox) });

  conf = mkdtempSync(join(tmpdir(), 'howdah-spark-3-'));
  cpSync(join(env.SPARK_HOME, 'conf'), conf, { recursive: true });
  const defaults = join(conf, 'spark-defaults.conf');
  const sandboxJars = realpathSync(join(env.SPARK_HOME, 'jars'));
  writeFileSync(defaults, readFileSync(defaults, 'utf8').replace(sandboxJars, join(home, 'jars')));
  const PATH = [join(home, 'bin'), env.PATH].join(delimiter);
  env = { ...env, SPARK_HOME: home, SPARK_CONF_DIR: conf, PATH };
  jar = await buildJar(env);
}, 1_800_000);

afterAll(async () => {
  await stopSandbox?.();
  if (conf) rmSync(conf, { recursive: true });
});

const JOB = `
import os
from pyspark import SparkContext

context = SparkContext()
assert context.getConf().get("spark.db.password") == os.environ["EXPECTED"], "the secret changed"
if os.environ["THEN"] == "raise":
    raise ValueError("no students in " + context.version)
print("sum", context.parallelize([1, 2, 3], 1).sum(), "in", context.version)
context.stop()
`;

function run(task) {
  const HOWDAH_CONN_DB = JSON.stringify({ conn_type: 'generic', password: 'p:a=s#s\\w-密码' });
  const files = { 'dags/it.ts': dagFile('it', task), 'dags/job.py': JOB };
  return project(files, { ...env, HOWDAH_CONN_DB }).run('it');
}

const python = (then, options = '') => `new SparkSubmitOperator({
  dag, taskId: 'job', application: 'job.py', ${options}
  conf: { 'spark.db.password': '{{ conn.db.password }}' },
  envVars: { EXPECTED: '{{ conn.db.password }}', THEN: '${then}' },
});`;

test('a client-mode PySpark job runs in its queue, with its secret intact', async () => {
  const ran = await run(python('sum', "yarnQueue: 'etl',"));
  expect(ran.task('job'), ran.stderr).toMatchObject({
    state: 'success',
    job: { id: ran.task('job').result?.applicationId, state: 'SUCCEEDED', queue: 'root.etl' },
  });
  expect(await ran.log('job')).toContain(`sum 6 in ${VERSION}`);
});

test("a cluster-mode PySpark job fails with its driver's exception", async () => {
  const ran = await run(python('raise', "deployMode: 'cluster',"));
  expect(ran.task('job').note).toContain(`FAILED: ValueError: no students in ${VERSION}`);
});

test('a cluster-mode job gets every value whole', () =>
  expectValuesToArrive(env, { deployMode: 'cluster' }));

test('Spark SQL gives the rows of its last statement, or names the one that failed', async () => {
  const ran = await run(`
    new SparkSqlOperator({ dag, taskId: 'good',
      sql: "SELECT 1; SELECT ';' AS mark, split(version(), ' ')[0] AS version" });
    new SparkSqlOperator({ dag, taskId: 'bad', master: 'local[1]',
      sql: 'SELECT 1;\\nSELECT * FROM no_such_table' });`);
  expect(ran.task('good').result, ran.stderr).toEqual({
    columns: ['mark', 'version'],
    rows: [[';', VERSION]],
    truncated: false,
  });
  expect(ran.task('bad').note).toMatch(/Statement 2 of 2 \(line 2\).*TABLE_OR_VIEW_NOT_FOUND/);
});

test.each(Object.keys(MOMENTS))('a cluster-mode jar survives SIGKILL %s', (moment) =>
  expectToSurviveSigkill({ env, jar }, MOMENTS[moment]),
);

test('after a crash, a client-mode driver and its application end before the next starts', async () => {
  const job = gatedJob({ env, jar }, { deployMode: 'client' });
  const args = ['--date', '2026-01-05'];
  const lost = job.howdah(['run', 'gated', ...args]);
  await expect.poll(job.effects).toBe(1);
  lost.kill('SIGKILL');
  await lost;

  const resumed = job.run('gated', args);
  await expect.poll(job.effects).toBe(2);
  // The application master reports progress once it has reached the driver, and fails if it cannot.
  const details = () => JSON.parse(job.query('select job from attempts order by id')[1].job);
  await expect.poll(details).toMatchObject({ state: 'RUNNING', progress: 10 });
  await job.openGate();
  expect((await resumed).task('job')).toMatchObject({ state: 'success', tries: 2 });
  const [first, second] = await job.applications();
  expect(first.finishedTime).toBeGreaterThan(0);
  expect(first.finishedTime).toBeLessThanOrEqual(second.startedTime);
});

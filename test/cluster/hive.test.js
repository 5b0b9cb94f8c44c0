import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { describeExports } from '../hive/exports.js';
import { describeScripts } from '../hive/scripts.js';
import { describeStops } from '../hive/stops.js';
import { hostOf, projectOf, SLOW_QUERY, startSlowTask } from '../hive/support.js';
import { CLI, project } from '../support.js';

const { home, env } = inject('sandbox');
let service;

beforeAll(async () => {
  const args = [CLI, 'sandbox', 'status', '--json'];
  const { stdout } = await execa(process.execPath, args, { env: { HOWDAH_HOME: home } });
  service = JSON.parse(stdout).services.find(({ name }) => name === 'hiveserver2');
});

const spark = {
  env,
  secured: hostOf({ env }),
  product: 'Spark SQL',
  isRunning(taskLog) {
    if (!taskLog.includes('Starting job')) return false;
    const [line] = [...taskLog.matchAll(/Running query with \S+/g)].at(-1);
    const [, since = ''] = readFileSync(service.logFile, 'utf8').split(line);
    // Two of Spark's threads race to cancel a job, and only one of them names the query.
    const job = /Got job (\d+)/.exec(since)?.[1];
    if (job === undefined) throw new Error(`The server's log has no job after "${line}".`);
    return !since.includes(`Job ${job} cancelled`);
  },
};

describeScripts(() => spark);
describeExports(() => spark);
describeStops(() => spark);

test('a running query fails its task when the server is killed', async () => {
  const work = projectOf('HiveOperator', { slow: { hql: SLOW_QUERY } }, env);
  const { running, log } = await startSlowTask(work, spark);
  const { howdah } = project({}, { HOWDAH_HOME: home });
  onTestFinished(async () => expect((await howdah(['sandbox', 'up'])).exitCode).toBe(0));
  process.kill(service.pid, 'SIGKILL');

  const { exitCode, stdout } = await running;
  expect([exitCode, JSON.parse(stdout).state]).toEqual([1, 'failed']);
  expect(await log()).toContain(`(line 2) failed: Lost HiveServer2 at ${hostOf(spark)}`);
  expect(await log()).toContain(`The session on HiveServer2 at ${hostOf(spark)} is gone.`);
});

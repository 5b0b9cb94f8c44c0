import { expect, inject, onTestFinished, test } from 'vitest';
import { useSparkServer } from '../hive/spark-server.js';
import { describeStops } from '../hive/stops.js';
import { describeQuickPart } from '../hive/suite.js';
import { hostOf, projectOf, SLOW_QUERY, startSlowTask } from '../hive/support.js';
import { project } from '../support.js';

const { home, env } = inject('sandbox');
const spark = useSparkServer();

describeQuickPart(() => spark);
describeStops(() => spark);

test('a running query fails its task when the server is killed', async () => {
  const work = projectOf('HiveOperator', { slow: { hql: SLOW_QUERY } }, env);
  const { running, log } = await startSlowTask(work, spark);
  const { howdah } = project({}, { HOWDAH_HOME: home });
  onTestFinished(async () => expect((await howdah(['sandbox', 'up'])).exitCode).toBe(0));
  process.kill(spark.service.pid, 'SIGKILL');

  const { exitCode, stdout } = await running;
  expect([exitCode, JSON.parse(stdout).state]).toEqual([1, 'failed']);
  expect(await log()).toContain(`(line 2) failed: Lost HiveServer2 at ${hostOf(spark)}`);
  expect(await log()).toContain(`The session on HiveServer2 at ${hostOf(spark)} is gone.`);
});

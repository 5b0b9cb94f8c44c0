import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { expectValuesToArrive } from '../cluster/echo-job.js';
import startSandbox from '../cluster/global-setup.js';
import { sshProject } from '../integration/ssh/edge.js';
import { startSshd } from '../servers/sshd.js';
import { ROOT } from '../support.js';
import { listApplications } from '../yarn-api.js';

const DATE = ['--date', '2026-01-05'];
const STUDENTS = readFileSync(join(ROOT, 'test/fixtures/stu.txt'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => line.split(','));

let sandbox, stopSandbox, edge, bastion;

beforeAll(async () => {
  stopSandbox = await startSandbox({ provide: (_name, value) => (sandbox = value) });
  const { SPARK_HOME, HADOOP_CONF_DIR, PATH, HOWDAH_CONN_HDFS_DEFAULT } = sandbox.env;
  const HADOOP_USER_NAME = new URL(HOWDAH_CONN_HDFS_DEFAULT).username;
  const env = { SPARK_HOME, HADOOP_CONF_DIR, PATH, HADOOP_USER_NAME };
  [edge, bastion] = await Promise.all([startSshd({ env, sharesFiles: true }), startSshd()]);
});

afterAll(async () => {
  await Promise.all([edge?.stop(), bastion?.stop()]);
  await stopSandbox?.();
});

test('the example ETL passes from a worker without Spark, through a jump host and an edge node', async () => {
  const since = Date.now();
  const connections = Object.entries(sandbox.env).filter(([name]) => name.startsWith('HOWDAH_'));
  const user = sshProject(
    {},
    {
      ...Object.fromEntries(connections),
      HOWDAH_CONN_SPARK_DEFAULT: 'spark://yarn?ssh_conn_id=edge',
      HOWDAH_CONN_EDGE: edge.connection({ extra: { jump_conn_id: 'bastion' } }),
      HOWDAH_CONN_BASTION: bastion.connection(),
      ...{ SPARK_HOME: undefined, HADOOP_CONF_DIR: undefined, PATH: '/nowhere' },
    },
  );
  cpSync(join(ROOT, 'dags'), join(user.dir, 'dags'), { recursive: true });

  const etl = await user.run('emr_etl_case', DATE);
  expect(etl.state, etl.stderr + (await etl.log('spark_case'))).toBe('success');
  expect(etl.task('spark_case').result.rows).toEqual(STUDENTS);

  const report = await user.run('student_report', DATE);
  const log = await report.log('count_by_address');
  expect(report.state, report.stderr + log).toBe('success');
  expect(log).toContain(`Logged in as etl@127.0.0.1:${edge.port}`);
  expect(log).toContain('Uploaded count_by_address.py');
  expect(report.task('read_report').result.rows).toEqual([
    ['USA', 2],
    ['INDIA', 2],
    ['ENGLAND', 1],
  ]);

  const { host } = new URL(sandbox.env.HOWDAH_CONN_YARN_DEFAULT);
  const applications = await listApplications(`http://${host}`);
  for (const name of ['emr_etl_case.spark_case', 'student_report.count_by_address']) {
    const named = applications.filter((app) => app.name === name && app.startedTime >= since);
    expect(named).toMatchObject([{ finalStatus: 'SUCCEEDED' }]);
  }
  expect(readdirSync(join(edge.dir, 'tmp'))).toEqual([]);
});

test('a job gets every value whole through an edge node, whose login has no locale', () => {
  const env = { ...sandbox.env, HOWDAH_CONN_EDGE: edge.connection(), SSH_AUTH_SOCK: undefined };
  return expectValuesToArrive(env, { deployMode: 'cluster', sshConnId: 'edge' });
});

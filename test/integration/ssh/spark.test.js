import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { closedPort } from '../../loopback.js';
import { APPLICATION_ID, RUNNING, SUCCEEDED } from '../yarn-stand-in.js';
import { isAlive } from '../../processes.js';
import { relayTo, sshdForFile } from './edge.js';
import { edgeJob } from './spark-stand-in.js';

const sshd = sshdForFile();

const AWKWARD = `it's "a" $HOME \`id\` \\n 100% 学生 한국어`;
const LOCAL = { application: 'job.py', master: 'local' };
const IN_CLUSTER = { application: 'job.py', deployMode: 'cluster', pollInterval: 0.2 };
const ADOPTED = { state: 'success', result: { applicationId: APPLICATION_ID } };

const taskOf = async (worker) => JSON.parse((await worker).stdout).tasks[0];

test("the job's files are uploaded and then removed, and its arguments arrive whole", async () => {
  const options = {
    ...LOCAL,
    sshConnId: 'edge',
    applicationArgs: [AWKWARD, '', 'two\nlines'],
    pyFiles: ['a/lib.py', 'b/lib.py'],
    files: "学生's list.txt#list",
    jars: ['hdfs:///shared.jar', '/opt/only-on-the-edge.jar'],
  };
  const job = await edgeJob(sshd, options, {
    files: { 'dags/a/lib.py': 'a', 'dags/b/lib.py': 'b', "dags/学生's list.txt": 'names' },
    extra: { ssh_conn_id: 'overridden' },
    env: { ONLY_ON_THE_WORKER: '1' },
  });
  const run = await job.run();
  expect(run.state, run.stderr).toBe('success');

  const { args, env, valueOf, textOf } = await job.call(0);
  const [application, ...own] = args.slice(-4);
  expect(own).toEqual(options.applicationArgs);
  expect(application.startsWith(`${sshd.dir}/tmp/howdah-`), application).toBe(true);
  expect([basename(application), textOf(application)]).toEqual(['job.py', 'the job']);
  expect(valueOf('--py-files').split(',').map(textOf)).toEqual(['a', 'b']);
  expect(basename(valueOf('--files'))).toBe("学生's list.txt#list");
  expect(textOf(valueOf('--files').split('#')[0])).toBe('names');
  expect(valueOf('--jars')).toBe(options.jars.join());
  expect(env.join()).not.toMatch(/ONLY_ON_THE_WORKER|HOWDAH_CONN/);
  expect(job.leftovers()).toEqual([]);
});

test("secrets in SQL, conf and envVars reach Spark, and no process's arguments", async () => {
  const secret = `hunter2-${process.pid}-x`;
  const hidden = '{{ var.value.db_password }}';
  const job = await edgeJob(
    sshd,
    {
      master: 'local',
      sql: `SELECT '${hidden}'`,
      conf: { 'spark.a': hidden },
      envVars: { B: hidden },
    },
    {
      type: 'SparkSqlOperator',
      behaviour: 'echo "java.lang.IllegalStateException: $B is wrong" >&2; exit 1',
      env: { HOWDAH_VAR_DB_PASSWORD: secret },
    },
  );
  const run = await job.run();

  const { env, processes, valueOf, textOf } = await job.call(0);
  expect(textOf(valueOf('-f'))).toContain(`SELECT '${secret}'`);
  expect(textOf(valueOf('--properties-file'))).toBe(`spark.from.edge yes\n\nspark.a=${secret}`);
  expect(env).toContain(`B=${secret}`);
  expect(processes).toContain('spark-sql --master local');
  expect(processes).not.toContain(secret);
  const log = await run.log('job');
  expect(log).toMatch(/Failed: .*spark-sql exited with 1: .*\*\*\* is wrong/);
  expect(log).not.toContain(secret);
  expect(job.leftovers()).toEqual([]);
});

test('testing the connection tests Spark and YARN as the edge node sees them', async () => {
  const tested = async (setting) =>
    (await edgeJob(sshd, LOCAL, setting)).json(['connections', 'test', 'spark_default']);
  expect((await tested()).message).toMatch(/on etl@\S+ runs Spark 3.5.0. The \w+ at \S+ accepts/);
  expect((await tested({ rpcPort: await closedPort() })).message).toMatch(
    /Cannot reach the YARN ResourceManager .*connection refused, seen from etl@/,
  );
  expect((await tested({ extra: { 'spark-home': sshd.dir } })).message).toMatch(
    /no program "spark-submit".*Install Spark on etl@/,
  );
});

test('stopping the task ends the command on the edge node, and kills its job', async () => {
  const job = await edgeJob(sshd, { application: 'job.py' }, { behaviour: 'hang' });
  const worker = job.start();
  const call = await job.call(0);
  job.accept(call, RUNNING);
  worker.kill('SIGINT');
  await worker;
  expect(isAlive(call.pid)).toBe(false);
  expect(job.yarn.apps).toMatchObject([{ state: 'KILLED' }]);
  expect(job.leftovers()).toEqual([]);
});

test('a job that YARN took before the connection dropped is followed, not submitted again', async () => {
  const relay = await relayTo(sshd.port);
  const setting = { behaviour: 'hang', ssh: { port: relay.port } };
  const job = await edgeJob(sshd, { ...IN_CLUSTER, retries: 1 }, setting);
  const worker = job.start();
  job.accept(await job.call(0), SUCCEEDED);
  relay.to = null;
  relay.cut();
  expect(await taskOf(worker)).toMatchObject({ ...ADOPTED, tries: 1 });
  expect(job.calls()).toHaveLength(1);
  await expect.poll(job.leftovers).toEqual([]);
});

test('a submitter that outlived its worker is ended before the job is submitted again', async () => {
  const relay = await relayTo(sshd.port);
  // Like the real one, the second submitter ends only once YARN has its job.
  const accepted = join(sshd.dir, 'accepted');
  const behaviour = `hang; until [ -e '${accepted}' ]; do sleep 0.1; done`;
  const job = await edgeJob(sshd, IN_CLUSTER, { behaviour, ssh: { port: relay.port } });
  const first = job.start();
  const { pid } = await job.call(0);
  relay.silence();
  first.kill('SIGKILL');
  await first;
  expect(isAlive(pid)).toBe(true);

  const second = job.start();
  const call = await job.call(1);
  expect(isAlive(pid)).toBe(false);
  job.accept(call, SUCCEEDED);
  writeFileSync(accepted, '');
  expect(await taskOf(second)).toMatchObject(ADOPTED);
});

import { chmodSync, cpSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import kerberos from 'kerberos';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { findKdc } from '../servers/programs.js';
import { CLI, dagFile, project, ROOT } from '../support.js';

const STUDENTS = readFileSync(join(ROOT, 'test/fixtures/stu.txt'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => line.split(','));

const home = realpathSync(mkdtempSync(join(tmpdir(), 'howdah kerberos-')));
const sandbox = (...args) =>
  execa(process.execPath, [CLI, 'sandbox', ...args, '--json'], { env: { HOWDAH_HOME: home } });

let status, env;
const realm = (program, ...args) => execa(findKdc()[program], args, { env });

beforeAll(async () => {
  status = JSON.parse((await sandbox('up', '--kerberos')).stdout);
  env = JSON.parse((await sandbox('env')).stdout);
  // The tests' own tickets, which no Howdah process is told of.
  const { keytab, principal } = status.kerberos;
  await realm('kinit', '-c', join(home, 'tickets'), '-kt', keytab, principal);
  vi.stubEnv('KRB5_CONFIG', env.KRB5_CONFIG);
  vi.stubEnv('KRB5CCNAME', join(home, 'tickets'));
});

afterAll(async () => {
  await sandbox('down');
  rmSync(home, { recursive: true, force: true });
});

/** Asks a daemon without Howdah's clients. */
async function ask(url) {
  const client = await kerberos.initializeClient('HTTP@127.0.0.1');
  const headers = { authorization: `Negotiate ${await client.step('')}` };
  return (await fetch(url, { headers })).json();
}

async function applicationsNamed(name) {
  const { apps } = await ask(`${status.yarnUrl}/ws/v1/cluster/apps`);
  return (apps?.app ?? []).filter((app) => app.name === name);
}

async function addPrincipal(name, ...flags) {
  const keytab = status.kerberos.keytab.replace(/\w+\.keytab$/, `${name.replace('/', '-')}.keytab`);
  await realm('kadmin.local', 'addprinc', '-randkey', ...flags, name);
  await realm('kadmin.local', 'ktadd', '-k', keytab, name);
  return { principal: `${name}@SANDBOX.TEST`, keytab };
}

/** One of the sandbox's connections, with another `extra`. */
function connection(name, extra) {
  const variable = `HOWDAH_CONN_${name}_DEFAULT`;
  return { [variable]: `${env[variable].split('?')[0]}?${new URLSearchParams(extra)}` };
}

describe('connections', () => {
  const testWith = (name, more) =>
    project({}, { ...env, ...more }).howdah(['connections', 'test', `${name}_default`]);

  test.each([
    ['hdfs', 'as howdah'],
    ['yarn', 'with 1 active node. Kills will go over REST.'],
    ['hive', 'as howdah@SANDBOX.TEST'],
  ])('%s takes the keytab, and nothing less', async (name, answer) => {
    const secured = await testWith(name);
    expect(secured.all).toContain(answer);
    expect(secured.exitCode).toBe(0);

    const plain = await testWith(name, connection(name.toUpperCase(), {}));
    expect(plain.all).toContain('it wants a Kerberos ticket');
    expect(plain.exitCode).toBe(1);

    const elsewhere = { ...status.kerberos, kerberos_service_name: 'yarn' };
    const mistaken = await testWith(name, connection(name.toUpperCase(), elsewhere));
    expect(mistaken.all).toContain('it refused the Kerberos ticket');
  });

  test('Hive takes a pasted JDBC URL, with a keytab beside it', async () => {
    const { host } = new URL(env.HOWDAH_CONN_HIVE_DEFAULT);
    const uri = `jdbc:hive2://${host}/default;principal=hive/_HOST@SANDBOX.TEST`;
    const { principal, keytab } = status.kerberos;
    const { all } = await testWith('hive', {
      HOWDAH_CONN_HIVE_DEFAULT: JSON.stringify({ uri, extra: { principal, keytab } }),
    });
    expect(all).toContain(`at ${host}, as ${principal}`);
  });

  test('Hive takes the principal of a JDBC URL, with the tickets of kinit', async () => {
    const { all } = await testWith('hive', {
      ...connection('HIVE', { principal: 'hive/_HOST@SANDBOX.TEST' }),
      KRB5CCNAME: process.env.KRB5CCNAME,
    });
    expect(all).toContain("as the Kerberos ticket's owner");
  });
});

test("HDFS applies the principal's permissions, or those of the user it stands in for", async () => {
  const guest = { keytab: status.kerberos.keytab.replace('howdah.keytab', 'guest.keytab') };
  const [uri] = env.HOWDAH_CONN_HDFS_DEFAULT.split('?');
  const put = (taskId, hdfsConnId, remotePath) =>
    `new HdfsPutOperator({ dag, content: 'x', ...${JSON.stringify({ taskId, hdfsConnId, remotePath })} });`;
  const body = [
    put('own_folder', 'guest', 'a 文件.txt'),
    put('not_theirs', 'guest', '/user/howdah/b.txt'),
    put('by_proxy', 'proxy', 'c.txt'),
  ];
  const run = await project(
    { 'dags/who.ts': dagFile('who', body.join('\n')) },
    {
      ...env,
      HOWDAH_CONN_GUEST: `${uri}?${new URLSearchParams(guest)}`,
      HOWDAH_CONN_PROXY: `${env.HOWDAH_CONN_HDFS_DEFAULT}&proxy_user=ann`,
    },
  ).run('who');

  expect(await run.log('not_theirs')).toContain('Permission denied: user=guest');
  const filesOf = async (user) =>
    (await ask(`${status.webhdfsUrl}/webhdfs/v1/user/${user}?op=LISTSTATUS`)).FileStatuses
      ?.FileStatus;
  expect(await filesOf('guest'), run.stderr).toMatchObject([
    { pathSuffix: 'a 文件.txt', owner: 'guest', length: 1 },
  ]);
  expect(await filesOf('ann')).toMatchObject([{ pathSuffix: 'c.txt', owner: 'ann' }]);
});

test('the example ETL gives the same rows as on a plain cluster', async () => {
  const user = project({}, env);
  cpSync(join(ROOT, 'dags'), join(user.dir, 'dags'), { recursive: true });

  const etl = await user.run('emr_etl_case', ['--date', '2026-01-05']);
  expect(etl.state, etl.stderr).toBe('success');
  expect(etl.task('spark_case').result.rows).toEqual(STUDENTS);

  const report = await user.run('student_report', ['--date', '2026-01-05']);
  expect(report.state, report.stderr).toBe('success');
  expect(report.task('read_report').result.rows).toEqual([
    ['USA', 2],
    ['INDIA', 2],
    ['ENGLAND', 1],
  ]);
  for (const name of ['emr_etl_case.spark_case', 'student_report.count_by_address']) {
    expect(await applicationsNamed(name)).toMatchObject([
      { user: 'howdah', finalStatus: 'SUCCEEDED' },
    ]);
  }
});

describe('a job on YARN', () => {
  const ENDLESS = 'import time, pyspark\npyspark.SparkContext()\ntime.sleep(3600)\n';

  function jobProject(name, script, more, files) {
    const task = { taskId: 'job', name, application: 'job.py', deployMode: 'cluster' };
    const body = `new SparkSubmitOperator({ dag, pollInterval: 1, ...${JSON.stringify(task)} });`;
    const dags = { 'dags/job.ts': dagFile('job', body), 'dags/job.py': script };
    return project({ ...dags, ...files }, { ...env, ...more });
  }

  async function untilRunning(name, run) {
    const state = async () => (await applicationsNamed(name))[0]?.state;
    const running = expect.poll(state).toBe('RUNNING');
    await Promise.race([running, run.then(({ all }) => expect.unreachable(all))]);
  }

  test('is submitted, followed and killed by keytab, while ticket after ticket expires', async () => {
    // Both principals are the user "brief". Spark needs its tickets for longer than five seconds.
    const follower = await addPrincipal('brief', '-maxlife', '5s');
    const submitter = await addPrincipal('brief/spark', '-maxlife', '15m');
    const KRB5CCNAME = join(home, 'expired');
    await realm('kinit', '-c', KRB5CCNAME, '-kt', follower.keytab, follower.principal);
    const klist = () => execa(findKdc().klist, ['-s', KRB5CCNAME], { env, reject: false });
    await expect.poll(async () => (await klist()).exitCode).toBe(1);

    const logins = { ...connection('YARN', follower), ...connection('SPARK', submitter) };
    const run = jobProject('brief', ENDLESS, { ...logins, KRB5CCNAME }).howdah(['run', 'job']);
    await untilRunning('brief', run);
    const { logFile } = status.services.find(({ name }) => name === 'kdc');
    const issued = () => readFileSync(logFile, 'utf8').match(/AS_REQ.*ISSUE.* brief@/g).length;
    const before = issued();
    await expect.poll(issued).toBeGreaterThan(before + 2);

    run.kill('SIGINT');
    const { all } = await run;
    expect(all).not.toMatch(/Waiting for YARN|Kerberos/);
    expect(await applicationsNamed('brief'), all).toMatchObject([
      { user: 'brief', state: 'KILLED' },
    ]);
  });

  test('is killed by the yarn command, with the keytab, when there is no yarn connection', async () => {
    // The sandbox has no such command, but Spark's jars hold its main class.
    const yarn = `#!/bin/sh
      exec java -Djava.security.krb5.conf="$KRB5_CONFIG" -cp "$HADOOP_CONF_DIR:$SPARK_HOME/jars/*" \\
        org.apache.hadoop.yarn.client.cli.ApplicationCLI "$@"`;
    const user = jobProject(
      'bare',
      ENDLESS,
      { HOWDAH_CONN_YARN_DEFAULT: undefined },
      { 'bin/yarn': yarn },
    );
    chmodSync(join(user.dir, 'bin/yarn'), 0o755);
    const PATH = [join(user.dir, 'bin'), env.PATH].join(delimiter);
    const run = user.howdah(['run', 'job'], { env: { PATH } });
    await untilRunning('bare', run);

    run.kill('SIGINT');
    const { all } = await run;
    expect(await applicationsNamed('bare'), all).toMatchObject([{ state: 'KILLED' }]);
  });

  test("that fails shows its driver's output, which the NodeManager gives for a ticket", async () => {
    const run = await jobProject('failing', 'raise ValueError("no such day")\n').run('job');
    expect(run.state).toBe('failed');
    expect(await run.log('job')).toContain('ValueError: no such day');
  });
});

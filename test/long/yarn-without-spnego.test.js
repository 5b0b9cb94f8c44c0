// A real kerberized ResourceManager whose web port has no login, and so refuses every kill.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { killTagged, newTag } from '../../dist/src/clients/yarn/index.js';
import { sparkProject } from '../integration/spark-stand-ins.js';
import { edgeJob } from '../integration/ssh/spark-stand-in.js';
import { REALM, startKdc } from '../servers/kdc.js';
import { SERVICE, startKerberizedManager } from '../servers/resource-managers/kerberized.js';
import { startSshd } from '../servers/sshd.js';
import { project } from '../support.js';
import { killOnYarn, listApplications } from '../yarn-api.js';

let kdc, yarn;
// The KDC has no HTTP principal, as nothing here needs one.
beforeAll(async () => void (kdc = await startKdc([SERVICE, 'etl', 'stranger'])));
afterAll(() => kdc?.stop());

function withManager(settings) {
  beforeAll(async () => void (yarn = await startKerberizedManager(kdc, settings)));
  afterAll(() => yarn?.stop());
}

const loginOf = (user) => ({ principal: `${user}@${REALM}`, keytab: kdc.keytab(user) });
const tagged = (tag) => listApplications(yarn.url, { applicationTags: tag });
const workerEnv = (extra = {}, PATH = yarn.bin) => ({
  ...kdc.env,
  PATH,
  HOWDAH_CONN_YARN_DEFAULT: `yarn://${yarn.address}?${new URLSearchParams(extra)}`,
});
const tested = (env) => project({}, env).howdah(['connections', 'test', 'yarn_default']);

/** Runs a cluster-mode task until YARN has its job, as `etl`, and then marks it as failed. */
async function stopSparkJob(env, extra) {
  const task = `new SparkSubmitOperator({
    dag, taskId: 'job', application: 'job.py', deployMode: 'cluster', pollInterval: 0.25 });`;
  const behaviour = `while (!fs.existsSync(home + '/submitted')) await new Promise((go) => setTimeout(go, 100));`;
  const job = sparkProject(task, { rpcPort: yarn.rpcPort, behaviour, env, extra });
  const running = job.run();
  await expect.poll(job.calls).toHaveLength(1);
  await yarn.submit(job.tag(), 'etl');
  job.write('spark/submitted', '');
  await expect.poll(() => job.row().note).toMatch(/is ACCEPTED/);
  const marked = await job.tasks('mark', 'failed', '--yes');
  const run = await running;
  const [{ state }] = await tagged(job.tag());
  return { state, said: marked.all + (await run.log('job')) };
}

describe("with Hadoop's static user", () => {
  withManager();

  test('connections test names the command, and says whether it works', async () => {
    const working = await tested(workerEnv(loginOf('etl')));
    expect(working.all).toMatch(/kills will go through Hadoop's "yarn" command, which works/);
    expect(working.exitCode).toBe(0);
    expect((await tested(workerEnv({}, '/nowhere'))).all).toMatch(/FAILS.*no "yarn" command/);
    expect((await tested(workerEnv())).all).toMatch(/FAILS.*-list" failed.*"keytab"/);
  });

  test("a Spark job is killed with the job's keytab", async () => {
    const { state, said } = await stopSparkJob(workerEnv(), loginOf('etl'));
    expect(said).toContain('Killed the YARN application');
    expect(state).toBe('KILLED');
  });

  test("a Spark job with no keytab is killed with the yarn connection's", async () => {
    expect((await stopSparkJob(workerEnv(loginOf('etl')))).state).toBe('KILLED');
  });

  test('a kill that the command may not make is reported, with the cause', async () => {
    const { state, said } = await stopSparkJob(workerEnv(loginOf('stranger')));
    expect(said).toMatch(/may still be running.*web port has no login.*stranger.*cannot perform/s);
    expect(state).toBe('ACCEPTED');
  });

  test("a job from an edge node is killed with that node's command", async () => {
    const env = { PATH: `${yarn.bin}:/usr/bin:/bin` };
    const sshd = await startSshd({ env, sharesFiles: true });
    onTestFinished(() => sshd.stop());
    const keytab = join(sshd.dir, 'etl.keytab');
    writeFileSync(keytab, readFileSync(kdc.keytab('etl')));
    const job = await edgeJob(
      sshd,
      { application: 'job.py', deployMode: 'cluster', ...loginOf('etl'), keytab },
      { behaviour: 'hang', env: workerEnv({}, '/nowhere') },
    );
    const running = job.start();
    const { tag } = await job.call(0);
    await yarn.submit(tag, 'etl');
    running.kill('SIGINT');
    const { all } = await running;
    expect(await tagged(tag), all).toMatchObject([{ state: 'KILLED' }]);
  });

  test("Hive's applications are killed by tag, with a ticket cache, and no others", async () => {
    const [tag, other] = [newTag(), newTag()];
    for (const each of [tag, tag, other]) await yarn.submit(each, 'etl');
    const [{ id }] = await tagged(tag);
    await expect(killOnYarn(yarn.url, id)).rejects.toThrow(/403.*static user/);

    const cache = kdc.path('etl-tickets');
    await kdc.run('kinit', '-c', cache, '-kt', kdc.keytab('etl'), 'etl');
    const extra = { ticket_cache: `FILE:${cache}` };
    const connection = { connId: 'yarn', connType: 'yarn', host: yarn.address, extra };
    await killTagged(
      { tag, yarnConnId: 'yarn' },
      { env: workerEnv(), log: { warn() {} }, connection: async () => connection },
    );
    expect(await tagged(tag)).toMatchObject([{ state: 'KILLED' }, { state: 'KILLED' }]);
    expect(await tagged(other)).toMatchObject([{ state: 'ACCEPTED' }]);
  });
});

describe('with no filter that names a user', () => {
  withManager({ 'hadoop.http.filter.initializers': ' ' });

  test('a Spark job is killed too', async () => {
    expect((await stopSparkJob(workerEnv(loginOf('etl')))).state).toBe('KILLED');
  });
});

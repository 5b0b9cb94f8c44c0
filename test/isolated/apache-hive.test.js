import { readFileSync, statSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { useApacheServer } from '../hive/apache-server.js';
import { describeStops, expectLeftoverEnded } from '../hive/stops.js';
import { numbers, projectOf, QUICKLY, SLOW_QUERY, startSlowTask } from '../hive/support.js';
import { closedPort, listen } from '../loopback.js';
import { startApacheHive } from '../servers/apache-hive/index.js';
import { startResourceManagers } from '../servers/resource-managers/index.js';
import { listApplications } from '../yarn-api.js';

const SECURED = 'hiveserver2://secured:open-sesame';
const HTTP = 'transport_mode=http';
const HTTPS = `${HTTP}&http_path=dw/hive&use_ssl=true`;

const sandbox = inject('sandbox');

describe('Apache Hive', () => {
  const server = useApacheServer();

  const hiveProject = (tasks, uri = server.hive.uri) =>
    projectOf('HiveOperator', tasks, { ...server.env, HOWDAH_CONN_HIVE_DEFAULT: uri });

  test.each([
    ['NOSASL', ({ nosasl }) => `hiveserver2://secured@localhost:${nosasl}?auth_mechanism=NOSASL`],
    ['LDAP', ({ ldap }) => `${SECURED}@localhost:${ldap}?auth_mechanism=LDAP`],
    ['TLS', ({ tls }, ca) => `${SECURED}@localhost:${tls}?use_ssl=true&ca=${ca}`],
    ['unverified TLS', ({ tls }) => `${SECURED}@127.0.0.1:${tls}?use_ssl=true&verify=false`],
    ['HTTP', ({ http }) => `${SECURED}@localhost:${http}?${HTTP}`],
    ['HTTPS', ({ https }, ca) => `${SECURED}@localhost:${https}?${HTTPS}&ca=${ca}`],
    [
      'a JDBC URL',
      ({ https }, ca) =>
        `jdbc:hive2://localhost:${https}/default;ssl=true;transportMode=http;httpPath=dw/hive;` +
        `user=secured;password=open-sesame;ca=${ca}`,
    ],
    ["JDBC's TLS", ({ tls }, ca) => `${SECURED}@localhost:${tls}/default;ssl=true?ca=${ca}`],
    ["JDBC's HTTP", ({ http }) => `${SECURED}@localhost:${http}/default?transportMode=http`],
    ["JDBC's NOSASL", ({ nosasl }) => `jdbc:hive2://localhost:${nosasl}/;auth=noSasl;user=secured`],
    [
      'the second host of a list',
      async ({ http }) => `${SECURED}@localhost:${await closedPort()},localhost:${http}?${HTTP}`,
    ],
  ])('answers over %s', async (_, uriOf) => {
    const hql = `SELECT current_user(), repeat('中', 100) FROM ${numbers(3000)}`;
    const uri = await uriOf(server.hive.ports, server.hive.cert);
    const run = await hiveProject({ query: { hql } }, uri).run('d');

    const { result, note } = run.task('query');
    expect(result?.rows.length, note).toBe(3000);
    expect(result.rows.at(-1)).toEqual(['secured', '中'.repeat(100)]);
  });

  test.each([
    ['an unknown certificate', ({ tls }) => `localhost:${tls}?use_ssl=true`, /self-signed.*"?ca\b/],
    ['an unknown HTTPS certificate', ({ https }) => `localhost:${https}?${HTTPS}`, /self-signed/],
    [
      "another host's certificate",
      ({ tls }, ca) => `127.0.0.1:${tls}?use_ssl=true&ca=${ca}`,
      /does not match certificate/,
    ],
    ['TLS left out', ({ tls }) => `localhost:${tls}`, /use_ssl=true/],
    ['TLS where there is none', ({ ldap }) => `localhost:${ldap}?use_ssl=true`, /use_ssl=false/],
    ['HTTP left out', ({ http }) => `localhost:${http}`, /transport_mode=http/],
    [
      'HTTP where there is none',
      ({ ldap }) => `localhost:${ldap}?${HTTP}`,
      /transport_mode=binary/,
    ],
    ['a wrong path', ({ http }) => `localhost:${http}?${HTTP}&http_path=no`, /Check .* http_path/],
    ['NOSASL left out', ({ nosasl }) => `localhost:${nosasl}`, /auth_mechanism=NOSASL/],
  ])('explains %s', async (_, addressOf, cause) => {
    const work = hiveProject({}, `${SECURED}@${addressOf(server.hive.ports, server.hive.cert)}`);
    const { exitCode, all } = await work.howdah(['connections', 'test', 'hive_default']);
    expect(all).toMatch(cause);
    expect(exitCode).toBe(1);
  });

  test("is sent a JDBC URL's headers and cookies beside its own", async () => {
    const seen = [];
    const gateway = createServer((incoming, outgoing) => {
      const { method, url: path, headers } = incoming;
      seen.push(headers);
      const target = { host: '127.0.0.1', port: server.hive.ports.http, method, path, headers };
      const relay = (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
      incoming.pipe(request(target, relay));
    });
    const url =
      `jdbc:hive2://127.0.0.1:${await listen(gateway)}/;transportMode=http;user=secured;` +
      'password=open-sesame;http.header.X-Team=etl;http.cookie.route=blue';
    const { all } = await hiveProject({}, url).howdah(['connections', 'test', 'hive_default']);

    expect(all).toContain('as secured');
    expect(seen[0]).toMatchObject({ 'x-team': 'etl', cookie: 'route=blue' });
    expect(seen.at(-1).cookie).toMatch(/^route=blue; hive\.server2\.auth=/);
  });

  test('refuses a wrong password over HTTP', async () => {
    const uri = `hiveserver2://secured:not-the-one@localhost:${server.hive.ports.http}?${HTTP}`;
    const { all } = await hiveProject({}, uri).howdah(['connections', 'test', 'hive_default']);
    expect(all).toContain('refused the login of "secured"');
  });

  test('with a whitelist runs a task with its context and queue, and names a barred setting', async () => {
    const hql = "SELECT '${howdah.ctx.task_id}', '${hiveconf:tez.queue.name}'";
    const run = await hiveProject({
      usual: { hql, mapredQueue: 'etl' },
      named: { hql: 'SELECT 1', hiveconfs: { 'hive.query.name': 'orders' } },
      barred: { hql: 'SELECT 1', hiveconfs: { 'fs.trash.interval': 0 } },
    }).run('d');

    expect(run.task('usual').result?.rows, run.stderr).toEqual([['usual', 'etl']]);
    expect(run.task('named').state, run.stderr).toBe('success');
    expect(run.task('barred').note).toMatch(/Cannot modify fs\.trash\.interval/);
  });

  test.each([
    ['Hive', () => server.env],
    ['Spark', () => sandbox.env],
  ])('exports 400 MB from %s in flat memory', async (_, env) => {
    const hql = `SELECT repeat(lpad(id, 10, '0'), 100) FROM ${numbers(400_000)}`;
    const tasks = { big: { hql, localPath: 'big.csv', outputHeader: false } };
    const work = projectOf('HiveExportOperator', tasks, env());
    const running = work.howdah(['run', 'd']);
    let peakKb = 0;
    const sampler = setInterval(() => {
      if (running.exitCode !== null) return;
      const status = readFileSync(`/proc/${running.pid}/status`, 'utf8');
      peakKb = Number(/VmHWM:\s+(\d+)/.exec(status)?.[1] ?? peakKb);
    }, 200);
    const { exitCode, all } = await running.finally(() => clearInterval(sampler));

    expect(exitCode, all).toBe(0);
    expect(statSync(join(work.dir, 'dags/big.csv')).size).toBe(400_000 * 1001);
    expect(peakKb).toBeGreaterThan(0);
    expect(peakKb).toBeLessThan(300_000);
  });
});

describe('Apache Hive with a shared Tez session', () => {
  const server = useApacheServer({
    settings: {
      // Tez hears of a kill only through its own port, which it opens on every interface.
      'tez.local.mode.without.network': false,
      'hive.server2.tez.initialize.default.sessions': true,
      'hive.server2.tez.default.queues': 'default',
    },
  });
  const slowProject = (env) =>
    projectOf('HiveOperator', { slow: { hql: SLOW_QUERY } }, { ...server.env, ...env });
  const applicationIn = (taskLog) => /App id (application_\w+)/.exec(taskLog)[1];

  describeStops(() => server);

  test('has a query that outlived its worker over HTTP ended before the task starts again', async () => {
    const uri = `${SECURED}@localhost:${server.hive.ports.http}?${HTTP}`;
    await expectLeftoverEnded(slowProject({ HOWDAH_CONN_HIVE_DEFAULT: uri }), server);
  });

  test('ends a cancelled query, and leaves the shared Tez session to the next', async () => {
    const work = slowProject();
    const { running, log, isRunning } = await startSlowTask(work, server);
    const shared = applicationIn(await log());
    running.kill('SIGINT');
    await running;
    await expect.poll(isRunning).toBe(false);

    const run = await work.run('d', ['--date', '2026-01-06'], QUICKLY);
    expect(run.state, run.stderr).toBe('success');
    expect(applicationIn(await run.log('slow'))).toBe(shared);
  });
});

test("a task's Tez application is killed on YARN when its server dies", async () => {
  const yarn = await startResourceManagers();
  onTestFinished(yarn.stop);
  await yarn.a.activate();
  const hive = await startApacheHive({
    settings: {
      'tez.local.mode': false,
      'tez.local.mode.without.network': false,
      'yarn.resourcemanager.address': `localhost:${yarn.a.rpcPort}`,
    },
  });
  onTestFinished(hive.stop);
  const env = {
    HOWDAH_CONN_HIVE_DEFAULT: hive.uri,
    HOWDAH_CONN_YARN_DEFAULT: `yarn://${yarn.a.address}?use_ssl=true&ca=${yarn.cert}`,
  };
  const applications = () => listApplications(yarn.a.url);

  const running = projectOf('HiveOperator', { slow: { hql: SLOW_QUERY } }, env).run(
    'd',
    [],
    QUICKLY,
  );
  await expect.poll(applications).toMatchObject([{ applicationType: 'TEZ', state: 'ACCEPTED' }]);
  process.kill(hive.pid, 'SIGKILL');

  const run = await running;
  expect(run.task('slow').note).toContain('Lost HiveServer2');
  const [{ id, state }] = await applications();
  expect(await run.log('slow')).toContain(`Killed the YARN application ${id}.`);
  expect(state).toBe('KILLED');
});

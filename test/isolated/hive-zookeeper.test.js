import { createServer } from 'node:net';
import zookeeper from 'node-zookeeper-client';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useApacheServer } from '../hive/apache-server.js';
import { DATE, projectOf, QUICKLY, SLOW_QUERY, startSlowTask } from '../hive/support.js';
import { closedPort, listen } from '../loopback.js';
import { KEYSTORE_PASSWORD } from '../servers/apache-hive/settings.js';
import { startZooKeeper } from '../servers/zookeeper.js';

const LOGIN = ';user=secured;password=open-sesame';
const WHO = { who: { hql: 'SELECT current_user()' } };
const [zooKeeperPort, httpsPort] = [await closedPort(), await closedPort()];

let ensemble;
beforeAll(async () => void (ensemble = await startZooKeeper(zooKeeperPort)));
afterAll(() => ensemble?.stop());

const registeringUnder = (namespace) => ({
  'hive.server2.support.dynamic.service.discovery': true,
  'hive.server2.zookeeper.namespace': namespace,
  'hive.zookeeper.quorum': `127.0.0.1:${zooKeeperPort}`,
});
const urlOf = (namespace, settings = '', members = ensemble.address) =>
  `jdbc:hive2://${members}/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=${namespace}${settings}`;

/** Writes a znode as HiveServer2 does, for a listener that has not registered itself. */
function register(namespace, port, settings = {}) {
  const all = { 'thrift.bind.host': 'localhost', 'thrift.port': port, ...settings };
  const data = Object.entries(all).map(([name, value]) => `hive.server2.${name}=${value}`);
  const name = `serverUri=localhost:${port};version=3.1.3;sequence=0000000000`;
  return ensemble
    .put(`/${namespace}`, '')
    .then(() => ensemble.put(`/${namespace}/${name}`, data.join(';')));
}

describe('HiveServer2 in ZooKeeper', () => {
  const plain = useApacheServer({
    version: '3.1',
    engine: 'mr',
    settings: {
      ...registeringUnder('hiveserver2'),
      'hive.server2.zookeeper.publish.configs': false,
    },
  });
  const binary = { 'hive.server2.transport.mode': 'binary' };
  const secured = useApacheServer({
    settings: {
      ...registeringUnder('dw'),
      'hive.server2.thrift.bind.host': 'localhost',
      'hive.server2.transport.mode': 'http',
      'hive.server2.thrift.http.port': httpsPort,
      'hive.server2.thrift.http.path': 'found/here',
      'hive.server2.authentication': 'LDAP',
      'hive.server2.use.SSL': true,
      'hive.server2.keystore.path': 'keystore.p12',
      'hive.server2.keystore.password': KEYSTORE_PASSWORD,
      // Tez hears of a kill only through its own port.
      'tez.local.mode.without.network': false,
    },
    byPort: { nosasl: binary, ldap: binary, tls: binary },
  });

  const projectOn = (uri, tasks = WHO) =>
    projectOf('HiveOperator', tasks, { HOWDAH_CONN_HIVE_DEFAULT: uri });
  async function userOn(uri) {
    const { result, note } = (await projectOn(uri).run('d')).task('who');
    return result?.rows[0][0] ?? note;
  }
  const verdictOn = async (uri) =>
    (await projectOn(uri).howdah(['connections', 'test', 'hive_default'])).all;

  test('is found by a znode that holds only its address', async () => {
    const url = `jdbc:hive2://${ensemble.address}/default;serviceDiscoveryMode=zooKeeper;user=etl`;
    expect(await userOn(url)).toBe('etl');
  });

  test("is found by Airflow's high_availability", async () => {
    const extra = { use_beeline: true, high_availability: true, proxy_user: '' };
    const fields = { conn_type: 'hive_cli', host: ensemble.address, login: 'etl', extra };
    expect(await userOn(JSON.stringify(fields))).toBe('etl');
  });

  test('is reached with the transport, path and TLS that it published', async () => {
    expect(await verdictOn(urlOf('dw', LOGIN))).toMatch(/self-signed.*"ca"/);
    expect(await userOn(urlOf('dw', `${LOGIN};ca=${secured.hive.cert}`))).toBe('secured');
  });

  test('is reached without SASL when its znode says so', async () => {
    await register('bare', plain.hive.ports.nosasl, { authentication: 'NOSASL' });
    expect(await userOn(urlOf('bare', ';user=etl'))).toBe('etl');
  });

  test('cannot switch off the TLS that the connection asks for', async () => {
    await register('clear', plain.hive.ports.ldap, { 'use.SSL': false });
    expect(await userOn(urlOf('clear', LOGIN))).toBe('secured');
    expect(await userOn(urlOf('clear', `${LOGIN};ssl=true`))).toContain('use_ssl=false');
  });

  test('is found past dead and silent members, dead servers and other znodes', async () => {
    const silent = await listen(createServer((socket) => socket.on('error', () => {})));
    const members = `127.0.0.1:${await closedPort()},127.0.0.1:${silent},${ensemble.address}`;
    for (let dead = 0; dead < 4; dead++) await register('mixed', await closedPort());
    await register('mixed', plain.hive.ports.plain);
    await ensemble.put('/mixed/leader', '');

    // Both lists are entered at a random place.
    for (let round = 0; round < 6; round++) {
      const verdict = await verdictOn(urlOf('mixed', ';timeout=6', members));
      expect(verdict).toContain(`Apache Hive 3.1.3 at localhost:${plain.hive.ports.plain}`);
    }
  });

  test.each([
    [
      'a wrong namespace',
      () => urlOf('nowhere'),
      /there is no \/nowhere. Check zooKeeperNamespace/,
    ],
    [
      'an empty namespace',
      () => ensemble.put('/empty', '').then(() => urlOf('empty')),
      /no server is registered under \/empty/,
    ],
    [
      'a closed namespace',
      async () => {
        const { ACL, Id, Permission } = zookeeper;
        await ensemble.put('/closed', '', [new ACL(Permission.ALL, new Id('digest', 'hive:x'))]);
        return urlOf('closed');
      },
      /\/closed is closed/,
    ],
    [
      'a dead ensemble',
      async () => urlOf('dw', '', `127.0.0.1:${await closedPort()}`),
      /in ZooKeeper: 127.0.0.1:\d+: connection refused/,
    ],
    [
      'a silent ensemble',
      async () => urlOf('dw', ';timeout=1', `127.0.0.1:${await listen(createServer())}`),
      /in ZooKeeper: 127.0.0.1:\d+: no answer within 1s/,
    ],
    [
      'HiveServer2 given as the ensemble',
      () => urlOf('dw', ';timeout=2', `127.0.0.1:${plain.hive.ports.plain}`),
      /Cannot find HiveServer2 .* in ZooKeeper: 127.0.0.1/,
    ],
  ])('explains %s', async (_, url, cause) => {
    expect(await verdictOn(await url())).toMatch(cause);
  });

  // Last, since a server that has deregistered stops with its last session.
  test('that has deregistered is still asked to end what a lost try left', async () => {
    const work = projectOn(urlOf('dw', `${LOGIN};verify=false;ssl=true`), {
      slow: { hql: SLOW_QUERY },
    });
    const { running, log, isRunning } = await startSlowTask(work, secured);
    running.kill('SIGKILL');
    await running;
    for (const name of await ensemble.children('/dw')) {
      if (name.startsWith('serverUri=')) await ensemble.remove(`/dw/${name}`);
    }
    await expect.poll(secured.hive.log).toContain('de-registered from ZooKeeper');
    await register('dw', plain.hive.ports.tls);
    expect(isRunning()).toBe(true);

    const run = await work.run('d', DATE, QUICKLY);
    expect(run.state, run.stderr).toBe('success');
    expect(await log('--try', '1')).toContain(
      `Closed the session that was left on HiveServer2 at localhost:${httpsPort}`,
    );
    expect(await log('--try', '2')).toContain(`at localhost:${plain.hive.ports.tls}`);
    await expect.poll(isRunning).toBe(false);
  });
});

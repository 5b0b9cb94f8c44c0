import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  failure,
  folderSensor,
  independentClient,
  inOrder,
  makeFolder,
  move,
  newFolder,
  ODD_NAMES,
  projectOf,
  put,
  remove,
  sensor,
  verdicts,
} from '../hdfs-dags.js';
import { gateway } from '../hdfs-gateway.js';
import { roundTrip } from '../hdfs-round-trip.js';
import { startHdfsPair } from '../servers/hdfs/index.js';
import { USER } from '../servers/hdfs/settings.js';

let pair;
let active;
beforeAll(async () => {
  pair = await startHdfsPair({ pageSize: 2 });
  active = independentClient({ hostname: '127.0.0.1', port: pair.ports.nn2Http, username: USER });
}, 900_000);
afterAll(() => pair?.stop());

const connection = (host, extra, login = USER) =>
  JSON.stringify({ conn_type: 'webhdfs', host, login, extra });
const via = (...settings) => ({ HOWDAH_CONN_HDFS_DEFAULT: connection(...settings) });
const run = async (tasks, env) => verdicts(await projectOf(tasks, env).start());
const putAndSee = (path) =>
  inOrder(put('put', { content: 'x', remotePath: path }), sensor('see', { filepath: path }));

test.for([
  ['a standby and an active NameNode', () => via(pair.hosts.http)],
  ['TLS', () => via(pair.hosts.https, { use_ssl: true, ca: pair.ca })],
  ['HttpFS', () => via(pair.hosts.httpfs)],
])('odd names go through every operator over %s', async ([, env]) => {
  const root = newFolder();
  const paths = await roundTrip(root, ODD_NAMES, env());

  // That client encodes no path itself.
  const encoded = paths.map((path) => path.split('/').map(encodeURIComponent).join('/'));
  expect((await Promise.all(encoded.map((path) => active.read(path)))).map(String)).toEqual(
    ODD_NAMES,
  );
  expect(new Set(await active.namesIn(root))).toEqual(new Set(ODD_NAMES));
});

test('a name that Hadoop forbids is refused by name', async () => {
  const root = await active.folderOf({ a: 'x' });
  const long = '中'.repeat(86);
  const tasks = [
    put('colon', { content: 'x', remotePath: `${root}/{{ ts }}` }),
    put('long', { content: 'x', remotePath: `${root}/${long}` }),
    makeFolder('reserved', { path: `${root}/.snapshot` }),
    move('moved', { source: `${root}/a`, destination: `${root}/b:c` }),
  ];

  expect(await run(tasks, via(pair.hosts.http))).toEqual({
    colon: failure(`HDFS forbids ":" in names, as in "${root}/2026-01-05T00:00:00+00:00"`),
    long: failure(`name limit of ${long}`),
    reserved: failure('".snapshot" is a reserved name'),
    moved: failure('b:c'),
  });
  expect(await active.contents(root)).toEqual({ a: 'x' });
});

test('TLS refuses an unknown authority and another host name, unless told not to verify', async () => {
  const root = newFolder();
  const { https } = pair.hosts;
  const connections = {
    unknown: connection(https, { use_ssl: true }),
    misnamed: connection(https.replaceAll('127.0.0.1', 'localhost'), {
      use_ssl: true,
      ca: pair.ca,
    }),
    plain: connection(https),
    unverified: connection(https, { use_ssl: true, verify: false }),
  };

  expect(await putThroughEach(root, connections)).toEqual({
    unknown: failure('self-signed certificate. To trust it, name its authority in the extra "ca"'),
    misnamed: failure("does not match certificate's altnames"),
    plain: failure('Check the port and use_ssl'),
    unverified: `${root}/unverified`,
  });
  expect(await active.namesIn(root)).toEqual(['unverified']);
});

function putThroughEach(folder, connections) {
  const ids = Object.keys(connections);
  return run(
    ids.map((id) => put(id, { content: 'x', remotePath: `${folder}/${id}`, hdfsConnId: id })),
    Object.fromEntries(ids.map((id) => [`HOWDAH_CONN_${id.toUpperCase()}`, connections[id]])),
  );
}

test('proxy_user acts for a user whom the cluster allows, and for no other', async () => {
  const root = newFolder();
  await active.mkdir(root, '0777');
  const { http, httpfs } = pair.hosts;
  const actingFor = (host, user) => connection(host, { proxy_user: user }, 'etl');

  expect(
    await putThroughEach(root, {
      bob: actingFor(http, 'bob'),
      bob_httpfs: actingFor(httpfs, 'bob'),
      carol: actingFor(http, 'carol'),
      carol_httpfs: actingFor(httpfs, 'carol'),
    }),
  ).toEqual({
    bob: `${root}/bob`,
    bob_httpfs: `${root}/bob_httpfs`,
    carol: failure('etl is not allowed to impersonate carol'),
    carol_httpfs: failure('etl is not allowed to impersonate carol'),
  });
  expect((await active.list(root)).map(({ owner }) => owner)).toEqual(['bob', 'bob']);
});

test.for(['http', 'httpfs'])('a listing over %s is followed through its pages', async (kind) => {
  const root = newFolder();
  const names = ODD_NAMES.flatMap((name) => [1, 2, 3].map((n) => `${name} ${n}`)).sort();
  for (const name of names) await active.mkdir(`${root}/${encodeURIComponent(name)}`);

  expect(await run([sensor('all', { filepath: root })], via(pair.hosts[kind]))).toEqual({
    all: names.map((name) => `${root}/${name}`),
  });
});

test('in safe mode, reads go on and writes wait for its end, up to ready_timeout', async () => {
  const root = await active.folderOf({ a: 'x' });
  const write = (id) => put(id, { content: 'x', remotePath: `${root}/${id}`, hdfsConnId: id });
  const work = projectOf(
    [
      sensor('read', { filepath: `${root}/a`, hdfsConnId: 'patient' }),
      ...['hasty', 'patient', 'httpfs'].map(write),
    ],
    {
      HOWDAH_CONN_HASTY: connection(pair.hosts.http, { ready_timeout: '1s' }),
      HOWDAH_CONN_PATIENT: connection(pair.hosts.http),
      HOWDAH_CONN_HTTPFS: connection(pair.hosts.httpfs),
    },
  );
  await pair.safeMode('nn2', 'enter');
  const running = work.start();
  try {
    await expect.poll(() => work.waitsFor('hasty')).toBeTruthy();
    for (const id of ['patient', 'httpfs']) {
      await expect.poll(() => work.said(id)).toMatch(/safe mode.*Waiting up to 2m/);
    }
  } finally {
    await pair.safeMode('nn2', 'leave');
  }

  expect(verdicts(await running)).toEqual({
    read: [`${root}/a`],
    hasty: failure('safe mode'),
    patient: `${root}/patient`,
    httpfs: `${root}/httpfs`,
  });
  expect(await active.contents(root)).toEqual({ a: 'x', patient: 'x', httpfs: 'x' });
});

test.for(['http', 'httpfs'])('over %s, only the names of this cluster are taken', async (kind) => {
  const root = await active.folderOf({ a: 'x' });
  const { nn1Rpc, nn2Rpc, nn2Http, remote } = pair.ports;
  const own = ['pair', `127.0.0.1:${nn1Rpc}`, `localhost:${nn2Rpc}`, `127.0.0.1:${nn2Http}`];
  const others = ['remote', `127.0.0.1:${remote}`, 'unheard-of'];
  const tasks = [...own, ...others].map((name, n) =>
    sensor(`t${n}`, { filepath: `hdfs://${name}${root}/a` }),
  );

  const found = await run(tasks, via(pair.hosts[kind]));
  expect(tasks.map((_, n) => found[`t${n}`])).toEqual([
    ...own.map(() => [`${root}/a`]),
    ...others.map(() => failure('names another cluster')),
  ]);
});

test.for(['http', 'httpfs'])(
  'over %s, a delete goes to the trash of its encryption zone',
  async (kind) => {
    const root = await active.folderOf({ a: 'x', zone: null });
    await pair.encrypt(`${root}/zone`);
    await active.mkdir(`${root}/zone/b`);

    const path = [`${root}/a`, `${root}/zone/b`];
    expect(await run([remove('both', { path })], via(pair.hosts[kind]))).toEqual({ both: 2 });
    expect(await active.contents(`/user/${USER}/.Trash/Current${root}`)).toEqual({ a: 'x' });
    expect(await active.contents(root)).toEqual({
      [`zone/.Trash/${USER}/Current${root}/zone/b/`]: null,
    });
  },
);

test('behind a gateway that passes only WebHDFS, the nameservice is still known', async () => {
  const root = await active.folderOf({ a: 'x' });
  const port = await gateway(
    `127.0.0.1:${pair.ports.nn2Http}`,
    ({ url }) => !url.startsWith('/webhdfs/') && 404,
  );
  const tasks = ['pair', 'remote'].map((name) =>
    sensor(name, { filepath: `hdfs://${name}${root}` }),
  );

  expect(await run(tasks, via(`127.0.0.1:${port}`))).toEqual({
    pair: [`${root}/a`],
    remote: failure('names another cluster'),
  });
});

test('over HttpFS, a file keeps its access, also when a try dies between its two steps', async () => {
  const root = await active.folderOf({ a: 'old' });
  await active.grant(`${root}/a`, '600 bob:staff user:carol:r--');
  const before = await active.accessOf(`${root}/a`);
  let first;
  const port = await gateway(pair.hosts.httpfs, ({ url }) => {
    if (!first?.killed && url.includes('op=DELETE')) return () => first.kill('SIGKILL');
  });
  const work = projectOf(
    [put('put', { content: 'new', remotePath: `${root}/a`, overwrite: true })],
    via(`127.0.0.1:${port}`),
  );
  first = work.spawn();
  expect((await first).signal).toBe('SIGKILL');
  expect(await active.namesIn(root)).not.toContain('a');

  expect(verdicts(await work.start())).toEqual({ put: `${root}/a` });
  expect(await active.contents(root)).toEqual({ a: 'new' });
  expect(await active.accessOf(`${root}/a`)).toBe(before);
});

describe('when the first NameNode', () => {
  const alone = () => via(`127.0.0.1:${pair.ports.nn1Http}`, { ready_timeout: '1s' });

  /** The second is used, and with the first alone, nothing passes for missing or empty. */
  async function expectSecondToServe(fault) {
    const path = `${newFolder()}/a`;
    const [both, first] = await Promise.all([
      run([putAndSee(path)], via(pair.hosts.http)),
      run(
        [
          sensor('see', { filepath: path }),
          folderSensor('empty', { filepath: '/tmp', beEmpty: true }),
          move('move', { source: path, destination: `${path}2`, ignoreMissing: true }),
        ],
        alone(),
      ),
    ]);
    expect(both).toEqual({ put: path, see: [path] });
    expect(first).toEqual({ see: failure(fault), empty: failure(fault), move: failure(fault) });
  }

  test('is standby, the second is used', () => expectSecondToServe('List every NameNode'));

  test('is an observer, its stale answers are not used, even if /jmx is closed', async () => {
    await pair.makeObserver('nn1');
    const root = await active.folderOf({ a: 'x' });
    const observer = independentClient({
      hostname: '127.0.0.1',
      port: pair.ports.nn1Http,
      username: USER,
    });
    expect((await observer.call('GET', root, 'GETFILESTATUS')).status).toBe(404);

    await expectSecondToServe('its state is observer');
    const closed = await gateway(
      `127.0.0.1:${pair.ports.nn1Http}`,
      ({ url }) => url.startsWith('/jmx') && 403,
    );
    for (const host of [pair.hosts.http, `127.0.0.1:${closed},127.0.0.1:${pair.ports.nn2Http}`]) {
      expect(await run([sensor('see', { filepath: root })], via(host))).toEqual({
        see: [`${root}/a`],
      });
    }
  });

  test('is down, the second is used', async () => {
    await pair.kill('nn1');
    await expectSecondToServe('connection refused');
  });

  test('is starting, the second is used', async () => {
    await pair.kill('nn1');
    const end = await pair.holdInStartUp('nn1');
    await expectSecondToServe('startup mode').finally(end);
  });
});

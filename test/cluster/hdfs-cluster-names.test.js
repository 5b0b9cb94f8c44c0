import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import {
  copy,
  failure,
  folderSensor,
  get,
  independentClient,
  makeFolder,
  move,
  projectOf,
  put,
  remove,
  sensor,
  task,
  verdicts,
} from '../hdfs-dags.js';
import { gateway } from '../hdfs-gateway.js';
import { project } from '../support.js';

const { env } = inject('sandbox');
const url = new URL(env.HOWDAH_CONN_HDFS_DEFAULT);
const { contents, folderOf } = independentClient(url);
const [, RPC] = /rpc-address[^]*?<value>(.*?)</.exec(
  readFileSync(join(env.HADOOP_CONF_DIR, 'hdfs-site.xml'), 'utf8'),
);
const REFUSED = failure('names another cluster');

test('every task and sync refuse a path on another cluster, and change nothing', async () => {
  const root = await folderOf({ a: 'A' });
  const [own, other] = [`${root}/a`, `hdfs://other-cluster${root}/a`];
  const tasks = [
    put('put', { content: 'x', remotePath: other, overwrite: true }),
    get('get', { remotePath: other, localPath: 'a' }),
    copy('copy_from', { source: other, destination: `${root}/b` }),
    copy('copy_to', { source: own, destination: `${other}2` }),
    move('move_from', { source: other, destination: `${root}/b`, ignoreMissing: true }),
    move('move_to', { source: own, destination: `${other}2` }),
    remove('delete', { path: [own, other] }),
    makeFolder('mkdir', { path: `${other}2` }),
    sensor('sensor', { filepath: [`${root}/never`, other], timeout: '1d' }),
    sensor('marker', { filepath: `${root}/never`, successMarker: other, timeout: '1d' }),
    folderSensor('empty', { filepath: [root, other], beEmpty: true, timeout: '1d' }),
    task('HiveExportOperator', 'export', { hql: 'SELECT 1', remotePath: `${other}2` }),
  ];

  expect(Object.values(verdicts(await projectOf(tasks, env).start()))).toEqual(
    tasks.map(() => REFUSED),
  );
  expect(await contents(root)).toEqual({ a: 'A' });
  const sync = (name) => project({}, env).howdah(['sync', '--from', `hdfs://${name}${root}`]);
  expect(await sync('other-cluster')).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining('names another cluster'),
  });
  expect(await sync('sandbox')).toMatchObject({ exitCode: 0 });
});

async function sensing(names, host) {
  const root = await folderOf({ a: 'A' });
  const run = await projectOf(
    names.map((name, n) => sensor(`t${n}`, { filepath: `hdfs://${name}${root}` })),
    { HOWDAH_CONN_HDFS_DEFAULT: `webhdfs://${url.username}@${host}` },
  ).start();
  return { states: names.map((_, n) => run.task(`t${n}`).state) };
}

test("the cluster's own names work, and its host with another port does not", async () => {
  const own = ['sandbox', RPC, RPC.replace('127.0.0.1', 'localhost'), url.host, url.hostname];
  const { states } = await sensing([...own, `${url.hostname}:1`], url.host);
  expect(states).toEqual([...own.map(() => 'success'), 'failed']);
});

test.each([404, 502, 503])(
  "behind a gateway that answers %i outside WebHDFS, the NameNode's redirect tells its address",
  async (status) => {
    const port = await gateway(
      url.host,
      ({ url: path }) => !path.startsWith('/webhdfs/') && status,
    );
    const { states } = await sensing(['', RPC, `${url.hostname}:1`], `127.0.0.1:${port}`);
    expect(states).toEqual(['success', 'success', 'failed']);
  },
);

test('behind a gateway that passes only reads and /jmx, that page tells its address', async () => {
  const port = await gateway(
    url.host,
    ({ url: path, method }) => (method !== 'GET' || path.startsWith('/conf')) && 403,
  );
  const { states } = await sensing([RPC, 'other-cluster'], `127.0.0.1:${port}`);
  expect(states).toEqual(['success', 'failed']);
});

test('where /conf is closed, no task acts on a name that cannot be checked', async () => {
  const port = await gateway(url.host, ({ url: path }) => path.startsWith('/conf') && 403);
  const root = await folderOf({ a: 'A' });
  const other = `hdfs://other-cluster${root}/a`;
  const tasks = [
    get('get', { remotePath: other, localPath: 'a' }),
    put('put', { content: 'x', remotePath: other, overwrite: true }),
    remove('delete', { path: other }),
    sensor('sensor', { filepath: other }),
  ];
  const connection = { HOWDAH_CONN_HDFS_DEFAULT: `webhdfs://${url.username}@127.0.0.1:${port}` };

  expect(Object.values(verdicts(await projectOf(tasks, connection).start()))).toEqual(
    tasks.map(() => failure('cannot be checked')),
  );
  expect(await contents(root)).toEqual({ a: 'A' });
});

test('a brief outage does not pass for a closed /conf', async () => {
  let faults = 2;
  const port = await gateway(url.host, () => faults-- > 0 && 503);
  expect((await sensing(['sandbox'], `127.0.0.1:${port}`)).states).toEqual(['success']);
});

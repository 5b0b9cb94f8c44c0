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
  return { log: run.log, states: names.map((_, n) => run.task(`t${n}`).state) };
}

test("the cluster's own names work, and its host with another port does not", async () => {
  const own = ['sandbox', RPC, RPC.replace('127.0.0.1', 'localhost'), url.host, url.hostname];
  const { states } = await sensing([...own, `${url.hostname}:1`], url.host);
  expect(states).toEqual([...own.map(() => 'success'), 'failed']);
});

test("behind a gateway that passes only WebHDFS, the NameNode's redirect tells its address", async () => {
  const port = await gateway(url.host, (request) => !request.url.startsWith('/webhdfs/') && 404);
  const { states } = await sensing(['sandbox', RPC, `${url.hostname}:1`], `127.0.0.1:${port}`);
  expect(states).toEqual(['success', 'success', 'failed']);
});

test('behind a gateway that tells no name, any is taken, and the log says so', async () => {
  const port = await gateway(
    url.host,
    ({ url: path, method }) => (method !== 'GET' || !path.startsWith('/webhdfs/')) && 403,
  );
  const { states, log } = await sensing(['sandbox'], `127.0.0.1:${port}`);
  expect(states).toEqual(['success']);
  expect(await log('t0')).toContain('sandbox is taken to be one');
});

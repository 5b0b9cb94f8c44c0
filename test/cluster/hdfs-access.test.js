// No write lets anyone read what they could not read before.
import { chmodSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, inject, test } from 'vitest';
import {
  copy,
  failure,
  get,
  independentClient,
  inOrder,
  makeFolder,
  move,
  projectOf,
  put,
  task,
  verdicts,
} from '../hdfs-dags.js';
import { gateway } from '../hdfs-gateway.js';

const { env } = inject('sandbox');
const url = new URL(env.HOWDAH_CONN_HDFS_DEFAULT);
const { accessOf, contents, folderOf, grant, list } = independentClient(url);
const ME = `${url.username}:supergroup`;
const asEtl = { HOWDAH_CONN_HDFS_DEFAULT: `webhdfs://etl@${url.host}` };

/** A folder that anyone may write, with these files, each holding its name, and their access. */
async function folderWith(files) {
  const names = Object.keys(files);
  const root = await folderOf(
    Object.fromEntries(names.map((name) => [name, name.endsWith('/') ? null : name])),
  );
  await grant(root, `777 ${ME}`);
  for (const name of names) await grant(`${root}/${name}`, files[name]);
  return root;
}

async function expectAccess(root, expected) {
  const found = Object.keys(expected).map(async (name) => [
    name,
    await accessOf(`${root}/${name}`),
  ]);
  expect(Object.fromEntries(await Promise.all(found))).toEqual(expected);
}

const over = (root, operator) => (name, source) =>
  operator(name, { source: `${root}/${source}`, destination: `${root}/${name}`, overwrite: true });

test('a put, an export, a copy and a move keep the access of the file that they replace', async () => {
  const access = '640 hive:staff user:bob:r--,group::r--';
  const root = await folderWith({
    put: access,
    export: access,
    copy: access,
    move: access,
    private: '600 hive:staff',
    shared: '664 hive:staff',
    a: `644 ${ME}`,
    b: `644 ${ME}`,
  });
  const seen = new Set();
  const port = await gateway(url.host, async () => {
    for (const { pathSuffix: name } of await list(root)) {
      if (name.startsWith('.howdah'))
        seen.add(await accessOf(`${root}/${name}`).catch(() => '600'));
    }
  });
  const replace = (name) =>
    put(name, { content: 'new', remotePath: `${root}/${name}`, overwrite: true });
  const work = projectOf(
    [
      inOrder(
        replace('put'),
        replace('private'),
        put('shared', {
          localPath: 'd.js',
          remotePath: `${root}/shared`,
          overwrite: true,
          hdfsConnId: 'direct',
        }),
        task('HiveExportOperator', 'export', {
          hql: 'SELECT 1 AS a',
          remotePath: `${root}/export`,
          overwrite: true,
        }),
        over(root, copy)('copy', 'a'),
        over(root, move)('move', 'b'),
      ),
    ],
    {
      ...env,
      HOWDAH_CONN_HDFS_DEFAULT: `webhdfs://${url.username}@127.0.0.1:${port}`,
      HOWDAH_CONN_DIRECT: url.href,
    },
  );
  chmodSync(join(work.dir, 'dags/d.js'), 0o644);

  expect((await work.start()).state).toBe('success');
  expect(await contents(root)).toMatchObject({
    put: 'new',
    export: 'a\n1\n',
    copy: 'a',
    move: 'b',
  });
  await expectAccess(root, {
    put: access,
    export: access,
    copy: access,
    move: access.replace('hive', url.username),
    private: '600 hive:staff',
    shared: '664 hive:staff',
  });
  // Before each request, every hidden upload was private or had its final access.
  const open = [...seen].filter((each) => !each.startsWith('600'));
  expect(new Set(open.map((each) => each.replace(url.username, 'hive')))).toEqual(
    new Set([access]),
  );
});

test('a user who cannot keep the group narrows the file, or is refused', async () => {
  const root = await folderWith({
    closed: '640 hive:staff',
    open: '644 hive:staff',
    barred: '604 hive:staff',
    named: '640 hive:staff user:bob:r--',
    refused: '600 etl:staff',
    moved: '644 hive:staff',
    a: '644 ftp:ftp',
    b: '640 ftp:ftp',
  });
  const work = projectOf(
    [
      ...['closed', 'open', 'barred', 'named'].map((name) =>
        put(name, { content: 'new', remotePath: `${root}/${name}`, overwrite: true }),
      ),
      over(root, move)('refused', 'a'),
      over(root, move)('moved', 'b'),
    ],
    asEtl,
  );
  const run = await work.start();

  expect(verdicts(run).refused).toEqual(failure('only its owner ftp can change that'));
  expect(await contents(root)).toMatchObject({
    closed: 'new',
    refused: 'refused',
    a: 'a',
    moved: 'b',
  });
  await expectAccess(root, {
    closed: '600 etl:supergroup',
    open: '644 etl:supergroup',
    barred: '600 etl:supergroup',
    named: '640 etl:supergroup user:bob:r--,group::---',
    refused: '600 etl:staff',
    moved: '640 ftp:ftp',
  });
  expect(await run.log('closed')).toContain('goes from 640 staff to 600 supergroup');
});

test('a copy, a move or a put is no more readable than its source', async () => {
  const root = await folderWith({
    'tree/': '750 hive:staff',
    'tree/open': '666 hive:staff',
    'tree/named': '600 hive:staff user:bob:r--',
    'tree/private/': '700 hive:staff',
    'landing/': `755 ${ME} default:user:carol:rwx`,
    secret: '600 hive:staff',
    leaving: '600 hive:staff',
    copied: '644 bob:users',
    moved: '644 bob:users',
    put: '644 bob:users',
  });
  const work = projectOf(
    [
      copy('tree', { source: `${root}/tree`, destination: `${root}/new/` }),
      copy('landing', { source: `${root}/secret`, destination: `${root}/landing/` }),
      over(root, copy)('copied', 'secret'),
      over(root, move)('moved', 'leaving'),
      put('put', { localPath: 'key', remotePath: `${root}/put`, overwrite: true }),
      put('key', { localPath: 'key', remotePath: `${root}/key` }),
    ],
    env,
  );
  work.write('dags/key', 'x');
  chmodSync(join(work.dir, 'dags/key'), 0o600);

  expect((await work.start()).state).toBe('success');
  const me = url.username;
  await expectAccess(root, {
    'new/tree': `750 ${me}:staff`,
    'new/tree/open': `644 ${me}:staff`,
    'new/tree/named': `640 ${me}:staff user:bob:r--,group::---`,
    'new/tree/private': `700 ${me}:staff`,
    'landing/secret': `600 ${me}:staff`,
    copied: `600 ${me}:users`,
    moved: '600 hive:users',
    put: '600 bob:users',
    key: `600 ${ME}`,
  });
});

test("new folders and files get what Hadoop's shell gives them, with and without a default ACL", async () => {
  const root = await folderWith({
    'acl/': `770 ${ME} default:user:bob:rwx,default:other::---`,
    a: `644 ${ME}`,
  });
  const folders = [root, `${root}/acl`];
  const work = projectOf(
    folders.flatMap((folder, n) => [
      put(`put${n}`, { content: 'x', remotePath: `${folder}/put/b/c` }),
      copy(`copy${n}`, { source: `${root}/a`, destination: `${folder}/copy/b/c` }),
      makeFolder(`mkdir${n}`, { path: `${folder}/mkdir/b` }),
    ]),
    env,
  );
  const dfs = (...args) => execa('hdfs', ['dfs', ...args], { env });
  const shell = dfs('-mkdir', '-p', ...folders.map((folder) => `${folder}/shell/b`)).then(() =>
    dfs('-touchz', ...folders.map((folder) => `${folder}/shell/b/c`)),
  );
  expect((await work.start()).state).toBe('success');
  await shell;

  for (const folder of folders) {
    const [top, inner, file] = await Promise.all(
      ['', '/b', '/b/c'].map((path) => accessOf(`${folder}/shell${path}`)),
    );
    await expectAccess(folder, {
      put: top,
      'put/b': inner,
      'put/b/c': file,
      copy: top,
      'copy/b/c': file,
      mkdir: top,
      'mkdir/b': inner,
    });
  }
  expect(await accessOf(`${root}/put`)).toBe(`755 ${ME}`);
});

test('a download or a local export is no more readable than its source, or than what it replaces', async () => {
  const root = await folderWith({
    'tree/': '700 hive:staff',
    'tree/named': '600 hive:staff user:bob:r--',
    open: '644 hive:staff',
    secret: '600 hive:staff',
  });
  const from = (name, source) =>
    get(name, { remotePath: `${root}/${source}`, localPath: name, overwrite: true });
  const work = projectOf(
    [
      from('tree', 'tree'),
      from('private', 'open'),
      from('shared', 'open'),
      from('public', 'secret'),
      task('HiveExportOperator', 'export', {
        hql: 'SELECT 1',
        localPath: 'export',
        overwrite: true,
      }),
    ],
    env,
  );
  const local = (name) => join(work.dir, 'dags', name);
  for (const [name, mode] of Object.entries({
    private: 0o600,
    shared: 0o660,
    public: 0o644,
    export: 0o640,
  })) {
    work.write(`dags/${name}`, 'old');
    chmodSync(local(name), mode);
  }

  expect((await work.start()).state).toBe('success');
  const names = ['tree', 'tree/named', 'private', 'shared', 'public', 'export'];
  expect(names.map((name) => (statSync(local(name)).mode & 0o777).toString(8))).toEqual([
    '700',
    '600',
    '600',
    '660',
    '600',
    '640',
  ]);
});

test.each([
  ['027', '750', '640'],
  ['000', '755', '644'],
])("under the server's umask %s, folders get %s and files %s", async (value, folder, file) => {
  const root = await folderWith({ a: `644 ${ME}` });
  const setting = JSON.stringify({ property: { key: 'fs.permissions.umask-mode', value } });
  const port = await gateway(
    url.host,
    (request) => request.url.startsWith('/conf') && ((_, response) => response.end(setting)),
  );
  await projectOf([put('put', { content: 'x', remotePath: `${root}/b/c` })], {
    HOWDAH_CONN_HDFS_DEFAULT: `webhdfs://${url.username}@127.0.0.1:${port}`,
  }).start();

  await expectAccess(root, { b: `${folder} ${ME}`, 'b/c': `${file} ${ME}` });
});

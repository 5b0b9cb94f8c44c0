import { randomUUID } from 'node:crypto';
import { expect, inject, test } from 'vitest';
import {
  failure,
  independentClient,
  inOrder,
  makeFolder,
  projectOf,
  put,
  remove,
  verdicts,
} from '../hdfs-dags.js';
import { gateway } from '../hdfs-gateway.js';

const url = new URL(inject('sandbox').env.HOWDAH_CONN_HDFS_DEFAULT);
const { accessOf, contents, grant, mkdir } = independentClient(url);

/** A user with a trash of their own, and a folder of theirs with these files. */
async function newUser(files) {
  const name = `u${randomUUID().slice(0, 8)}`;
  const root = await independentClient({
    hostname: url.hostname,
    port: url.port,
    username: name,
  }).folderOf(files);
  const via = (host) => ({ HOWDAH_CONN_HDFS_DEFAULT: `webhdfs://${name}@${host}` });
  const run = async (tasks, host = url.host) => verdicts(await projectOf(tasks, via(host)).start());
  return { name, root, via, run, trash: `/user/${name}/.Trash` };
}

test('a delete goes to the trash, unless it is told to skip it or is in the trash', async () => {
  const { name, root, run, trash } = await newUser({ a: 'A', 'tree/b': 'B', c: 'C', d: 'D' });

  expect(
    await run([
      inOrder(
        remove('trashed', {
          path: ['a', 'tree', 'tree/b', 'd'].map((each) => `${root}/${each}`),
          recursive: true,
        }),
        remove('skipped', { path: `${root}/c`, skipTrash: true }),
        remove('emptied', { path: `${trash}/Current${root}/d` }),
        remove('home', { path: `/user/${name}`, recursive: true }),
      ),
    ]),
  ).toEqual({ trashed: 4, skipped: 1, emptied: 1, home: failure('holds the trash') });
  expect(await contents(root)).toEqual({});
  expect(await contents(`${trash}/Current`)).toEqual({
    [`${root.slice(1)}/a`]: 'A',
    [`${root.slice(1)}/tree/b`]: 'B',
  });
  expect(await accessOf(trash)).toMatch(/^700 /);
});

test('the trash keeps all that had one name, be it a file or a folder', async () => {
  const { root, run, trash } = await newUser({ a: '1' });
  const path = `${root}/a`;

  await run([
    inOrder(
      remove('first', { path }),
      put('again', { content: '2', remotePath: path }),
      remove('second', { path }),
      put('under', { content: '3', remotePath: `${path}/b` }),
      remove('third', { path: `${path}/b` }),
    ),
  ]);
  const kept = Object.entries(await contents(`${trash}/Current${root}`));
  expect(kept.map(([name, text]) => `${name.replace(/\d{13}/, 'TIME')} ${text}`).sort()).toEqual([
    'a 1',
    'aTIME 2',
    'aTIME/b 3',
  ]);
});

test('what cannot go to the trash, or may not be deleted, stays', async () => {
  const [homeless, user] = [await newUser({ a: 'A' }), await newUser({ 'tree/theirs/a': 'A' })];
  await mkdir(`/user/${homeless.name}`, '0755');
  await grant(`${user.root}/tree/theirs`, '755 hive:staff');

  expect(await homeless.run([remove('a', { path: `${homeless.root}/a` })])).toEqual({
    a: failure('set skipTrash: true'),
  });
  expect(await user.run([remove('tree', { path: `${user.root}/tree`, recursive: true })])).toEqual({
    tree: failure('Permission denied'),
  });
  expect(await contents(homeless.root)).toEqual({ a: 'A' });
  expect(await contents(user.root)).toEqual({ 'tree/theirs/a': 'A' });
});

test('a lost reply and a crash leave each file in the trash once', async () => {
  const { root, via, trash } = await newUser({ a: 'A', b: 'B', c: 'C' });
  let renames = 0;
  const port = await gateway(url.host, (request) => {
    if (!request.url.includes('op=RENAME')) return undefined;
    renames += 1;
    if (renames === 1) return (_, response) => response.destroy();
    return renames === 3 && (() => first.kill('SIGKILL'));
  });
  const work = projectOf(
    [remove('all', { path: `${root}/*`, allowGlob: true })],
    via(`127.0.0.1:${port}`),
  );
  const first = work.spawn();
  expect((await first).signal).toBe('SIGKILL');

  expect(verdicts(await work.start())).toEqual({ all: 1 });
  expect(await contents(`${trash}/Current${root}`)).toEqual({ a: 'A', b: 'B', c: 'C' });
});

test.each([
  ['keeps no trash, deletes for good', 200, { FsServerDefaults: { trashInterval: 0 } }, []],
  [
    'will not say, uses the trash',
    400,
    { RemoteException: { exception: 'QueryParamException' } },
    ['a'],
  ],
])('where the server %s', async (_, status, json, kept) => {
  const { root, run, trash } = await newUser({ a: 'A' });
  const port = await gateway(
    url.host,
    (request) =>
      request.url.includes('GETSERVERDEFAULTS') &&
      ((_, response) => response.writeHead(status).end(JSON.stringify(json))),
  );
  const current = `${trash}/Current${root}`;

  expect(
    await run(
      [makeFolder('trash', { path: current }), remove('a', { path: `${root}/a` })],
      `127.0.0.1:${port}`,
    ),
  ).toMatchObject({ a: 1 });
  expect(await contents(root)).toEqual({});
  expect(Object.keys(await contents(current))).toEqual(kept);
});

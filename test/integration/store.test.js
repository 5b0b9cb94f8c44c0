// What every store must do. It runs on SQLite and on PostgreSQL.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readGraph, readVerifiedFiles, saveBundle } from '../../dist/src/store/bundles.js';
import { readLog, saveLogChunks } from '../../dist/src/store/logs.js';
import { openStore } from '../../dist/src/store/open.js';
import { listPools, savePool } from '../../dist/src/store/pools.js';
import { post } from '../../dist/src/store/post.js';
import { openSqlite } from '../../dist/src/store/sqlite.js';
import { databaseOf } from '../databases.js';
import { dagFile, project, ROOT } from '../support.js';

async function open(settings) {
  const store = await openStore({ ...settings, lease: 30_000 });
  onTestFinished(() => store.close());
  return store;
}

function emptyHome() {
  const home = mkdtempSync(join(tmpdir(), 'howdah-store-'));
  const database = databaseOf(home);
  onTestFinished(() => (database.drop(), rmSync(home, { recursive: true })));
  return { home, databaseUrl: database.env.HOWDAH_DATABASE_URL };
}

const pool = (name, slots = 1, description = '') => ({ name, slots, description });
const names = async (store) => (await listPools(store.db)).map(({ name }) => name);

test('a write that fails leaves nothing, and the next one goes through', async () => {
  const store = await open(emptyHome());
  const insert = (tx) => tx.insertInto('pools').values(pool('a')).execute();
  const thrown = store.write((tx) => insert(tx).then(() => Promise.reject(new Error('mine'))));
  await expect(thrown).rejects.toThrow('mine');
  await expect(store.write((tx) => insert(tx).then(() => insert(tx)))).rejects.toThrow(/unique/i);
  expect(await store.write((tx) => savePool(tx, pool('b')).then(() => 'done'))).toBe('done');
  expect(await names(store)).toEqual(['b']);
});

test.each([
  ['at the commit', () => undefined],
  ['at the next read', (tx) => listPools(tx)],
])('a change that nobody waits for fails its write %s, with its own cause', async (_, next) => {
  const store = await open(emptyHome());
  const insert = (tx, name) => post(tx, tx.insertInto('pools').values(pool(name)));
  const doubled = store.write(async (tx) => {
    for (const name of ['a', 'a', 'c']) await insert(tx, name);
    await next(tx);
  });
  await expect(doubled).rejects.toThrow(/unique/i);
  const seen = await store.write((tx) => insert(tx, 'b').then(() => listPools(tx)));
  expect(seen).toEqual([pool('b')]);
  expect(await names(store)).toEqual(['b']);
});

test('writers take turns, within a process and across processes that start together', async () => {
  const settings = emptyHome();
  const script = `
    const { openStore } = await import('./dist/src/store/open.js');
    const { listPools, savePool } = await import('./dist/src/store/pools.js');
    const store = await openStore(JSON.parse(process.env.SETTINGS));
    const count = () => store.write(async (tx) => {
      const [{ slots = 0 } = {}] = await listPools(tx);
      await new Promise(setImmediate);
      await savePool(tx, { name: 'count', slots: slots + 1, description: '' });
    });
    await Promise.all(Array.from({ length: 50 }, count));
    await store.close();`;
  const env = { SETTINGS: JSON.stringify({ ...settings, lease: 30_000 }) };
  const count = () => execa('node', ['--input-type=module', '-e', script], { cwd: ROOT, env });
  await Promise.all([count(), count(), count()]);
  expect(await listPools((await open(settings)).db)).toEqual([pool('count', 150)]);
});

test("another's write shows only once it is committed, and wakes those who watch", async () => {
  const settings = emptyHome();
  const [writer, reader] = [await open(settings), await open(settings)];
  let seen;
  onTestFinished(reader.watch(async () => (seen = await names(reader))));
  await writer.write(async (tx) => {
    await savePool(tx, pool('a'));
    await nextTurn();
    expect(await names(reader)).toEqual([]);
  });
  await expect.poll(() => seen).toEqual(['a']);
  await writer.write((tx) => savePool(tx, pool('b')));
  await expect.poll(() => seen).toEqual(['a', 'b']);
});

test('text and whole numbers come back as they were, in the order of their bytes', async () => {
  const store = await open(emptyHome());
  const text = fc.string({ unit: 'binary' }).filter((it) => !it.includes('\0'));
  const pools = fc.uniqueArray(fc.tuple(text, fc.maxSafeInteger(), text), {
    selector: ([name]) => name,
  });
  const property = fc.asyncProperty(pools, async (rows) => {
    const saved = rows.map((row) => pool(...row));
    await store.write(async (tx) => {
      await tx.deleteFrom('pools').execute();
      for (const row of saved) await savePool(tx, row);
    });
    const inOrder = saved.sort((a, b) => Buffer.from(a.name).compare(Buffer.from(b.name)));
    expect(await listPools(store.db)).toEqual(inOrder);
  });
  await fc.assert(property, { seed: 5, numRuns: 40 });
});

test('an empty list matches nothing, and a count is a number', async () => {
  const store = await open(emptyHome());
  await store.write((tx) => savePool(tx, pool('a')));
  const count = store.db.selectFrom('pools').select(({ fn }) => fn.countAll().as('n'));
  expect(await count.where('name', 'in', []).execute()).toEqual([{ n: 0 }]);
  expect(await count.where('name', 'not in', []).execute()).toEqual([{ n: 1 }]);
});

test('a bundle comes back byte for byte, or not at all', async () => {
  const store = await open(emptyHome());
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const bundle = { spec: { dagId: 'd' }, entry: '/d.js', files: new Map([['/d.js', bytes]]) };
  const hash = await store.write((tx, now) => saveBundle(tx, bundle, now));
  expect(await readVerifiedFiles(store.db, hash)).toEqual(bundle.files);
  const content = bytes.subarray(1);
  await store.write((tx) => tx.updateTable('blobs').set({ content }).execute());
  await expect(readVerifiedFiles(store.db, hash)).rejects.toThrow('do not match its hash');
});

test('a log may hold a NUL, a chunk may come twice, and a backup has both', async () => {
  const work = project({
    'dags/d.js': dagFile(
      'd',
      `new BashOperator({ dag, taskId: 't', bashCommand: 'echo -n a; head -c 1 /dev/zero; echo b' });`,
    ),
  });
  const ran = await work.run('d');
  expect(await ran.log('t')).toMatch(/^a.b$/m);

  const store = await open({ home: work.home, databaseUrl: work.databaseUrl });
  const [{ id, logLength: start }] = work.query('select * from attempts');
  await store.write((tx) => saveLogChunks(tx, id, [{ start, text: 'once' }]));
  await store.write((tx) => saveLogChunks(tx, id, [{ start, text: 'once, and more' }]));
  await store.backup(join(work.dir, 'copy.db'));
  const copy = await openSqlite(join(work.dir, 'copy.db'));
  onTestFinished(() => copy.close());
  let log = '';
  for await (const { text } of readLog(copy.db, id)) log += text;
  expect(log).toMatch(/\na.b\n.*Succeeded\.\nonce, and more$/s);
});

test('a version stays in memory only while it is being read', async () => {
  const store = await open(emptyHome());
  const save = (dagId) => {
    const bundle = { spec: { dagId, tasks: [] }, entry: '/d.ts', files: new Map() };
    return store.write((tx, now) => saveBundle(tx, bundle, now));
  };
  const [busy, idle] = [await save('busy'), await save('idle')];
  const first = { busy: await readGraph(store.db, busy), idle: await readGraph(store.db, idle) };
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() });
  onTestFinished(() => vi.useRealTimers());
  for (let minute = 0; minute < 5; minute += 1) {
    vi.advanceTimersByTime(60_000);
    expect(await readGraph(store.db, busy)).toBe(first.busy);
  }
  expect(await readGraph(store.db, idle)).not.toBe(first.idle);
});

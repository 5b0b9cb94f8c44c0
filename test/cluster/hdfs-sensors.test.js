import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import {
  copy,
  failure,
  folderSensor,
  get,
  independentClient,
  move,
  newFolder,
  PATIENT,
  projectOf,
  regexSensor,
  sensor,
  verdicts,
} from '../hdfs-dags.js';

const { env } = inject('sandbox');
const url = new URL(env.HOWDAH_CONN_HDFS_DEFAULT);
const { write, folderOf, namesIn, call } = independentClient(url);
const address = (path, op) =>
  `http://${url.host}/webhdfs/v1${path}?user.name=${url.username}&op=${op}`;
const erase = (path) => fetch(address(path, 'DELETE&recursive=true'), { method: 'DELETE' });
const under = (root, ...paths) => paths.map((path) => `${root}/${path}`);

/** Writes the start of a file under its final name. The returned function finishes it. */
async function beginFile(path) {
  const { headers } = await fetch(address(path, 'CREATE'), { method: 'PUT', redirect: 'manual' });
  const upload = request(headers.get('location'), { method: 'PUT' }).on('error', () => {});
  onTestFinished(() => upload.destroy());
  upload.write(Buffer.alloc(200_000));
  await expect.poll(async () => (await fetch(address(path, 'GETFILESTATUS'))).status).toBe(200);
  return () => once(upload.end('the rest'), 'response');
}

describe('a sensor keeps waiting', () => {
  test('for a file that is open for writing, until it is closed', async () => {
    const root = await folderOf({ whole: 'x' });
    const finish = await beginFile(`${root}/growing`);
    const work = projectOf(
      [
        sensor('file', { filepath: `${root}/growing`, ...PATIENT }),
        folderSensor('folder', { filepath: root, ...PATIENT }),
        sensor('regardless', { filepath: `${root}/growing`, ignoreCopying: false }),
      ],
      env,
    );
    const running = work.start();
    for (const id of ['file', 'folder']) {
      await expect.poll(() => work.waitsFor(id)).toBe(`${root}/growing is still being written.`);
    }

    await finish();
    expect(verdicts(await running)).toEqual({
      file: under(root, 'growing'),
      folder: under(root, 'growing', 'whole'),
      regardless: under(root, 'growing'),
    });
  });

  test('through _SUCCESS ahead of the data, _temporary and _COPYING_, until all is there', async () => {
    const root = await folderOf({ _SUCCESS: '' });
    const work = projectOf(
      [sensor('wait', { filepath: root, successMarker: true, ...PATIENT })],
      env,
    );
    const running = work.start();
    const untilItSees = (words) => expect.poll(() => work.waitsFor('wait')).toContain(words);
    await untilItSees('holds no data yet');

    await write(`${root}/_temporary/0/part-1`, 'x');
    await write(`${root}/part-0`, 'x');
    await untilItSees(`A job is still writing: ${root}/_temporary exists`);

    await write(`${root}/part-1._COPYING_`, 'x');
    await erase(`${root}/_temporary`);
    await untilItSees('part-1._COPYING_ is still being copied');

    const rename = `RENAME&destination=${root}/part-1`;
    await fetch(address(`${root}/part-1._COPYING_`, rename), { method: 'PUT' });
    expect(verdicts(await running)).toEqual({ wait: under(root, 'part-0', 'part-1') });
    expect(await work.said('wait')).toContain('_SUCCESS is older than the data');
  });

  test('with stableFor, from the start again whenever the files change', async () => {
    const root = await folderOf({ a: '1' });
    const quiet = await folderOf({ a: '1' });
    const work = projectOf(
      [
        sensor('busy', { filepath: root, stableFor: '1h', ...PATIENT, timeout: '2h' }),
        sensor('quiet', { filepath: quiet, stableFor: '1s', ...PATIENT }),
      ],
      env,
    );
    void work.spawn();
    const deadline = async (files) => {
      await expect.poll(() => work.waitsFor('busy')).toContain(`${files} must hold still until`);
      return Date.parse(/until (.*)\.$/.exec(work.waitsFor('busy'))[1]);
    };

    const first = await deadline('1 file of 1 bytes');
    await write(`${root}/b`, '23');
    expect(await deadline('2 files of 3 bytes')).toBeGreaterThan(first);
    await expect.poll(() => work.said('quiet')).toMatch(/must hold still[^]*Found \S+\/a\./);
  });
});

test('HdfsSensor needs its marker, its number of files and each path of a list', async () => {
  const root = await folderOf({
    'done/a': 'x',
    'done/b': 'x',
    'done/_SUCCESS': '',
    'open/a': 'x',
    'deep/h=1/a': 'x',
    'deep/h=2/_temporary/a': 'x',
    'job/part-0': 'x',
    'job/_temporary': null,
    '2026-01-05.ok': '',
  });
  const at = (taskId, paths, options) =>
    sensor(taskId, { filepath: under(root, ...[paths].flat()), ...options });
  const run = await projectOf(
    [
      at('marked', 'done', { successMarker: true }),
      at('unmarked', 'open', { successMarker: true }),
      at('one_unmarked', '{done,open}/a', { successMarker: true }),
      at('other_marker', 'done', { successMarker: '_DONE' }),
      at('far_marker', 'open', { successMarker: `${root}/{{ ds }}.ok` }),
      at('enough', 'done', { minFiles: 2 }),
      at('too_few', 'done', { minFiles: 3 }),
      at('all_there', ['open/a', 'done/b']),
      at('one_missing', ['open/a', 'open/b']),
      at('deep', 'deep/h=1', { recursive: true }),
      at('deep_job', 'deep', { recursive: true }),
      at('glob_beside_job', 'job/part-*'),
    ],
    env,
  ).start();

  expect(verdicts(run)).toEqual({
    marked: under(root, 'done/a', 'done/b'),
    unmarked: failure(`The marker ${root}/open/_SUCCESS is not there yet`),
    one_unmarked: failure(`The marker ${root}/open/_SUCCESS is not there yet`),
    other_marker: failure(`The marker ${root}/done/_DONE is not there yet`),
    far_marker: under(root, 'open/a'),
    enough: under(root, 'done/a', 'done/b'),
    too_few: failure('has 2 of the 3 files needed'),
    all_there: under(root, 'open/a', 'done/b'),
    one_missing: failure(`Nothing in HDFS matches ${root}/open/b`),
    deep: under(root, 'deep/h=1/a'),
    deep_job: failure('h=2/_temporary exists'),
    glob_beside_job: failure('job/_temporary exists'),
  });
});

test('a sensor waits for a job that writes under or above its path, and for no other', async () => {
  const attempt = '_temporary/0/_temporary/attempt_1';
  const root = await folderOf({
    'only/dt=1/_temporary/0': null,
    'mixed/dt=1/a': 'x',
    'mixed/dt=2/h=1/a': 'x',
    'mixed/dt=2/h=2/_temporary': null,
    'deep/a/b/_temporary': null,
    'copy/a/b._COPYING_': 'x',
    'copy/done/b': 'x',
    'unrelated/a/b': 'x',
    'unrelated/a/job/_temporary': null,
    'table/dt=0/part-0': 'x',
    'table/dt=1/part-0': 'x',
    [`table/${attempt}/dt=1/part-1`]: 'x',
    'table/dt=2/part-0': 'x',
    'table/dt=3/part-0': 'x',
    'table/dt=3/_SUCCESS': '',
    'sibling/a/part-0': 'x',
    'sibling/b/_temporary': null,
  });
  const at = (taskId, path) => sensor(taskId, { filepath: `${root}/${path}` });
  const run = await projectOf(
    [
      ...['only', 'mixed', 'deep', 'copy', 'unrelated'].map((name) => at(name, name)),
      at('above_glob', 'table/*/part-*'),
      at('partitions', 'table/dt=*'),
      at('earlier', 'table/dt=0/part-*'),
      at('pending', 'table/dt=1'),
      at('begun', 'table/dt=2/part-*'),
      at('marked', 'table/dt=3'),
      at('sibling', 'sibling/*/part-*'),
      folderSensor('folder', { filepath: `${root}/table/dt=1` }),
      regexSensor('regex', { filepath: `${root}/table/dt=*`, regex: 'part' }),
    ],
    env,
  ).start();

  const writing = failure(`${root}/table/_temporary exists`);
  expect(verdicts(run)).toEqual({
    only: failure(`holds no data yet, only ${root}/only/dt=1/_temporary`),
    mixed: failure('dt=2/h=2/_temporary exists'),
    deep: failure('a/b/_temporary'),
    copy: under(root, 'copy/done'),
    unrelated: under(root, 'unrelated/a'),
    above_glob: writing,
    partitions: writing,
    earlier: under(root, 'table/dt=0/part-0'),
    pending: writing,
    begun: writing,
    marked: under(root, 'table/dt=3/part-0'),
    sibling: failure('sibling/b/_temporary exists'),
    folder: writing,
    regex: writing,
  });
});

test("a sensor waits for Hive's or Spark's staging folder only while a job is using it", async () => {
  const root = await folderOf({
    'hive/000000_0': 'x',
    'hive/.hive-staging_hive_1/-ext-10000/000001_0': 'x',
    'spark/dt=1/part-0': 'x',
    'spark/.spark-staging-1/dt=2/part-0': 'x',
    'only/dt=1/.hive-staging_hive_1': null,
    'emptied/000000_0': 'x',
    'emptied/.hive-staging_hive_1/-ext-10000/_SUCCESS': '',
    'redone/.hive-staging_hive_1/000000_0': 'x',
    'redone/000000_0': 'x',
    'crashed/000000_0': 'x',
    'crashed/.spark-staging-1/part-0': 'x',
  });
  for (const [n, path] of ['000000_0', '.spark-staging-1/part-0', '.spark-staging-1'].entries()) {
    const time = Date.now() - 2 * 3_600_000 + n * 1000;
    await call('PUT', `${root}/crashed/${path}`, `SETTIMES&modificationtime=${time}`);
  }
  const at = (taskId, path = taskId) => sensor(taskId, { filepath: `${root}/${path}` });
  const run = await projectOf(
    [
      ...['hive', 'only', 'emptied', 'redone', 'crashed'].map((name) => at(name)),
      at('spark', 'spark/*/part-*'),
      at('whole_partition', 'spark/dt=1'),
    ],
    env,
  ).start();

  expect(verdicts(run)).toEqual({
    hive: failure('.hive-staging_hive_1 exists'),
    only: failure('holds no data yet'),
    emptied: under(root, 'emptied/000000_0'),
    redone: under(root, 'redone/000000_0'),
    crashed: under(root, 'crashed/000000_0'),
    spark: failure('.spark-staging-1 exists'),
    whole_partition: under(root, 'spark/dt=1/part-0'),
  });
});

test('HdfsRegexSensor matches the names of finished files from their start', async () => {
  const root = await folderOf({
    'orders_20260105.csv': 'x',
    'old_orders_20260105.csv': 'x',
    'refunds.csv._COPYING_': 'x',
    'returns.csv': null,
    _SUCCESS: '',
  });
  const by = (taskId, regex, options) => regexSensor(taskId, { filepath: root, regex, ...options });
  const run = await projectOf(
    [
      by('templated', 'orders_{{ ds_nodash }}'),
      by('python', String.raw`(?i)\AORDERS_(?P<day>\d{8})\.csv\Z`),
      by('anything', '.*'),
      by('marker', '_SUCC'),
      by('copying', 'refunds'),
      by('folder', 'returns'),
      by('broken', '{{ "(" }}'),
      by('in_a_file', '.*', { filepath: `${root}/_SUCCESS` }),
    ],
    env,
  ).start();

  expect(verdicts(run)).toEqual({
    templated: under(root, 'orders_20260105.csv'),
    python: under(root, 'orders_20260105.csv'),
    anything: under(root, 'old_orders_20260105.csv', 'orders_20260105.csv'),
    marker: under(root, '_SUCCESS'),
    copying: failure('has an ignored extension'),
    folder: failure('holds no file that matches returns'),
    broken: failure('option "regex": is not a regular expression'),
    in_a_file: failure('is a file in HDFS, not a folder'),
  });
});

test('HdfsFolderSensor waits for a folder to hold a file, or to be empty', async () => {
  const root = await folderOf({ 'full/a': 'x', 'nested/b/a': 'x', empty: null, 'inbox/a': 'x' });
  const at = (taskId, path, options) =>
    folderSensor(taskId, { filepath: `${root}/${path}`, ...options });
  const work = projectOf(
    [
      at('full', 'full'),
      at('not_full', 'empty'),
      at('only_folders', 'nested'),
      at('nested', 'nested', { recursive: true }),
      at('empty', 'empty', { beEmpty: true }),
      at('not_empty', 'full', { beEmpty: true }),
      at('missing', 'missing', { beEmpty: true }),
      at('drained', 'inbox', { beEmpty: true, ...PATIENT }),
    ],
    env,
  );
  const running = work.start();
  await expect.poll(() => work.waitsFor('drained')).toContain('inbox/a is still there');
  await erase(`${root}/inbox/a`);

  expect(verdicts(await running)).toEqual({
    full: under(root, 'full/a'),
    not_full: failure('holds no file yet'),
    only_folders: failure('holds no file yet'),
    nested: under(root, 'nested/b/a'),
    empty: [],
    not_empty: failure('full/a is still there'),
    missing: failure('does not exist yet'),
    drained: [],
  });
});

test('a file that is open for writing is not downloaded, copied or moved', async () => {
  const root = newFolder();
  await beginFile(`${root}/open`);
  const source = `${root}/open`;
  const run = await projectOf(
    [
      get('get', { remotePath: source, localPath: 'open' }),
      copy('copy', { source, destination: `${root}/copy` }),
      move('move', { source, destination: `${root}/moved` }),
    ],
    env,
  ).start();

  const refused = failure(`${source} is still being written`);
  expect(verdicts(run)).toEqual({ get: refused, copy: refused, move: refused });
  expect(await namesIn(root)).toEqual(['open']);
});

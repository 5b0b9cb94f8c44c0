// Globs that would take more, or less, than their author meant.
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { dagFile, project } from '../../support.js';
import { hiveStub } from '../hive/stub.js';
import { hdfsStub } from './stub.js';

/** Runs tasks on an HDFS that holds these paths, of which those that end with / are folders. */
async function runOn(paths, tasks) {
  const hdfs = await hdfsStub({
    LISTSTATUS_BATCH({ path }) {
      const FileStatus = [...hdfs.files]
        .filter(([each]) => posix.dirname(each) === path)
        .map(([each, status]) => ({ ...status, pathSuffix: posix.basename(each) }));
      return { json: { DirectoryListing: { partialListing: { FileStatuses: { FileStatus } } } } };
    },
    GET_BLOCK_LOCATIONS: () => ({ json: { LocatedBlocks: {} } }),
    OPEN: () => ({ text: 'x'.repeat(1000) }),
  });
  for (const [fileId, path] of paths.entries()) {
    const type = path.endsWith('/') ? 'DIRECTORY' : 'FILE';
    hdfs.files.set(posix.resolve(path), { type, fileId, length: 1000 });
  }
  const body = tasks.map(
    ([type, options], at) =>
      `new ${type}({ dag, taskId: 't${at}', ...${JSON.stringify(options)} });`,
  );
  const env = {
    HOWDAH_CONN_HDFS_DEFAULT: `webhdfs://127.0.0.1:${hdfs.port}`,
    HOWDAH_CONN_HIVE_DEFAULT: `hiveserver2://127.0.0.1:${(await hiveStub()).port}`,
  };
  const run = await project({ 'dags/d.js': dagFile('d', body.join('\n')) }, env).run('d');
  return { notes: tasks.map((_, at) => run.task(`t${at}`).note), left: [...hdfs.files.keys()] };
}

test('an empty choice in braces never stands for the folder above', async () => {
  const days = "/data/{ {%- for day in ['mon'] %}{{ day }},{% endfor %}}";
  const { notes, left } = await runOn(
    ['/data/', '/data/mon', '/data/tue', '/logs/', '/kept/'],
    [
      ['HdfsDeleteOperator', { path: days, recursive: true, allowGlob: true }],
      ['HdfsDeleteOperator', { path: '/logs/{}', recursive: true }],
      ['HdfsMoveOperator', { source: '/kept/{}', destination: '/archive/' }],
    ],
  );
  expect(left).toEqual(['/data', '/data/mon', '/data/tue', '/logs', '/kept']);
  expect(notes).toEqual(Array(3).fill(expect.stringContaining('leaves a name empty')));
});

test('a glob is neither loaded nor sensed while a job is writing beside its matches', async () => {
  const { notes } = await runOn(
    ['/flat/_temporary/', '/flat/part-0', '/deep/_temporary/', '/deep/a/', '/deep/a/part-0'],
    [
      ['HiveLoadOperator', { source: '/flat/part-*', table: 't' }],
      ['HiveLoadOperator', { source: '/deep/*', table: 't' }],
      ['HdfsSensor', { filepath: '/deep/*', timeout: 0 }],
      ['HdfsSensor', { filepath: '/deep/a*', timeout: 0 }],
    ],
  );
  expect(notes).toEqual([
    expect.stringMatching(/still being written.*\/flat\/_temporary/),
    expect.stringMatching(/still being written.*\/deep\/_temporary/),
    expect.stringMatching(/still writing.*\/deep\/_temporary/),
    null,
  ]);
});

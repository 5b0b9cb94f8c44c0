import { randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { expect } from 'vitest';
import { task } from '../hdfs-dags.js';
import { dagFile, project } from '../support.js';

export const ROWS = [
  [1, 'CAI'],
  [2, '中文'],
  [3, 'ANTO'],
];
export const FILES = { 'a.txt': '\uFEFF1,CAI\r\n2,中文\r\n', 'b c+%.gz': gzipSync('3,ANTO') };

export const load = (taskId, options) => task('HiveLoadOperator', taskId, options);
export const failed = (pattern) => ({ state: 'failed', note: expect.stringMatching(pattern) });

/** A new partitioned table and HDFS folder, with the means to fill and to read them. */
export async function tableFixture({ env }, files = FILES) {
  const table = `load_${randomUUID().slice(0, 8)}`;
  const folder = `/tmp/${table}`;
  const { host } = new URL(env.HOWDAH_CONN_HDFS_DEFAULT);
  const webhdfs = (path, query) =>
    `http://${host}/webhdfs/v1${path.split('/').map(encodeURIComponent).join('/')}?${query}`;

  async function put(path, body) {
    const place = await fetch(webhdfs(path, 'op=CREATE&noredirect=true'), { method: 'PUT' });
    const { Location } = await place.json();
    await execa('curl', ['-fsST', '-', Location], { input: body });
  }
  async function list(path) {
    const { FileStatuses } = await (await fetch(webhdfs(path, 'op=LISTSTATUS'))).json();
    return FileStatuses?.FileStatus.map(({ pathSuffix }) => pathSuffix) ?? [];
  }
  const projectOf = (tasks, overrides) => {
    const defaultArgs = { table, source: `${folder}/in`, stagingDir: `${folder}/staging` };
    const body = [tasks].flat().join(';\n');
    return project({ 'dags/d.js': dagFile('d', body, { defaultArgs }) }, { ...env, ...overrides });
  };
  async function sql(hql) {
    const done = (await projectOf(task('HiveOperator', 'sql', { hql })).run('d')).task('sql');
    expect(done.state, done.note).toBe('success');
    return done.result.rows;
  }
  async function rowsByPartition() {
    const found = {};
    for (const [id, name, part] of await sql(`SELECT id, name, part FROM ${table}`)) {
      (found[part] ??= []).push([id, name]);
    }
    for (const rows of Object.values(found)) rows.sort(([a], [b]) => a - b);
    return found;
  }

  await Promise.all([
    ...Object.entries(files).map(([name, body]) => put(`${folder}/in/${name}`, body)),
    sql(`CREATE TABLE ${table} (id INT, name STRING) PARTITIONED BY (part STRING)
           ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE`),
  ]);
  return { env, table, folder, put, list, projectOf, sql, rowsByPartition };
}

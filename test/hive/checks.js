import { expect, test } from 'vitest';
import { task } from '../hdfs-dags.js';
import { failed, load, tableFixture } from './table-fixture.js';

/** Checks of a table's data, on whichever server `server()` gives. */
export function describeChecks(server) {
  test('SqlCheckOperator fails a run on bad data, before what depends on it', async () => {
    const { table, projectOf } = await tableFixture(server());
    const check = (taskId, sql, options) =>
      task('SqlCheckOperator', taskId, { connId: 'hive_default', sql, ...options });
    const steps = [
      load('load', { partition: { part: 'p' } }),
      check('good', `SELECT id, name FROM ${table} WHERE name = %s`, { parameters: ['中文'] }),
      check('bad', `SELECT id, id > 5, CAST(0 AS BIGINT) FROM ${table} WHERE id = 1`),
      task('EmptyOperator', 'publish'),
    ];
    const none = check('none', `SELECT id FROM ${table} WHERE id = 99`);
    const run = await projectOf([`chain(${steps.join(', ')})`, none]).run('d');

    expect(run).toMatchObject({ state: 'failed', exitCode: 1 });
    expect(run.task('good').result).toEqual([2, '中文']);
    expect(run.task('bad')).toMatchObject(failed(/column 2 is false, column 3 is "0"\./));
    expect(run.task('none')).toMatchObject(failed(/the query gave no rows/));
    expect(run.task('publish').state).toBe('upstream_failed');
  });
}

import { expect, test } from 'vitest';
import { describeTable } from '../../dist/src/clients/hive-tables/describe.js';
import { inOrder, projectOf, remove, task } from '../hdfs-dags.js';
import { hdfsOf, inSession, newTableName } from './direct.js';
import { failed } from './table-fixture.js';

const check = (taskId, sql, options) =>
  task('SqlCheckOperator', taskId, { connId: 'hive_default', sql, ...options });

/** Checks of a table's data, on whichever server `server()` gives. */
export function describeChecks(server) {
  test('SqlCheckOperator fails a run on bad data, before what depends on it', async () => {
    const table = newTableName('checked');
    const folder = await hdfsOf(server()).folderOf({ rows: '1,CAI\n2,中文\n' });
    await inSession(server(), (sql) =>
      sql(`CREATE EXTERNAL TABLE ${table} (id INT, name STRING)
           ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '${folder}'`),
    );
    const steps = inOrder(
      check('good', `SELECT id, name FROM ${table} WHERE name = %s`, { parameters: ['中文'] }),
      check('bad', `SELECT id, id > 5, CAST(0 AS BIGINT) AS lost FROM ${table} WHERE id = 1`),
      task('EmptyOperator', 'publish'),
    );
    const none = check('none', `SELECT id FROM ${table} WHERE id = 99`);
    const run = await projectOf([steps, none], server().env).start();

    expect(run).toMatchObject({ state: 'failed', exitCode: 1 });
    expect(run.task('good').result).toEqual([2, '中文']);
    expect(run.task('bad')).toMatchObject(failed(/failed: id > 5 is false, lost is "0"\./));
    expect(run.task('none')).toMatchObject(failed(/the query gave no rows/));
    expect(run.task('publish').state).toBe('upstream_failed');
  });

  test('a check sees that the files are gone, where the server would still count them', async () => {
    const { product, version, env } = server();
    const table = newTableName('gone');
    const count = `SELECT count(*) FROM ${table}`;
    // Hive 4 trusts the statistics of transactional tables only.
    const properties = version === '4.0' ? "TBLPROPERTIES ('transactional' = 'true')" : '';
    await inSession(server(), async (sql, session) => {
      await sql(`CREATE TABLE ${table} (id INT) STORED AS ORC ${properties}`);
      await sql(`INSERT INTO ${table} VALUES (1), (2)`);
      if (product === 'Spark SQL') await sql(`CACHE TABLE ${table}`);
      const { pathname } = new URL((await describeTable(session, table)).location);
      const names = await hdfsOf(server()).namesIn(pathname);
      const removals = names.map((name, at) =>
        remove(`remove_${at}`, { path: `${pathname}/${name}`, recursive: true }),
      );
      expect((await projectOf(removals, env).start()).state).toBe('success');
      expect(await sql(count)).toEqual([['2']]);
    });

    const trusting = `SET hive.compute.query.using.stats=true; ${count}`;
    const sensor = task('SqlSensor', 'sensor', {
      connId: 'hive_default',
      sql: trusting,
      timeout: 0,
    });
    const run = await projectOf([check('check', count), sensor], env).start();
    expect(run.task('check')).toMatchObject(failed(/failed: count\(\*\) is "0"\./));
    expect(run.task('sensor')).toMatchObject(failed(/timed out.*gave "0"/));
  });
}

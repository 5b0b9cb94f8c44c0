import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { describeTable } from '../../dist/src/clients/hive-tables/describe.js';
import { projectOf, task } from '../hdfs-dags.js';
import { inSession } from '../hive/direct.js';
import { failed } from '../hive/table-fixture.js';
import { startApacheHive } from '../servers/apache-hive/index.js';

const CACHED = 'SELECT count(*) FROM cached WHERE id > 0';
const REWRITTEN = 'SELECT id FROM viewed WHERE id > 1';
const FROM_STATISTICS = 'SELECT count(*) FROM counted';

test('a check reads the data or says why it cannot, where a whitelist keeps shortcuts on', async () => {
  const hive = await startApacheHive({
    version: '3.1',
    engine: 'mr',
    settings: {
      'hive.materializedview.rewriting': true,
      'hive.query.results.cache.enabled': true,
      'hive.security.authorization.sqlstd.confwhitelist': 'hive\\.(cbo|query\\.results)\\..*',
    },
  });
  onTestFinished(() => hive.stop());
  const env = { HOWDAH_CONN_HIVE_DEFAULT: hive.uri };

  await inSession({ env }, async (sql, session) => {
    const tables = { cached: true, viewed: true, counted: false };
    for (const [table, isTransactional] of Object.entries(tables)) {
      await sql(`CREATE TABLE ${table} (id INT, name STRING) STORED AS ORC
                 TBLPROPERTIES ('transactional' = '${isTransactional}')`);
      await sql(`INSERT INTO ${table} VALUES (1, 'a'), (2, 'b')`);
    }
    await sql(`CREATE MATERIALIZED VIEW shortcut AS ${REWRITTEN}`);
    await sql(CACHED);
    for (const table of Object.keys(tables)) {
      const folder = new URL((await describeTable(session, table)).location).pathname;
      for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
    }
    expect(await sql(CACHED)).toEqual([['2']]);
    expect(await sql(REWRITTEN)).toEqual([[2]]);
    expect(await sql(FROM_STATISTICS)).toEqual([['2']]);
  });

  const checks = Object.entries({
    cached: CACHED,
    rewritten: REWRITTEN,
    statistics: FROM_STATISTICS,
    scanned: 'SELECT count(*) = 0 FROM counted WHERE id > 0',
    view: 'SELECT id FROM shortcut',
  }).map(([taskId, sql]) => task('SqlCheckOperator', taskId, { connId: 'hive_default', sql }));
  const run = await projectOf(checks, env).start();
  expect(Object.fromEntries(run.tasks.map((it) => [it.taskId, it]))).toMatchObject({
    cached: failed(/count\(\*\) is "0"/),
    rewritten: failed(/the query gave no rows/),
    statistics: failed(/refuses to turn off hive\.compute\.query\.using\.stats\./),
    scanned: { state: 'success' },
    view: { result: [2] },
  });
});

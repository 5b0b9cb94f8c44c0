import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { numbers, projectOf } from './support.js';

/** Inserts that run at once, or fail, on whichever server `server()` gives. */
export function describeInserts(server) {
  const isSpark = () => server().product === 'Spark SQL';
  async function runAll(scripts) {
    const tasks = Object.entries(scripts).map(([taskId, hql]) => [taskId, { hql }]);
    return projectOf('HiveOperator', Object.fromEntries(tasks), server().env).run('d');
  }
  const rowsOf = async (hql) => {
    const run = await runAll({ query: hql });
    expect(run.state, run.stderr).toBe('success');
    return run.task('query').result.rows;
  };
  const newName = () => `inserts_${randomUUID().slice(0, 8)}`;

  test('inserts into different partitions of one table all succeed at once', async () => {
    const hiveTable = '(id INT, born DATE) PARTITIONED BY (ds STRING) STORED AS';
    const kinds = isSpark()
      ? [
          `${hiveTable} ORC`,
          `${hiveTable} PARQUET`,
          '(id INT, born STRING) PARTITIONED BY (ds STRING) STORED AS PARQUET',
          '(id INT, born DATE, ds STRING) USING parquet PARTITIONED BY (ds)',
        ]
      : ['(id INT, born STRING) PARTITIONED BY (ds STRING) STORED AS PARQUET'];
    const days = ['1', '2', '3'];
    for (const kind of kinds) {
      const table = newName();
      await rowsOf(`CREATE TABLE ${table} ${kind}`);
      const born = kind.includes('DATE') ? "DATE'0001-01-01'" : "'0001-01-01'";
      const inserts = days.map((ds) => [
        `day${ds}`,
        `INSERT ${ds === '2' ? 'INTO' : 'OVERWRITE'} TABLE ${table} PARTITION (ds='${ds}')
         SELECT id, ${born} FROM ${numbers(2)}`,
      ]);
      const run = await runAll(Object.fromEntries(inserts));
      expect(run.state, `${kind}\n${run.stderr}`).toBe('success');
      const rows = await rowsOf(`SELECT ds, id, CAST(born AS STRING) FROM ${table}`);
      expect(rows.sort(), kind).toEqual(
        days.flatMap((ds) => [0, 1].map((id) => [ds, id, '0001-01-01'])),
      );
    }
  });

  test('an overwrite that fails leaves the old rows', async () => {
    const table = newName();
    const overwrite = `INSERT OVERWRITE TABLE ${table} PARTITION (ds='1') SELECT`;
    const run = await runAll({
      load: `CREATE TABLE ${table} (id INT) PARTITIONED BY (ds STRING) STORED AS PARQUET;
        ${overwrite} 7;
        ${overwrite} id FROM ${numbers(2)} WHERE assert_true(id > 0) IS NULL`,
    });
    expect(run.task('load').note).toContain('Statement 3 of 3');
    expect(await rowsOf(`SELECT id FROM ${table}`)).toEqual([[7]]);
  });
}

import { expect, inject, test } from 'vitest';
import { projectOf } from '../hive/support.js';

test("spark-sql gets its variables substituted, and Spark's own are checked first", async () => {
  const master = 'local[1]';
  const sql = `SET hiveconf:day=5; SET who=Bob's;
    SELECT "\${day} \${who} \${spark.sql.shuffle.partitions} \${system:file.separator}" AS v`;
  const tasks = { good: { master, sql }, bad: { master, sql: "SELECT '/data/${spark.none}'" } };
  tasks.inValue = { master, sql: "SELECT '${spark.p}'", conf: { 'spark.p': '/a/${day}' } };
  const run = await projectOf('SparkSqlOperator', tasks, inject('sandbox').env).run('d');

  expect(run.task('good').result?.rows, run.stderr).toEqual([["5 Bob's 2 /"]]);
  expect(run.task('bad').note).toContain('no value for ${spark.none}, so nothing was run');
  expect(run.task('inValue').note).toContain('${day}, which is not defined');
});

import { expect, inject, test } from 'vitest';
import { dagFile, project } from '../support.js';
import { expectValuesToArrive } from './echo-job.js';

const { env } = inject('sandbox');

test.each(['cluster', 'client'])('a job in %s mode gets every value whole', (deployMode) =>
  expectValuesToArrive(env, { deployMode }),
);

test('spark-sql reads its script and properties whole, with no locale', async () => {
  const task = {
    taskId: 'job',
    sql: "SELECT hex('密'), hex('${spark.etl.word}'), count(*) FROM range(3)",
    conf: { 'spark.etl.word': 'é' },
    // Unescaped, this would keep the application master from starting.
    envVars: { ETL_TEXT: 'an odd " and `' },
  };
  const files = {
    'dags/it.ts': dagFile('it', `new SparkSqlOperator({ dag, ...${JSON.stringify(task)} });`),
  };
  const run = await project(files, { ...env, LC_ALL: 'C' }).run('it');
  expect(run.task('job').result?.rows, run.stderr).toEqual([['E5AF86', 'C3A9', '3']]);
});

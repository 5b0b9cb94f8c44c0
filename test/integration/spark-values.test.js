// Values that cannot reach a job whole. Those that can are in cluster/spark-values.long.test.js.
import { expect, test } from 'vitest';
import { confOf, resourceManager, sparkProject, valueOf } from './spark-stand-ins.js';

const SECRET = 'hunter2-hunter2';
const task = (options, at = '') =>
  `new SparkSubmitOperator({ dag, ...${JSON.stringify({ taskId: `job${at}`, application: 'job.py', ...options })} });`;
const raw = (text) => `{% raw %}${text}{% endraw %}`;
const conf = (key, value) => ({ conf: { [key]: value } });
const SHELL = /YARN or the shell of its node would act on/;

const REFUSED = [
  [conf('spark.etl.sep', '\t'), /conf\["spark.etl.sep"\] starts or ends with white space/],
  [{ name: 'padded ' }, /name starts or ends with white space/],
  [{ master: 'local', ...conf('spark.db.url', '{{ conn.db.password }} ') }, /white space/],
  [{ master: 'local', applicationArgs: ['{{ "a\\r" }}'] }, /applicationArgs.*carriage return/],
  [{ envVars: { A: '{{ conn.nul.password }}' } }, /envVars.*NUL/],
  [{ envVars: { A: '{{ conn.json.password }}' } }, /holds a secret together with/],
  [{ envVars: { 'A.B': '1' } }, /cannot name a variable/],
  [{ envVars: { SPARK_DAY: '`{{ conn.db.password }}`' } }, /envVars\["SPARK_DAY"\] holds one of/],
  [{ envVars: { PYTHONPATH: '$(date)' } }, SHELL],
  [{ envVars: { JAVA_HOME: '/jdk;date' } }, SHELL],
  [{ deployMode: 'client', ...conf('spark.executorEnv.A', 'pa$sword') }, SHELL],
  [conf('spark.executorEnv.A', 'été'), /is not ASCII.*spark.executorEnv.LC_ALL/],
  [conf('spark.executor.extraLibraryPath', '/lib:$ETL_DAY'), SHELL],
  [conf('spark.executor.extraJavaOptions', '-Da=${spark.etl.day}'), /Spark would replace/],
  [conf('spark.executor.extraJavaOptions', '-Da=`$""{env:DAY}'), /Spark would replace/],
  [conf('spark.network.timeout', '`date`'), SHELL],
  [conf('spark.yarn.dist.files', 'hdfs:///a%60date%60.txt'), SHELL],
  [{ files: ['hdfs:///a.txt', 'hdfs:///b.txt#$(date)'] }, /files holds/],
  [{ pyFiles: raw('hdfs:///a}}.zip') }, SHELL],
  [{ driverClassPath: '/a"b' }, SHELL],
  [{ application: 'hdfs:///jobs/a;date.py' }, /application holds/],
  [{ application: 'hdfs:///a&b/job.jar' }, /application holds/],
  [{ master: 'local', driverJavaOptions: '-Da=🐘' }, /beyond U\+FFFF/],
  [{ proxyUser: '$(date)' }, SHELL],
];

test('a value that would not arrive whole fails its task before Spark is started', async () => {
  const { rpcPort } = await resourceManager();
  const password = (text) => JSON.stringify({ conn_type: 'generic', password: text });
  const job = sparkProject(REFUSED.map(([options], at) => task(options, at)).join('\n'), {
    rpcPort,
    extra: { 'deploy-mode': 'cluster' },
    env: {
      HOWDAH_CONN_DB: password(SECRET),
      HOWDAH_CONN_NUL: password(`${SECRET}\0`),
      HOWDAH_CONN_JSON: password(`{"a":{"b":"${SECRET}"}}`),
    },
  });
  const run = await job.run();
  for (const [at, [options, reason]] of REFUSED.entries()) {
    const failure = { state: 'failed', note: expect.stringMatching(reason) };
    expect(run.task(`job${at}`), JSON.stringify(options)).toMatchObject(failure);
  }
  expect(job.calls()).toEqual([]);
  expect(run.stderr).not.toContain(SECRET);
});

test('paths and JVM options keep the references that YARN fills in', async () => {
  const { rpcPort } = await resourceManager();
  const kept = {
    'spark.executorEnv.LD_LIBRARY_PATH': '$HADOOP_HOME/lib/native:${LD_LIBRARY_PATH}',
    'spark.yarn.appMasterEnv.PYSPARK_PYTHON': '$PWD/env/bin/python',
    'spark.executor.extraJavaOptions': '-Dlog=${spark.yarn.app.container.log.dir} -Da=<LOG_DIR>/gc',
  };
  const options = { deployMode: 'cluster', conf: kept, driverClassPath: raw('{{PWD}}/*<CPS>/a') };
  const job = sparkProject(task(options), { rpcPort });
  const run = await job.run();
  expect(run.state, run.stderr).toBe('success');
  expect(confOf(job.calls()[0])).toMatchObject(kept);
  expect(valueOf(job.calls()[0], '--driver-class-path')).toBe('{{PWD}}/*<CPS>/a');
});

test('dags check finds a value that is sure to be refused', async () => {
  const job = sparkProject(task({ deployMode: 'cluster', ...conf('spark.etl.sep', '\t') }));
  const { all, exitCode } = await job.howdah(['dags', 'check']);
  expect(all).toMatch(/option "conf.spark.etl.sep": starts or ends with white space/);
  expect(exitCode).toBe(1);
});

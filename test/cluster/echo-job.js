// One PySpark job that is given many awkward values by a run's conf, and reports what it got.
import { randomUUID } from 'node:crypto';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect } from 'vitest';
import { awkwardText } from '../awkward-text.js';
import { dagFile, project } from '../support.js';

const JOB = `
import json, os, sys
from pyspark import SparkConf, SparkContext

context = SparkContext()
jvm = context._jvm
def variables(prefix):
    return {name: value for name, value in os.environ.items() if name.startswith(prefix)}
def properties(system):
    return {name: system.getProperty(name) for name in system.getProperties() if name.startswith("etl.")}
got = {
    "args": sys.argv[2:],
    "name": context.appName,
    "env": variables("ETL_"),
    "conf": {key: value for key, value in context.getConf().getAll() if key.startswith("spark.etl.")},
    "driverOptions": properties(jvm.System),
}
def on_executor(_):
    with open("/proc/%d/stat" % os.getppid()) as daemon:
        java = daemon.read().rsplit(")", 1)[1].split()[1]
    with open("/proc/%s/cmdline" % java, encoding="utf-8", newline="") as line:
        options = [word for word in line.read().split("\\0") if word.startswith("-Detl.")]
    return {"executorEnv": variables("WORK_"), "executorOptions": options, "file": open("a b;'c.txt").read()}
got.update(context.parallelize([0], 1).map(on_executor).first())
path = jvm.org.apache.hadoop.fs.Path(sys.argv[1])
report = path.getFileSystem(context._jsc.hadoopConfiguration()).create(path, True)
report.write(bytearray(json.dumps(got).encode()))
report.close()
context.stop()
`;

const TEXTS = [
  ...['{"src":{"table":"orders"}}', 'select `day` from t', 'pa$sword1', 'say "hi"', "it's"],
  ...['', ' ', '\t', ' padded ', 'two\nlines\n', 'ends in \\', '\\$HOME', '{{{{}}}}', 'été 密码'],
  ...fc.sample(awkwardText, { seed: 14, numRuns: 100 }),
];
const SECRET = ' pa$s"w`o\\rd\'-密码 ';

const named = (prefix, texts) => Object.fromEntries(texts.map((text, at) => [prefix + at, text]));
const quoted = (option) => `"${option.replaceAll(/["\\]/g, '\\$&')}"`;

/** `options` are the task's. In cluster mode, neither the command nor the node has a locale. */
export async function expectValuesToArrive(env, options) {
  const inCluster = options.deployMode === 'cluster';
  // JVM options may not hold Spark's references nor, for a driver in the command, an emoji.
  const refused = inCluster ? /\$\{(env|spark)/ : /\$\{(env|spark)|🐘/;
  const optionTexts = TEXTS.filter((text) => !refused.test(text));
  const expected = {
    args: TEXTS,
    name: 'a `name` with $HOME, "é" and }}',
    env: named('ETL_', [...TEXTS, 'a\r\nb\r']),
    conf: named('spark.etl.', ['a\rb', ...TEXTS.map((text) => (inCluster ? `[${text}]` : text))]),
    driverOptions: named('etl.', optionTexts),
    executorEnv: named('WORK_', ["it's; a \\d (é) & {b}\nc", '']),
    executorOptions: optionTexts.map((text, at) => `-Detl.${at}=${text}`),
    file: 'found',
  };
  const javaOptions = expected.executorOptions.map(quoted).join(' ');

  const given = [];
  const fromConf = (text) => `{{ dag_run.conf.given[${given.push(text) - 1}] }}`;
  const allFromConf = (record, prefix = '') =>
    Object.fromEntries(Object.entries(record).map(([key, text]) => [prefix + key, fromConf(text)]));
  const report = `/tmp/echo-${randomUUID()}.json`;
  const task = {
    ...{ taskId: 'job', application: 'job.py', pollInterval: 1, verbose: true, ...options },
    name: fromConf(expected.name),
    files: "a b;'c.txt",
    applicationArgs: [report, ...expected.args.map(fromConf)],
    envVars: { ...allFromConf(expected.env), ETL_DB: '{{ conn.db.password }}', LANG: 'C' },
    driverJavaOptions: fromConf(javaOptions),
    conf: {
      ...allFromConf(expected.conf),
      ...allFromConf(expected.executorEnv, 'spark.executorEnv.'),
      'spark.executorEnv.LC_ALL': 'C.UTF-8',
      'spark.executor.extraJavaOptions': fromConf(javaOptions),
    },
  };
  const user = project(
    {
      'dags/echo.ts': dagFile(
        'echo',
        `new SparkSubmitOperator({ dag, ...${JSON.stringify(task)} });`,
      ),
      'dags/job.py': JOB,
      "dags/a b;'c.txt": 'found',
    },
    {
      ...env,
      LC_ALL: undefined,
      LC_CTYPE: undefined,
      HOWDAH_CONN_DB: JSON.stringify({ conn_type: 'generic', password: SECRET }),
    },
  );
  const run = await user.run('echo', ['--conf', JSON.stringify({ given })]);
  expect(run.state, run.task('job').note).toBe('success');
  const { stdout } = await execa('hdfs', ['dfs', '-cat', report], { env });
  expect(JSON.parse(stdout)).toEqual({ ...expected, env: { ...expected.env, ETL_DB: SECRET } });
  expect(await run.log('job')).not.toContain('-密码');
}

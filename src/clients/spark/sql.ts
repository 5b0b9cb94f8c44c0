import { NoRetryError } from '../../core/errors.ts';
import { describePlace } from '../../core/hiveql/place.ts';
import { type QueryResult, runHiveScript, splitStatements } from '../hive/index.ts';
import type { SparkCluster } from './cluster.ts';
import { withMachine } from './edge.ts';
import type { Host } from './host.ts';
import { Installation } from './installation.ts';
import { planJob } from './job.ts';
import { bringFiles } from './job-files.ts';
import { shorten } from '../lines.ts';
import { LAUNCH_TEXT_OPTIONS, type LaunchOptions } from './options.ts';
import { assertValuesArrive } from './refusals.ts';
import { runJob } from './run.ts';
import { MarkedScript } from './sql-output.ts';
import { requestsFor } from './sql-requests.ts';

export interface SqlOptions extends LaunchOptions {
  sql: string;
  defaultName: string;
}

/** Runs a script, and gives the rows of its last statement. */
export function sparkSql(
  host: Host,
  cluster: SparkCluster,
  options: SqlOptions,
): Promise<QueryResult> {
  if (!cluster.thrift) return throughCommand(host, cluster, options);

  const { env, log, signal } = host;
  const ignored = LAUNCH_TEXT_OPTIONS.filter((name) => name !== 'conf' && options[name]);
  if (ignored.length > 0) {
    log.warn(`Ignoring ${ignored.join(', ')}: the Thrift server's application is already running.`);
  }
  return runHiveScript(cluster.thrift, options.sql, {
    hiveconfs: options.conf,
    keeper: host.job,
    env,
    signal,
    log: (line) => log.info(line),
  });
}

async function throughCommand(
  host: Host,
  cluster: SparkCluster,
  options: SqlOptions,
): Promise<QueryResult> {
  const statements = splitStatements(options.sql);
  if (statements.length === 0) throw new NoRetryError('The script holds no statement.');

  const conf = { ...options.conf, 'spark.hadoop.hive.cli.print.header': true };
  // The command has no cluster mode, whatever the connection prefers for other jobs.
  const planned = planJob({ ...options, conf, deployMode: 'client' }, cluster, options.defaultName);
  // Before any command is given the variables.
  assertValuesArrive(planned);
  const requests = await requestsFor(statements, planned);
  const script = new MarkedScript(requests.map(({ text }) => text));
  const onStdout = (text: string): void => script.write(text);
  const { failure } = await withMachine(host, planned.sshConnId, async (machine, host) => {
    const spark = await Installation.find('spark-sql', cluster, machine, planned.envVars);
    const job = await bringFiles(machine, planned);
    return machine.withPrivateFile('script.sql', script.text, (path) =>
      runJob(host, cluster, { spark, job, operands: ['-f', path], onStdout }),
    );
  });

  if (!failure) {
    const { result } = script;
    if (result.truncated) host.log.warn(`The result keeps only ${result.rows.length} rows.`);
    return result;
  }
  const index = requests[script.unfinished ?? -1]?.serves ?? -1;
  if (typeof index === 'string') {
    throw new Error(`Spark gave no value for ${index}, so nothing was run: ${failure}`);
  }
  const statement = statements[index];
  if (!statement) throw new Error(failure);
  const excerpt = host.holdsSecret(statement.text) ? '' : `\nIn: ${shorten(statement.text, 200)}`;
  throw new Error(
    `Statement ${index + 1} of ${statements.length} (${describePlace(statement)}) failed: ` +
      `${failure}${excerpt}`,
  );
}

import { NoRetryError } from '../../core/errors.ts';
import { isSensitiveName } from '../../core/secret-names.ts';
import {
  escapeArgument,
  escapeJavaOptions,
  hasMarker,
  isTrimmedBySpark,
} from './container-shell.ts';
import type { Job } from './job.ts';
import { needsUtf8, NODE_LOCALE } from './locale.ts';
import { assertValuesArrive, refuse } from './refusals.ts';
import { escapeProperty, MASTER_ENV, TRIMMED } from './yarn-values.ts';

const FLAGS = {
  master: '--master',
  deployMode: '--deploy-mode',
  name: '--name',
  yarnQueue: '--queue',
  javaClass: '--class',
  jars: '--jars',
  pyFiles: '--py-files',
  files: '--files',
  archives: '--archives',
  packages: '--packages',
  excludePackages: '--exclude-packages',
  repositories: '--repositories',
  numExecutors: '--num-executors',
  executorCores: '--executor-cores',
  totalExecutorCores: '--total-executor-cores',
  executorMemory: '--executor-memory',
  driverCores: '--driver-cores',
  driverMemory: '--driver-memory',
  driverClassPath: '--driver-class-path',
  driverJavaOptions: '--driver-java-options',
  driverLibraryPath: '--driver-library-path',
  principal: '--principal',
  keytab: '--keytab',
  proxyUser: '--proxy-user',
} satisfies Partial<Record<keyof Job, string>>;

/** Spark copies these onto the command lines of the JVMs that it starts. */
const BECOMES_JVM_ARGUMENTS = /JavaOptions$/;

export interface SparkArguments {
  flags: string[];
  /** The properties that must reach Spark in a file: secrets, and what its scripts would alter. */
  fileConf: Record<string, string>;
  applicationArgs: string[];
}

type HoldsSecret = (text: string) => boolean;

/** What to give Spark's command so that the job gets each value whole. Throws if nothing would do. */
export function sparkArguments(job: Job, holdsSecret: HoldsSecret): SparkArguments {
  assertValuesArrive(job);

  const inCluster = job.deployMode === 'cluster';
  const flags: string[] = [];
  for (const [option, flag] of Object.entries(FLAGS)) {
    const value = String(job[option as keyof typeof FLAGS] ?? '');
    refuseSecret(option, value, holdsSecret);
    const isForNode = inCluster && option === 'driverJavaOptions';
    if (value !== '') flags.push(flag, isForNode ? escapeJavaOptions(value, 'master') : value);
  }
  if (job.verbose) flags.push('--verbose');

  const fileConf: Record<string, string> = {};
  for (const [key, value] of Object.entries(job.conf)) {
    const { text, inFile } = propertyToSend(key, value, job, holdsSecret);
    if (inFile) fileConf[key] = text;
    else flags.push('--conf', `${key}=${text}`);
  }
  if (inCluster && needsUtf8(job) && !(`${MASTER_ENV}LC_ALL` in job.conf)) {
    flags.push('--conf', `${MASTER_ENV}LC_ALL=${NODE_LOCALE}`);
  }

  const args = job.applicationArgs?.map(String) ?? [];
  return { flags, fileConf, applicationArgs: inCluster ? args.map(escapeArgument) : args };
}

function propertyToSend(
  key: string,
  value: string,
  { master, deployMode }: Job,
  holdsSecret: HoldsSecret,
): { text: string; inFile: boolean } {
  const isJavaOptions = BECOMES_JVM_ARGUMENTS.test(key);
  if (isJavaOptions) refuseSecret(`conf["${key}"]`, value, holdsSecret);
  const text = master === 'yarn' ? escapeProperty(key, value, deployMode === 'cluster') : value;
  const isSecret = holdsSecret(value);
  if (isSecret && text !== value && hasMarker(value)) {
    // With its markers split, a log's mask would no longer know it.
    const problem =
      'holds a secret together with {{, }} or a marker of YARN such as <CPS>. Pass it as a ' +
      'property of its own in conf, and have the job read it from there.';
    refuse({ path: ['conf', key], problem });
  }
  const inFile = isSecret || isSensitiveName(key) || text.includes('\r');
  if (inFile && !isJavaOptions && isTrimmedBySpark(text)) {
    refuse({ path: ['conf', key], problem: TRIMMED });
  }
  return { text, inFile };
}

export function refuseSecret(option: string, value: string, holdsSecret: HoldsSecret): void {
  if (!holdsSecret(value)) return;
  throw new NoRetryError(
    `${option} holds a secret, which every user of the machine could read in the list of ` +
      'processes. Pass it in envVars, or as a property of its own in conf, and have the job ' +
      'read it from there.',
  );
}

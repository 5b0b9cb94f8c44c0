import { NoRetryError } from '../../core/errors.ts';
import { asText } from '../text-values.ts';
import type { DeployMode, SparkSettings } from './cluster.ts';
import type { LaunchOptions } from './options.ts';
import { MASTER_ENV } from './yarn-values.ts';

export interface JobOptions extends LaunchOptions {
  application?: string;
  applicationArgs?: (string | number | boolean)[];
  /** The script of `spark-sql`. */
  sql?: string;
  deployMode?: DeployMode;
  javaClass?: string;
  pyFiles?: string | string[];
  driverCores?: number | string;
}

/** A job, with all that its connection adds filled in. */
export interface Job extends JobOptions {
  master: string;
  conf: Record<string, string>;
  envVars: Record<string, string>;
}

/** An option wins over the same setting in `conf`, which wins over the connection. */
export function planJob(options: JobOptions, settings: SparkSettings, defaultName: string): Job {
  const conf = asText(options.conf);
  const envVars = asText(options.envVars);
  const given = options.master ?? conf['spark.master'] ?? settings.master;
  // Spark 3 dropped `yarn-client` and `yarn-cluster`, but Airflow connections still hold them.
  const modeInMaster = /^yarn-(client|cluster)$/.exec(given)?.[1];
  const master = modeInMaster ? 'yarn' : given;
  const onYarn = master === 'yarn';

  const deployMode =
    options.deployMode ??
    conf['spark.submit.deployMode'] ??
    modeInMaster ??
    (onYarn ? settings.deployMode : 'client');
  if (deployMode === 'cluster' && !onYarn) {
    throw new NoRetryError(
      `Cluster mode needs the master "yarn", not "${master}": elsewhere spark-submit does not ` +
        'say whether the job succeeded. Use deployMode "client".',
    );
  }

  const masterEnv = Object.entries(onYarn ? envVars : {}).map(
    ([name, value]) => [MASTER_ENV + name, value] as const,
  );
  return {
    ...options,
    master,
    deployMode: deployMode as DeployMode | undefined,
    name: options.name ?? conf['spark.app.name'] ?? defaultName,
    yarnQueue: onYarn
      ? (options.yarnQueue ?? conf['spark.yarn.queue'] ?? settings.queue)
      : undefined,
    sshConnId: options.sshConnId ?? settings.sshConnId,
    ...loginOf(options, conf, settings),
    conf: { ...Object.fromEntries(masterEnv), ...conf },
    envVars,
  };
}

function loginOf(
  options: JobOptions,
  conf: Record<string, string>,
  settings: SparkSettings,
): Pick<Job, 'principal' | 'keytab'> {
  const principal = options.principal ?? conf['spark.kerberos.principal'] ?? settings.principal;
  const keytab = options.keytab ?? conf['spark.kerberos.keytab'] ?? settings.keytab;
  if (!keytab || principal) return { principal, keytab };
  throw new NoRetryError(
    `The keytab ${keytab} needs a "principal" beside it. Without one Spark ignores it, and ` +
      'the job would depend on the tickets of kinit.',
  );
}

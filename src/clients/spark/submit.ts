import { refuseSecret } from './arguments.ts';
import type { SparkCluster } from './cluster.ts';
import { defaultDeployMode } from './deploy-mode.ts';
import { withMachine } from './edge.ts';
import type { Host } from './host.ts';
import { Installation } from './installation.ts';
import { type JobOptions, planJob } from './job.ts';
import { bringFile, bringFiles } from './job-files.ts';
import { runJob } from './run.ts';
import type { Finished, Submission } from './submission.ts';

export interface SubmitOptions extends JobOptions {
  application: string;
  sparkBinary?: string;
  defaultName: string;
}

/** Runs an application through `spark-submit`. Gives the handle for `pollJob` and `stopJob`. */
export async function sparkSubmit(
  host: Host,
  cluster: SparkCluster,
  options: SubmitOptions,
): Promise<Submission | Finished> {
  const holdsSecret = (text: string): boolean => host.holdsSecret(text);
  const args = options.applicationArgs?.map(String) ?? [];
  refuseSecret('application', options.application, holdsSecret);
  for (const arg of args) refuseSecret('applicationArgs', arg, holdsSecret);

  const planned = planJob(options, cluster, options.defaultName);
  const settings = { ...cluster, sparkBinary: options.sparkBinary ?? cluster.sparkBinary };
  const { failure, applicationId, pending } = await withMachine(
    host,
    planned.sshConnId,
    async (machine, host) => {
      const spark = await Installation.find('spark-submit', settings, machine, planned.envVars);
      const job = await bringFiles(machine, planned);
      job.application = await bringFile(machine, options.application);
      job.deployMode ??= await defaultDeployMode(spark, job);
      return runJob(host, cluster, { spark, job, operands: [job.application] });
    },
  );
  if (failure) throw new Error(failure);
  return (
    pending ?? { result: planned.master === 'yarn' && applicationId ? { applicationId } : null }
  );
}

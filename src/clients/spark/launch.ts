import { basename } from 'node:path';
import { sparkArguments } from './arguments.ts';
import type { Host } from './host.ts';
import type { Installation } from './installation.ts';
import type { Job } from './job.ts';
import { commandEnvironment } from './locale.ts';
import { CutOffError } from './machine.ts';
import { OutputWatcher } from './output.ts';
import { propertiesText } from './private-files.ts';

export interface Launch {
  spark: Installation;
  job: Job;
  /** What follows Spark's own flags, before the application's arguments. */
  operands: string[];
  /** Takes standard output, which is then data and says nothing of failure. */
  onStdout?: (text: string) => void;
  /** Awaited when nothing is left to check, just before the command starts. */
  beforeStart?: () => Promise<void>;
}

/** How a Spark command ended. */
export interface Ending {
  /** Why, in a sentence. Undefined when it exited with 0. */
  failure?: string;
  applicationId?: string;
  /** By the command's own account, nothing of the job is still running. */
  leftNothing?: boolean;
}

/** Runs a Spark command to its end, with no secret among its arguments. */
export async function launch(host: Host, command: Launch): Promise<Ending> {
  const { spark, job, operands, onStdout, beforeStart } = command;
  const { machine } = spark;
  const { flags, fileConf, applicationArgs } = sparkArguments(job, (text) =>
    host.holdsSecret(text),
  );
  const env = await commandEnvironment(spark, job);

  async function run(propertiesFile: string | undefined): Promise<Ending> {
    const properties = propertiesFile ? ['--properties-file', propertiesFile] : [];
    const args = [...flags, ...properties, ...operands, ...applicationArgs];
    await beforeStart?.();
    host.log.info(`Running ${[spark.program, ...args].map(forDisplay).join(' ')}`);
    const output = new OutputWatcher();
    const exit = await machine
      .exec(spark.program, args, {
        env,
        onStdout: onStdout ?? output.listeners.onStdout,
        onStderr: output.listeners.onStderr,
      })
      .catch((error: unknown) => {
        if (error instanceof CutOffError) return error;
        throw error;
      });
    output.end();

    const { applicationId, cause } = output;
    const name = basename(spark.program);
    if (exit instanceof CutOffError) {
      return { applicationId, failure: `${name} was cut off. ${exit.message}` };
    }
    const { exitCode, signal } = exit;
    if (exitCode === 0) return { applicationId, leftNothing: true };
    if (exitCode === null) return { applicationId, failure: `${name} was ended by ${signal}.` };
    // A JVM that is sent a signal exits with 128 plus its number.
    const leftNothing = exitCode < 128 && output.leftNothing;
    return { applicationId, leftNothing, failure: `${name} exited with ${exitCode}: ${cause}` };
  }

  if (Object.keys(fileConf).length === 0) return run(job.propertiesFile);
  const base = job.propertiesFile ?? (await spark.configurationFile('spark-defaults.conf'));
  const text = propertiesText(base ? await machine.readFile(base) : '', fileConf);
  return machine.withPrivateFile('spark.properties', text, run);
}

function forDisplay(argument: string): string {
  return /^[\w@%+=:,./-]+$/.test(argument) ? argument : JSON.stringify(argument);
}

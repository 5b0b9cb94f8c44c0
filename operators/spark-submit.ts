import { z } from 'zod';
import { defineOperator } from '../src/authoring/index.ts';
import { connectionOption } from '../src/clients/connection-option.ts';
import {
  checkValues,
  count,
  findSparkCluster,
  LAUNCH_FILE_OPTIONS,
  LAUNCH_TEXT_OPTIONS,
  launchOptions,
  pollJob,
  sparkSubmit,
  stopJob,
  textList,
} from '../src/clients/spark/index.ts';

/**
 * Runs a Spark application to its end. In cluster mode it holds no worker slot meanwhile, and is
 * adopted after a crash. On YARN, its result is `{ applicationId }`.
 */
export const SparkSubmitOperator = defineOperator({
  type: 'SparkSubmitOperator',
  options: z
    .object({
      application: z.string().min(1).describe('The jar or Python file: a path or a URI.'),
      applicationArgs: z
        .array(z.union([z.string(), z.number(), z.boolean()]))
        .optional()
        .describe("The application's own arguments, which may hold no secret."),
      connId: connectionOption('spark').describe('The connection. Default: spark_default, if any.'),
      deployMode: z
        .enum(['client', 'cluster'])
        .optional()
        .describe(
          "Where the driver runs: in the command, or on YARN. Default: the connection's, then Spark's.",
        ),
      javaClass: z.string().optional().describe('The main class of a jar.'),
      pyFiles: textList.optional().describe('.py, .zip and .egg files that the job imports.'),
      driverCores: count.optional().describe('Cores for the driver, in cluster mode.'),
      sparkBinary: z
        .string()
        .min(1)
        .optional()
        .describe("The command, such as `spark3-submit`. Default: the connection's."),
      ...launchOptions.shape,
    })
    .superRefine(checkValues),
  templated: [
    'application',
    'applicationArgs',
    'connId',
    'javaClass',
    'pyFiles',
    'driverCores',
    ...LAUNCH_TEXT_OPTIONS,
  ],
  files: ['application', 'pyFiles', ...LAUNCH_FILE_OPTIONS],

  async execute(options, context) {
    const cluster = await findSparkCluster(context, options.connId);
    const defaultName = `${context.dagId}.${context.taskId}`;
    return sparkSubmit(context, cluster, { ...options, defaultName });
  },
  poll: pollJob,
  stop: stopJob,
});

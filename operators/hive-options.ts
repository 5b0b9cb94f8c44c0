import { z } from 'zod';
import {
  findServiceConnection,
  serviceConnection,
  type TaskContext,
} from '../src/authoring/index.ts';
import { connectionOption } from '../src/clients/connection-option.ts';
import { Extra } from '../src/clients/extra.ts';
import type { runHiveScript, ScriptOptions } from '../src/clients/hive/index.ts';

// The options of the operators that run a script on Hive, and the request that they lead to.

const values = z.record(z.string().min(1), z.union([z.string(), z.number(), z.boolean()]));

export const scriptOptions = z.object({
  hql: z.string().min(1).describe('One or more statements, or a .hql or .sql file.'),
  hiveCliConnId: connectionOption('hiveserver2').describe('The connection. Default: hive_default.'),
  schema: z.string().optional().describe("The database to start in. Default: the connection's."),
  hiveconfs: values.optional().describe('Settings for the session, as with --hiveconf.'),
  hivevars: values.optional().describe('Values for ${name} in the script, as with --hivevar.'),
  mapredQueue: z.string().optional().describe('The YARN queue, for MapReduce and Tez.'),
  mapredQueuePriority: z
    .enum(['VERY_HIGH', 'HIGH', 'NORMAL', 'LOW', 'VERY_LOW'])
    .optional()
    .describe('The priority of MapReduce jobs within the queue.'),
  mapredJobName: z.string().optional().describe('The name of MapReduce jobs on YARN.'),
});

export const SCRIPT_TEXT_OPTIONS = [
  'hql',
  'hiveCliConnId',
  'schema',
  'hiveconfs',
  'hivevars',
  'mapredQueue',
  'mapredJobName',
] as const;

/** Both kinds of variable are pasted into the script as they are. */
export const SCRIPT_CODE_OPTIONS = { hql: 'sql', hiveconfs: 'sql', hivevars: 'sql' } as const;

const OPTION_OF_SETTING = {
  'mapreduce.job.queuename': 'mapredQueue',
  'tez.queue.name': 'mapredQueue',
  'mapreduce.job.priority': 'mapredQueuePriority',
  'mapred.job.name': 'mapredJobName',
} as const;

/** The connection and the options of a task's session. The operator's `stop` must be `stopHiveJob`. */
export async function sessionRequest(
  options: Omit<z.output<typeof scriptOptions>, 'hql' | 'hivevars'>,
  context: TaskContext,
): Promise<[Parameters<typeof runHiveScript>[0], ScriptOptions]> {
  const connection = await serviceConnection(context, 'hiveserver2', options.hiveCliConnId);
  const yarnConnId = new Extra(connection).text('yarn_conn_id');
  const yarn = await findServiceConnection(context, 'yarn', yarnConnId);
  const fromOptions = Object.entries(OPTION_OF_SETTING).filter(
    ([name]) => options.hiveconfs?.[name] === undefined,
  );
  const request: ScriptOptions = {
    schema: options.schema,
    hiveconfs: {
      ...Object.fromEntries(fromOptions.map(([name, option]) => [name, options[option]])),
      ...options.hiveconfs,
    },
    optionOfSetting: Object.fromEntries(fromOptions),
    keeper: { save: (job) => context.job.save(job), yarnConnId: yarn?.connId },
    env: context.env,
    signal: context.signal,
    log: context.log,
  };
  return [connection, request];
}

/** The arguments of `runHiveScript`. */
export async function scriptRequest(
  options: z.output<typeof scriptOptions>,
  context: TaskContext,
): Promise<Required<Parameters<typeof runHiveScript>>> {
  const [connection, request] = await sessionRequest(options, context);
  const hivevars = { ...runVariables(context), ...options.hivevars };
  return [connection, options.hql, { ...request, hivevars }];
}

/** Variables rather than settings, which a server with a whitelist would refuse. */
function runVariables(context: TaskContext): Record<string, string | number> {
  return {
    'howdah.ctx.dag_id': context.dagId,
    'howdah.ctx.task_id': context.taskId,
    'howdah.ctx.run_id': context.runId,
    'howdah.ctx.try_number': context.tryNumber,
    'howdah.ctx.logical_date': context.logicalDate.toJSDate().toISOString(),
  };
}

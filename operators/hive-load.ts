import { z } from 'zod';
import { defineOperator } from '../src/authoring/index.ts';
import { connectionOption } from '../src/clients/connection-option.ts';
import { stopHiveJob } from '../src/clients/hive/index.ts';
import { loadTable, tableName } from '../src/clients/hive-tables/index.ts';
import { withHdfs } from './hdfs-options.ts';
import { scriptOptions, sessionRequest } from './hive-options.ts';

const path = z.string().min(1);

const oneLine = z.string().regex(/^[^\r\n]*$/, 'must not hold a line end');

const sourceFormat = z
  .strictObject({
    delimiter: oneLine.min(1),
    header: z.boolean(),
    quote: oneLine.length(1).nullable(),
    nullValue: oneLine.optional(),
    encoding: z
      .string()
      .regex(/^(?!utf-?(16|32))[\w-]+$/i, 'must be such as UTF-8 or GBK')
      .optional(),
  })
  .refine(({ delimiter, quote }) => quote === null || !delimiter.includes(quote), {
    error: 'must have a quote that differs from its delimiter',
  });

/**
 * Replaces the rows of a Hive table or partition with files from HDFS, which stay where they are.
 * The source is checked against the table first. It is safe to repeat, also after a crash. Its
 * result is `{ rows, files, bytes }`.
 */
export const HiveLoadOperator = defineOperator({
  type: 'HiveLoadOperator',
  options: z.object({
    source: z
      .union([path, z.array(path).min(1)])
      .describe('A file, folder or glob in HDFS, or a list of them. Each must exist.'),
    sourceFormat: sourceFormat
      .optional()
      .describe(
        "For delimited text that is to be converted: `{ delimiter, header, quote }`, and perhaps `nullValue` and `encoding`. Default: the table's own format.",
      ),
    columns: z
      .array(z.string().min(1).nullable())
      .min(1)
      .optional()
      .describe(
        "The table's columns that the source holds, in the source's order, with null for a field to leave out. Default: all.",
      ),
    table: z.string().min(1).describe('The table, which must exist: `table` or `schema.table`.'),
    schema: z.string().optional().describe("The table's database. Default: the connection's."),
    partition: z
      .record(z.string(), z.union([z.string(), z.number()]))
      .default({})
      .describe(
        'A value for each partition column that the source lacks. A missing partition is made.',
      ),
    allowEmpty: z
      .boolean()
      .default(false)
      .describe('Let a source that holds no data empty the table or partition.'),
    stagingDir: path
      .default('/tmp')
      .describe('The HDFS folder for a private copy of the source, where one is needed.'),
    mapredQueue: scriptOptions.shape.mapredQueue,
    hiveCliConnId: connectionOption('hiveserver2').describe(
      'The Hive connection. Default: hive_default.',
    ),
    hdfsConnId: connectionOption('webhdfs').describe('The HDFS connection. Default: hdfs_default.'),
  }),
  templated: [
    'source',
    'table',
    'schema',
    'partition',
    'stagingDir',
    'mapredQueue',
    'hiveCliConnId',
    'hdfsConnId',
  ],

  async execute(options, context) {
    const { dagId, runId, taskId, signal, log, checkpoint } = context;
    const { hiveCliConnId, mapredQueue } = options;
    const [hive, session] = await sessionRequest({ hiveCliConnId, mapredQueue }, context);

    const load = {
      ...options,
      source: [options.source].flat(),
      table: tableName(options.table, options.schema),
      key: JSON.stringify([dagId, runId, taskId]),
      session,
      signal,
      log,
      checkpoint,
    };
    return withHdfs(context, options.hdfsConnId, (hdfs) => loadTable({ hdfs, hive }, load));
  },
  stop: stopHiveJob,
});

import { z } from 'zod';
import { defineSensor, serviceConnection } from '../src/authoring/index.ts';
import { connectionOption } from '../src/clients/connection-option.ts';
import {
  checkPartitions,
  parsePartitionFilter,
  partitionIs,
  tableName,
} from '../src/clients/hive-tables/index.ts';

/**
 * Waits until a Hive table has a partition that meets a condition. Its result is the names of those
 * that do, up to 1,000.
 */
export const HivePartitionSensor = defineSensor({
  type: 'HivePartitionSensor',
  options: z.object({
    table: z.string().min(1).describe('The table, which must exist: `table` or `schema.table`.'),
    schema: z.string().optional().describe("The table's database. Default: the connection's."),
    partition: z
      .union([z.string().min(1), z.record(z.string(), z.union([z.string(), z.number()]))])
      .optional()
      .describe("Values by column, or a filter such as `hour >= 7`. Default: `ds='{{ ds }}'`."),
    hiveCliConnId: connectionOption('hiveserver2').describe(
      'The connection. Default: hive_default.',
    ),
  }),
  templated: ['table', 'schema', 'partition', 'hiveCliConnId'],

  async check(options, context) {
    const { partition = `ds='${context.ds}'` } = options;
    const isText = typeof partition === 'string';
    const filter = isText
      ? parsePartitionFilter(partition)
      : partitionIs(Object.entries(partition));
    const table = tableName(options.table, options.schema);
    const connection = await serviceConnection(context, 'hiveserver2', options.hiveCliConnId);
    const [names = []] = await checkPartitions(connection, table, [filter], context);
    if (names.length > 0) return { done: true, result: names };
    const wanted = isText ? partition : JSON.stringify(partition);
    return { done: false, note: `${table} has no partition with ${wanted}.` };
  },
});

import { z } from 'zod';
import { defineSensor, serviceConnection } from '../src/authoring/index.ts';
import { connectionOption } from '../src/clients/connection-option.ts';
import {
  checkPartitions,
  parsePartitionName,
  partitionIs,
} from '../src/clients/hive-tables/index.ts';

/** Waits until every named Hive partition exists. It has no result. */
export const NamedHivePartitionSensor = defineSensor({
  type: 'NamedHivePartitionSensor',
  options: z.object({
    partitionNames: z
      .array(z.string())
      .min(1)
      .describe('Names such as `sales.orders/ds=2026-01-05/country=usa`.'),
    hiveCliConnId: connectionOption('hiveserver2').describe(
      'The connection. Default: hive_default.',
    ),
  }),
  templated: ['partitionNames', 'hiveCliConnId'],

  async check({ partitionNames, hiveCliConnId }, context) {
    const wanted = partitionNames.map((name) => ({ name, ...parsePartitionName(name) }));
    const connection = await serviceConnection(context, 'hiveserver2', hiveCliConnId);
    const missing: string[] = [];
    for (const table of new Set(wanted.map((each) => each.table))) {
      const ofTable = wanted.filter((each) => each.table === table);
      const filters = ofTable.map(({ partition }) => partitionIs(partition));
      const found = await checkPartitions(connection, table, filters, context);
      missing.push(...ofTable.filter((_, at) => !found[at]?.length).map(({ name }) => name));
    }
    if (missing.length === 0) return { done: true };
    return { done: false, note: `Still missing: ${missing.join(', ')}.` };
  },
});

import { expect, test } from 'vitest';
import { task } from '../hdfs-dags.js';
import { failed, tableFixture } from './table-fixture.js';

/** The partition sensors, on whichever server `server()` gives. */
export function describePartitions(server) {
  test('the partition sensors wait, judge filters among many partitions, and name mistakes', async () => {
    const { table, projectOf, sql } = await tableFixture(server(), {});
    const add = (...parts) =>
      `ALTER TABLE ${table} ADD ${parts.map((part) => `PARTITION (part = '${part}')`).join(' ')}`;
    await sql(add('07', '08', '09'));
    const sensor = (taskId, options) =>
      task('HivePartitionSensor', taskId, { timeout: 0, ...options });
    const named = (taskId, parts, options) =>
      task('NamedHivePartitionSensor', taskId, {
        partitionNames: parts.map((part) => `default.${table}/part=${part}`),
        ...options,
      });
    const work = projectOf([
      sensor('filter', { partition: "PART > 7 and (part = '09' OR part < '08')" }),
      sensor('absent', { partition: "part = '{{ ds }}'" }),
      sensor('by_ds'),
      sensor('garbled', { partition: 'part = 2026-01-05' }),
      sensor('no_table', { table: 'no_such_table' }),
      named('one_missing', ['07', '10'], { timeout: 0 }),
      named('arrives', ['07', 'late'], { pokeInterval: 1 }),
    ]);
    const running = work.run('d', ['--date', '2026-01-05']);
    const note = () => work.query(`select note from tasks where "taskId" = 'arrives'`)[0].note;
    await expect.poll(note).toBe(`Still missing: default.${table}/part=late.`);
    await sql(add('late'));

    const run = await running;
    expect(Object.fromEntries(run.tasks.map((it) => [it.taskId, it]))).toMatchObject({
      filter: { state: 'success', result: ['part=09'] },
      absent: failed(/timed out.*has no partition with part = '2026-01-05'/),
      by_ds: failed(/has no partition column "ds"/),
      garbled: failed(/expected a whole number or a value in quotes at "2026-01-05"/),
      no_table: failed(/no_such_table/),
      one_missing: failed(/Still missing: \S+part=10\.$/),
      arrives: { state: 'success' },
    });
  });
}

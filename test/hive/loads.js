import { describe, expect, test } from 'vitest';
import { task } from '../hdfs-dags.js';
import { failed, FILES, load, ROWS, tableFixture } from './table-fixture.js';
import { tripwire } from './tripwire.js';

const AWKWARD = ['two words', '100%', '%41', 'a+b', "it's", 'say "hi"', '中文', '한글', 'a/b=c:d'];

/** HiveLoadOperator, on whichever server `server()` gives. */
export function describeLoads(server) {
  describe('HiveLoadOperator', () => {
    test('loads a folder again and again under awkward values, which the sensors find', async () => {
      const { table, folder, list, projectOf, rowsByPartition } = await tableFixture(server(), {
        ...FILES,
        _SUCCESS: '9,hidden',
      });
      const steps = [...AWKWARD, AWKWARD[0]].flatMap((part, at) => [
        load(`load${at}`, { partition: { PART: part } }),
        task('HivePartitionSensor', `see${at}`, { partition: { part }, timeout: 0 }),
      ]);
      const partitionNames = ['100%25', '한글', 'a%2Fb%3Dc%3Ad'].map((it) => `${table}/part=${it}`);
      steps.push(task('NamedHivePartitionSensor', 'named', { partitionNames, timeout: 0 }));
      const run = await projectOf(`chain(${steps.join(', ')})`).run('d');

      expect(run.state, run.stderr).toBe('success');
      expect(run.task('load0').result).toEqual({
        rows: 3,
        files: 2,
        bytes: 20 + FILES['b c+%.gz'].length,
      });
      expect(run.task('see1').result).toEqual(['part=100%25']);
      expect(await rowsByPartition()).toEqual(Object.fromEntries(AWKWARD.map((it) => [it, ROWS])));
      expect(await list(`${folder}/in`)).toEqual(['_SUCCESS', ...Object.keys(FILES)]);
      expect(await list(`${folder}/staging`)).toEqual([]);
    });

    test('keeps the rows when the source is empty, missing or unfinished', async () => {
      const { folder, put, list, projectOf, rowsByPartition } = await tableFixture(server());
      await Promise.all([
        put(`${folder}/blank/zero`, ''),
        put(`${folder}/blank/lines`, '\uFEFF\r\n\r\n'),
        put(`${folder}/marker/_SUCCESS`, ''),
        put(`${folder}/copying/a.txt._COPYING_`, '7,half'),
        put(`${folder}/nested/sub/a.txt`, '8,deep'),
      ]);
      const kept = { partition: { part: 'kept' } };
      const cleared = { partition: { part: 'cleared' } };
      const then = [
        ...['blank', 'marker', 'copying', 'nested', 'missing'].map((name) =>
          load(name, { ...kept, source: [`${folder}/${name}`] }),
        ),
        load('allowed', { ...cleared, source: `${folder}/blank`, allowEmpty: true }),
        load('glob', { partition: { part: 'glob' }, source: `${folder}/nested/*` }),
        load('no_table', { ...kept, table: 'no_such_table' }),
        load('no_value', { partition: { part: '' } }),
        load('bad_name', { ...kept, table: 't; DROP TABLE x' }),
      ];
      const first = `${load('kept', kept)}, ${load('cleared', cleared)}`;
      const run = await projectOf(`chain(${first}, [${then.join(', ')}])`).run('d');

      expect(Object.fromEntries(run.tasks.map((it) => [it.taskId, it]))).toMatchObject({
        blank: failed(/is empty, so load_\w+ was left as it is.*allowEmpty/),
        marker: failed(/is empty/),
        copying: failed(/still being written.*_COPYING_/),
        nested: failed(/holds the folder .*sub/),
        missing: failed(/missing does not exist in HDFS/),
        allowed: { state: 'success', result: { rows: 0, files: 0, bytes: 0 } },
        no_table: failed(/no_such_table/),
        no_value: failed(/value "" of "part" is blank/),
        bad_name: failed(/is not a table's name/),
      });
      expect(await rowsByPartition()).toEqual({ kept: ROWS, glob: [[8, 'deep']] });
      expect(await list(`${folder}/staging`)).toEqual([]);
    });

    test('that hands Hive a copy leaves exactly its rows after a SIGKILL at each step', async () => {
      const { env, table, folder, put, list, projectOf, sql, rowsByPartition } =
        await tableFixture(server());
      await sql(`ALTER TABLE ${table} SET SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'
                 WITH SERDEPROPERTIES ('input.regex' = '([0-9]+),(.*)')`);
      const [HDFS, HIVE] = ['HOWDAH_CONN_HDFS_DEFAULT', 'HOWDAH_CONN_HIVE_DEFAULT'];
      const steps = {
        listing: { at: [HDFS, /\/in\?op=LISTSTATUS/] },
        copying: { at: [HDFS, /000001_0.*op=CREATE/] },
        checking: { at: [HIVE, /GROUP BY howdah_file/] },
        renaming: { at: [HDFS, /op=RENAME/] },
        loading: { at: [HIVE, /LOAD DATA/], deliver: 'at once' },
        loading_late: { at: [HIVE, /LOAD DATA/], deliver: 'after the retry' },
        cleaning: { at: [HDFS, /op=DELETE/] },
      };
      await put(`${folder}/stale`, '0,stale');
      const stale = Object.keys(steps).map((part) =>
        load(part, { partition: { part }, source: `${folder}/stale` }),
      );
      expect((await projectOf(`chain(${stale.join(', ')})`).run('d')).state).toBe('success');

      async function crashAndResume([part, { at, deliver }]) {
        const [name, pattern] = at;
        const { uri, tripped } = await tripwire(env[name], pattern);
        const work = projectOf(load('load', { partition: { part } }), { [name]: uri });
        const date = ['--date', '2026-01-05'];
        const first = work.howdah(['run', 'd', ...date]);
        const request = await tripped;
        first.kill('SIGKILL');
        await first;
        if (deliver === 'at once') request.deliver();
        const run = await work.run('d', date);
        expect(run.task('load'), run.stderr).toMatchObject({ state: 'success', tries: 2 });
        if (deliver === 'after the retry') {
          expect(await request.deliver()).toMatch(/Invalid SessionHandle|Session does not exist/);
        }
        return request;
      }
      const requests = await Promise.all(Object.entries(steps).map(crashAndResume));

      const expected = Object.fromEntries(Object.keys(steps).map((part) => [part, ROWS]));
      expect(await rowsByPartition()).toEqual(expected);
      for (const request of requests) request.hangUp();
      expect(await list(`${folder}/in`)).toEqual(Object.keys(FILES));
      expect(await list(`${folder}/staging`)).toEqual([]);
    });
  });
}

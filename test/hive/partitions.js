import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePartitionFilter } from '../../dist/src/clients/hive-tables/index.js';
import { describeTable } from '../../dist/src/clients/hive-tables/describe.js';
import { conditionOn } from '../../dist/src/clients/hive-tables/partition-condition.js';
import { listPartitions, serverOf } from '../../dist/src/clients/hive-tables/partition-listing.js';
import { findPartitions } from '../../dist/src/clients/hive-tables/partitions.js';
import { newFolder, projectOf, task } from '../hdfs-dags.js';
import { hdfsOf, inSession, newTableName } from './direct.js';
import { failed } from './table-fixture.js';

const NULL = '__HIVE_DEFAULT_PARTITION__';

/** Hive 4's MSCK fails on the NULL partition of a column of numbers. */
const nullNumberOr = ({ version }, number) => (version === '4.0' ? number : NULL);

/** Each partition has one row, its position. MSCK keeps a folder's own spelling, such as `hr=08`. */
async function tableOf(server, columns, partitions) {
  const table = newTableName('parts');
  const files = partitions.map((name, at) => [encodeURI(`${name}/row`), `${at}\n`]);
  const folder = await hdfsOf(server).folderOf(Object.fromEntries(files));
  // With STORED AS, Spark fails to read a NULL partition that is not of text.
  const format = server.product === 'Spark SQL' ? 'USING csv' : '';
  await inSession(server, async (sql) => {
    await sql(`CREATE EXTERNAL TABLE ${table} (id INT) ${format} PARTITIONED BY (${columns})
               LOCATION '${folder}'`);
    await sql(`MSCK REPAIR TABLE ${table}`);
  });
  return table;
}

const add = (table, ...specs) =>
  `ALTER TABLE ${table} ADD ${specs.map((spec) => `PARTITION (${spec})`).join(' ')}`;

/** The partition sensors, on whichever server `server()` gives. */
export function describePartitions(server) {
  test('the partition sensors wait, judge by type and by NULL, and name mistakes', async () => {
    const table = await tableOf(server(), 'day STRING, hr INT', [
      ...['day=2026-01-01/hr=08', 'day=2026-01-02/hr=9'],
      `day=${NULL}/hr=${nullNumberOr(server(), 10)}`,
    ]);
    const addEmpty = (spec) =>
      inSession(server(), (sql) => sql(`${add(table, spec)} LOCATION '${newFolder()}'`));
    await addEmpty("day = '中 1:00', hr = 10");
    const sensor = (taskId, partition, options) =>
      task('HivePartitionSensor', taskId, { table, partition, timeout: 0, ...options });
    const named = (taskId, names, options) =>
      task('NamedHivePartitionSensor', taskId, {
        partitionNames: names.map((name) => `default.${table}/${name}`),
        timeout: 0,
        ...options,
      });
    const patient = { pokeInterval: 1, timeout: '5m' };
    const manyNames = Array.from({ length: 12 }, (_, hr) => `day=2026-01-02/hr=${hr + 9}`);
    const work = projectOf(
      [
        sensor('filter', "HR > 8 and (day = '2026-01-02' OR day < '2026-01-02')"),
        sensor('padded', { day: '2026-01-01', hr: 8 }),
        sensor('unpadded', { hr: '09' }),
        sensor('evening', "hr >= '18'"),
        sensor('null', "hr != 8 AND hr != 9 AND hr != 10 OR day > '2027' AND day < 'a'"),
        sensor('by_ds'),
        sensor('garbled', 'day = 2026-01-05'),
        sensor('wrong_type', "hr = 'noon'"),
        sensor('no_table', undefined, { table: 'no_such_table' }),
        named('names', ['day=2026-01-01/hr=8', 'hr=09', 'day=中 1%3A00', `day=${NULL}`]),
        named('many', manyNames),
        named('name_arrives', ['hr=8', 'day=2026-01-05/hr=07'], patient),
        sensor('range_arrives', "day >= '{{ ds }}' AND day < 'a'", patient),
      ],
      server().env,
    );
    const running = work.start();
    await expect.poll(() => work.waitsFor('name_arrives')).toMatch(/^Still missing: \S+hr=07\.$/);
    await expect.poll(() => work.waitsFor('range_arrives')).toMatch(/has no partition with/);
    await expect.poll(() => work.waitsFor('null')).toMatch(/timed out/);
    await addEmpty("day = '2026-01-05', hr = 7");

    const run = await running;
    expect(Object.fromEntries(run.tasks.map((it) => [it.taskId, it]))).toMatchObject({
      filter: { result: ['day=2026-01-02/hr=9'] },
      padded: { result: [expect.stringMatching(/^day=2026-01-01\/hr=0?8$/)] },
      unpadded: { result: ['day=2026-01-02/hr=9'] },
      evening: failed(/timed out.*has no partition with hr >= '18'/),
      null: failed(/timed out/),
      by_ds: failed(/has no partition column "ds"/),
      garbled: failed(/expected a number or a value in quotes at "2026-01-05"/),
      wrong_type: failed(/"hr" has the type int, and "noon" is not a number/),
      no_table: failed(/no_such_table/),
      names: { state: 'success' },
      many: failed(/Still missing: \S+hr=10, .*hr=20\.$/),
      name_arrives: { state: 'success' },
      range_arrives: { result: ['day=2026-01-05/hr=7'] },
    });
  });

  test("a filter finds the partitions that the server's own WHERE reads", async () => {
    const BIG = ['9007199254740992', '9007199254740993', '-1'];
    const COLUMNS = {
      dt: ['DATE', ['2025-12-31', '2026-01-05', '2026-01-10']],
      s: ['STRING', ['a', 'B', 'a b', 'é', NULL]],
      hr: ['INT', ['08', '9', '18', nullNumberOr(server(), 0)]],
      big: ['BIGINT', BIG],
      price: ['DECIMAL(5,2)', ['1.50', '9.5', '10']],
      digits: ['STRING', ['07', '9', '10']],
    };
    const seed = Number(process.env.HOWDAH_TEST_SEED ?? 14);
    const columns = Object.entries(COLUMNS);
    const names = columns.map(([name, [, values]]) =>
      fc.constantFrom(...values.map((value) => `${name}=${value}`)),
    );
    const drawn = fc.sample(fc.tuple(...names), { seed, numRuns: 14 });
    const partitions = [...new Set(drawn.map((parts) => parts.join('/')))];
    const types = columns.map(([name, [type]]) => `${name} ${type}`).join(', ');
    const table = await tableOf(server(), types, partitions);

    const quoted = (values) => values.map((value) => `'${value}'`);
    const LITERALS = {
      dt: quoted(COLUMNS.dt[1]),
      s: quoted(['a', 'B', 'a b', 'é', 'Z']),
      hr: ['8', '9', '8.5', ...quoted(['08', '18'])],
      big: BIG,
      price: ['1.5', '9.50', '10', "'9.5'"],
      digits: ['7', '9', '10', ...quoted(['07', '7', '9'])],
    };
    const operator = fc.constantFrom('=', '=', '!=', '<', '<=', '>', '>=');
    const comparison = fc
      .constantFrom(...Object.keys(LITERALS))
      .chain((name) => fc.tuple(fc.constant(name), operator, fc.constantFrom(...LITERALS[name])))
      .map((words) => {
        const text = words.join(' ');
        // Hive reads the NULL partition of a text column as its name, and Spark as NULL.
        return { text, sql: words[0] === 's' ? `(${text} AND s != '${NULL}')` : text };
      });
    const joined = (part, word) =>
      fc.array(part, { minLength: 1, maxLength: 2 }).map((parts) => ({
        text: parts.map(({ text }) => text).join(word),
        sql: parts.map(({ sql }) => sql).join(word),
      }));
    const numRuns = Number(process.env.HOWDAH_TEST_FILTERS ?? 12);
    const drawnFilters = fc.sample(joined(joined(comparison, ' AND '), ' OR '), { seed, numRuns });

    await inSession(server(), async (sql, session) => {
      // Hive 4 would refuse to compare a decimal with a quoted value.
      await sql('SET hive.strict.checks.type.safety=false');
      const nameOf = await namesOf(sql, table, partitions);
      const expected = {};
      for (const filter of drawnFilters) {
        const rows = await sql(`SELECT id FROM ${table} WHERE ${filter.sql}`);
        expected[filter.text] = rows.map(([id]) => nameOf[id]).sort();
      }
      expect(new Set(Object.values(expected).map(({ length }) => length)).size).toBeGreaterThan(3);
      for (const isWaiting of [false, true]) {
        const actual = {};
        for (const texts of chunks(Object.keys(expected), 10)) {
          const filters = texts.map(parsePartitionFilter);
          const found = await findPartitions(session, { table, filters, isWaiting });
          texts.forEach((text, at) => (actual[text] = found[at]));
        }
        expect(actual).toEqual(expected);
      }
    });
  });

  test('a check asks the server for the partitions that may match, and not for all', () =>
    inSession(server(), async (sql, session) => {
      const name = newTableName('wide');
      const specs = [1, 2, 3].flatMap((day) =>
        ['eu', 'us'].map((region) => `dt = '2026-01-0${day}', region = '${region}'`),
      );
      await sql(`CREATE TABLE ${name} (id INT) PARTITIONED BY (dt DATE, region STRING)
                 STORED AS PARQUET`);
      await sql(add(name, ...specs));
      const { partitionColumns } = await describeTable(session, name);
      const table = { name, partitionColumns, defaultPartition: NULL };
      const kind = await serverOf(session);
      async function listed(filter, isWaiting = false) {
        const names = new Set();
        const consider = (each) => names.add(each);
        const listing = { session, server: kind, table, isWaiting, consider };
        await listPartitions(listing, conditionOn(table, parsePartitionFilter(filter)));
        return names.size;
      }

      expect(await listed("region = 'eu'")).toBe(3);
      expect(await listed("region = 'asia' OR region = 'africa'")).toBe(0);
      expect(await listed("dt = '2026-01-02'")).toBe(2);
      expect(await listed("dt = '2026-01-09'")).toBe(0);
      expect(await listed("dt = '2026-01-02' AND region = 'eu'")).toBe(1);
      expect(await listed("dt > '2026-01-03'")).toBe(kind === 'hive 4' ? 0 : 6);
      expect(await listed("dt > '2026-01-03'", true)).toBe(0);
      expect(await listed("dt > '2026-01-02'", true)).toBe(kind === 'spark' ? 6 : 2);
    }));
}

const chunks = (list, size) =>
  list.flatMap((_, at) => (at % size === 0 ? [list.slice(at, at + size)] : []));

/** The server's name for each folder, in the folders' order. Hive 4 respells numbers. */
async function namesOf(sql, table, folders) {
  const unpadded = (name) => name.replace('hr=08', 'hr=8').replace('=1.50', '=1.5');
  const names = (await sql(`SHOW PARTITIONS ${table}`)).flat();
  expect(names.map(unpadded).sort()).toEqual(folders.map(unpadded).sort());
  return folders.map((folder) => names.find((name) => unpadded(name) === unpadded(folder)));
}

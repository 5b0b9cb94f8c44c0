import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { COMMAS, CSV, warehouse } from './warehouse.js';

const refusal = (pattern) => expect.stringMatching(pattern);
const HEADED = "TBLPROPERTIES ('skip.header.line.count' = '1')";
const BUCKETS = 'CLUSTERED BY (id) INTO 2 BUCKETS';

/** HiveLoadOperator with each kind of table, on whichever server `server()` gives. */
export function describeLoadTables(server) {
  describe('a load that is repeated', () => {
    test('leaves the rows once in a bucketed table, with a file for each bucket', async () => {
      const { sql, run, rowsOf, hdfs, folder } = await warehouse(server());
      await sql(`CREATE TABLE t (id INT, name STRING) ${BUCKETS} ${COMMAS}`);
      const options = { table: 't', files: '1,a\n2,b\n3,c\n4,d' };

      expect(await run({ first: options, again: options })).toEqual({ first: 4, again: 4 });
      expect(await hdfs.dataFiles(`${folder}/db/t`)).toHaveLength(2);
      expect(await rowsOf('t')).toEqual([
        [1, 'a'],
        [2, 'b'],
        [3, 'c'],
        [4, 'd'],
      ]);
    });

    test('without a partition leaves the rows once in those that they name', async () => {
      const { sql, run, rowsOf } = await warehouse(server());
      await sql(`CREATE TABLE t (id INT) PARTITIONED BY (ds STRING, hr INT) ${COMMAS}`);
      const options = { table: 't', files: '1,mon,08\n2,tue,8\n3,tue,8' };
      expect(
        await run({
          a_other: { table: 't', partition: { ds: 'mon' }, files: '9,9' },
          b_first: options,
          c_again: options,
          d_named: { table: 't', partition: { ds: 'wed', hr: '08' }, files: '4' },
          blank: { table: 't', files: '5,,8' },
          gap: { table: 't', partition: { hr: 8 }, files: '5,mon' },
          mistyped: { table: 't', partition: { ds: 'mon', hr: 'x' }, files: '5' },
          empty: { table: 't', files: '', allowEmpty: true },
        }),
      ).toEqual({
        ...{ a_other: 1, b_first: 3, c_again: 3, d_named: 1 },
        blank: refusal(/partition "ds" is blank/),
        gap: refusal(/needs a value for "ds" too/),
        mistyped: refusal(/"hr"/),
        empty: refusal(/To empty a partition, give its "ds"/),
      });
      expect(await rowsOf('t')).toEqual([
        [1, 'mon', 8],
        [2, 'tue', 8],
        [3, 'tue', 8],
        [4, 'wed', 8],
        [9, 'mon', 9],
      ]);
    });

    test('never adds a partition that means the same as another', async () => {
      const { sql, run, rowsOf, hdfs, folder } = await warehouse(server());
      await hdfs.put(`${folder}/hours/hr=08/old`, '0');
      for (const path of ['hours', 'hours/hr=08']) await hdfs.chmod(`${folder}/${path}`, '777');
      await sql(
        `CREATE EXTERNAL TABLE hours (id INT) PARTITIONED BY (hr INT) ${COMMAS} LOCATION '${folder}/hours'`,
        'MSCK REPAIR TABLE hours',
        `CREATE TABLE t (id INT) PARTITIONED BY (day DATE, price DECIMAL(4,2)) ${COMMAS}`,
        `CREATE TABLE flags (id INT) PARTITIONED BY (ok BOOLEAN) ${COMMAS}`,
      );
      const typed = { table: 't', partition: { day: '2026-1-5', price: 1.5 } };
      const { hour, flag, ...others } = await run({
        hour: { table: 'hours', partition: { hr: 8 }, files: '1' },
        flag: { table: 'flags', partition: { ok: 'FALSE' }, files: '1' },
        a_first: { ...typed, files: '1' },
        b_again: { ...typed, files: '2' },
      });

      expect(others).toEqual({ a_first: 1, b_again: 1 });
      expect(await sql('SELECT id FROM t')).toEqual([[2]]);
      expect(flag).toEqual(server().version === '2.3' ? refusal(/always reads as true/) : 1);
      expect(await rowsOf('flags')).toEqual(flag === 1 ? [[1, false]] : []);
      // Hive 4's MSCK spells the value as its other statements do.
      const isSame = server().version === '4.0';
      expect(hour).toEqual(
        isSame ? 1 : refusal(/has the partition hr=08, which means the same as hr=8/),
      );
      expect(await rowsOf('hours')).toEqual([[isSame ? 1 : 0, 8]]);
    });

    test('fills a column that is newer than the partition, and is refused by one of an older type', async () => {
      const { sql, run, rowsOf } = await warehouse(server());
      const table = (name) => [
        `CREATE TABLE ${name} (id INT) PARTITIONED BY (ds STRING) ${COMMAS}`,
        `ALTER TABLE ${name} ADD PARTITION (ds = 'a')`,
      ];
      await sql(...table('t'), 'ALTER TABLE t ADD COLUMNS (name STRING)');
      const partition = { ds: 'a' };
      expect(await run({ added: { table: 't', partition, files: '1,a' } })).toEqual({ added: 1 });
      expect(await rowsOf('t')).toEqual([[1, 'a', 'a']]);

      // Spark cannot change a column's type.
      if (!server().version) return;
      await sql(...table('wider'), 'ALTER TABLE wider CHANGE id id BIGINT');
      const { wider } = await run({ wider: { table: 'wider', partition, files: '3000000000' } });
      expect(wider).toMatch(/has the column "id" as int, unlike the table/);
    });

    test('replaces the rows of a transactional table, where the server can', async () => {
      const { sql, run, rowsOf, hdfs, schema, folder } = await warehouse(server());
      // Hive 4 keeps such tables apart, by default where only `hive` may write.
      if (server().version === '4.0') {
        await hdfs.change(`${folder}/managed`, 'MKDIRS');
        await hdfs.chmod(`${folder}/managed`, '777');
        await sql(`ALTER DATABASE ${schema} SET MANAGEDLOCATION 'hdfs://sandbox${folder}/managed'`);
      }
      await sql(
        `CREATE TABLE t (id INT, name STRING) PARTITIONED BY (ds STRING) ${BUCKETS} STORED AS ORC
         TBLPROPERTIES ('transactional' = 'true')`,
        "INSERT INTO t PARTITION (ds = 'a') VALUES (0, 'old')",
      );
      const options = {
        table: 't',
        partition: { ds: 'a' },
        sourceFormat: CSV,
        files: 'id,name\n1,a\n2,b',
      };
      const outcomes = await run({ first: options, again: options });

      if (!/^[34]/.test(server().version)) {
        expect(outcomes.again).toMatch(/INSERT OVERWRITE not allowed|Spark would spoil it/);
        expect(await rowsOf('t')).toEqual([[0, 'old', 'a']]);
        return;
      }
      expect(outcomes).toEqual({ first: 2, again: 2 });
      expect(await rowsOf('t')).toEqual([
        [1, 'a', 'a'],
        [2, 'b', 'a'],
      ]);
      expect(await run({ none: { ...options, files: 'id,name', allowEmpty: true } })).toEqual({
        none: 0,
      });
      expect(await rowsOf('t')).toEqual([]);
    });
  });

  describe('a table with a format of its own', () => {
    test('that skips a header gets the files themselves, without empty rows', async () => {
      const { sql, run, hdfs, folder, leftovers } = await warehouse(server());
      await sql(`CREATE TABLE t (id INT, name STRING) ${COMMAS} ${HEADED}`);
      const files = { 'a.csv': 'id,name\r\n1,a\r\n\r\n', 'b.gz': gzipSync('id,name\n2,b') };
      expect(
        await run({
          a_old: { table: 't', files: 'id,name\n0,old' },
          b_new: { table: 't', files },
          headless: { table: 't', files: '5,e\n6,f' },
          swapped: { table: 't', files: 'name,id\n5,6' },
          spaced: { table: 't', files: 'id,name\n2026/1/5,e' },
          converted: { table: 't', files: 'id,name\n5,e', sourceFormat: CSV },
        }),
      ).toEqual({
        ...{ a_old: 1, b_new: 2 },
        headless: refusal(/starts with the row "5,e", which would be skipped/),
        swapped: refusal(/"id" in another place/),
        spaced: refusal(/for "id"/),
        converted: refusal(/not safe for a table that skips lines/),
      });
      const stored = await Promise.all((await hdfs.dataFiles(`${folder}/db/t`)).map(hdfs.read));
      expect(stored.map(String)).toEqual(['id,name\r\n1,a\r\n', 'id,name\n2,b\n']);
      expect(await leftovers()).toEqual([]);
    });

    test('keeps lists, escapes and quotes, and refuses what it would read as NULL', async () => {
      const { sql, run } = await warehouse(server());
      await sql(
        `CREATE TABLE lists (id INT, name STRING, tags ARRAY<STRING>, s STRUCT<\`date\`: INT>)
         ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' ESCAPED BY '\\\\'
         COLLECTION ITEMS TERMINATED BY '|' STORED AS TEXTFILE`,
        `CREATE TABLE quoted (id STRING, name STRING)
         ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' STORED AS TEXTFILE`,
        `CREATE TABLE logs (level STRING, said STRING)
         ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'
         WITH SERDEPROPERTIES ('input.regex' = '([A-Z]+): (.*)') STORED AS TEXTFILE`,
      );
      expect(
        await run({
          lists: { table: 'lists', files: '1\ta\\\tb\tx|y\t7\n\n' },
          quoted: { table: 'quoted', files: '1,"a,""b"""' },
          logs: { table: 'logs', files: 'WARN: hot' },
          padded: { table: 'lists', files: ' 1\ta\tx\t7' },
          extra: { table: 'quoted', files: '1,a,b' },
          junk: { table: 'logs', files: 'INFO: fine\njunk' },
        }),
      ).toEqual({
        ...{ lists: 1, quoted: 1, logs: 1 },
        padded: refusal(/would read 1 of the source's values for "id" as NULL/),
        extra: refusal(/not 2 fields/),
        junk: refusal(/a row of which \S+ can read nothing/),
      });
      expect(await sql('SELECT id, name, tags[1], s.`date` FROM lists')).toEqual([
        [1, 'a\tb', 'y', 7],
      ]);
      expect(await sql('SELECT * FROM quoted')).toEqual([['1', 'a,"b"']]);
      expect(await sql('SELECT * FROM logs')).toEqual([['WARN', 'hot']]);

      expect(await run({ none: { table: 'logs', files: '', allowEmpty: true } })).toEqual({
        none: 0,
      });
      expect(await sql('SELECT * FROM logs')).toEqual([]);
    });

    test('in Avro takes its own files, and a view takes none', async () => {
      const { sql, run, rowsOf, folder } = await warehouse(server());
      await sql(
        'CREATE TABLE made (id INT, name STRING) STORED AS AVRO',
        "INSERT INTO made VALUES (1, 'a')",
        'CREATE TABLE t (id INT, name STRING) STORED AS AVRO',
        'CREATE TABLE other (id INT, nom STRING) STORED AS AVRO',
        'CREATE VIEW v AS SELECT * FROM t',
      );
      const source = `${folder}/db/made`;
      expect(
        await run({
          avro: { table: 't', source },
          view: { table: 'v', source },
          other: { table: 'other', source },
        }),
      ).toEqual({
        avro: 1,
        view: refusal(/is a view/),
        other: refusal(/lacks "nom", and has "name"/),
      });
      expect([await rowsOf('t'), await rowsOf('made')]).toEqual([[[1, 'a']], [[1, 'a']]]);
    });
  });
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../paths.js';
import { tripwire } from './tripwire.js';
import { COMMAS, CSV, warehouse } from './warehouse.js';

const sample = (name) => readFileSync(join(ROOT, 'test/fixtures/data-files', name));
const refusal = (pattern) => expect.stringMatching(pattern);
const PEOPLE = '(id INT, name STRING) PARTITIONED BY (ds STRING)';
const OLD = [[0, 'old', 'kept']];

/** What HiveLoadOperator makes of its source, on whichever server `server()` gives. */
export function describeLoadSources(server) {
  /** The table `t`, whose partition `kept` has one row. */
  async function withOldRows(storage) {
    const place = await warehouse(server());
    await place.sql(
      `CREATE TABLE t ${PEOPLE} ${storage}`,
      "INSERT INTO t PARTITION (ds = 'kept') VALUES (0, 'old')",
    );
    const intoKept = (loads) =>
      Object.fromEntries(
        Object.entries(loads).map(([id, it]) => [
          id,
          { table: 't', partition: { ds: 'kept' }, ...it },
        ]),
      );
    return { ...place, refuse: (loads) => place.run(intoKept(loads)) };
  }

  describe('the source of a load', () => {
    test('is converted from delimited text, as people save it, with every value exact', async () => {
      const { sql, run, hdfs, folder, leftovers } = await warehouse(server());
      await sql(`CREATE TABLE t (id BIGINT, name STRING, ok BOOLEAN, day DATE, \`at\` TIMESTAMP,
        price DECIMAL(10,2), ratio DOUBLE, code VARCHAR(9), small TINYINT) STORED AS ORC`);
      const header = '\uFEFFNAME;"Id"; ok ;day;at;price;ratio;code;small\r\n';
      const files = {
        'a.csv': `${header}"a;""b"" 😀";9223372036854775807;false;2024/2/29;2026-01-05T08:00;12.50;1e3;中文字;-128\r\n\r\n;;;;;;;;\r\n`,
        'b.csv.gz': gzipSync(
          `${header}""; +007 ;Y;20260105;2026-01-05;.5;NaN;;5.0\n;1;NULL;;;\\N;;"";`,
        ),
        'c.csv': header,
      };
      const sourceFormat = { ...CSV, delimiter: ';' };

      expect(await run({ csv: { table: 't', sourceFormat, files } })).toEqual({ csv: 3 });
      const rows = await sql(`SELECT id, name, ok, CAST(day AS STRING), CAST(\`at\` AS STRING),
        CAST(price AS DOUBLE), ratio, code, small FROM t`);
      expect(rows.sort()).toEqual([
        ['1', null, null, null, null, null, null, '', null],
        ['7', '', true, '2026-01-05', '2026-01-05 00:00:00', 0.5, 'NaN', null, 5],
        [
          '9223372036854775807',
          'a;"b" 😀',
          false,
          '2024-02-29',
          '2026-01-05 08:00:00',
          12.5,
          1000,
          '中文字',
          -128,
        ],
      ]);
      expect(await hdfs.list(`${folder}/in/csv`)).toEqual(Object.keys(files));
      expect(await leftovers()).toEqual([]);
    });

    test('is never cut short to fit a column', async () => {
      const { sql, run, rowsOf } = await warehouse(server());
      await sql('CREATE TABLE t (code VARCHAR(3)) STORED AS ORC');
      const code = (text) => ({ table: 't', sourceFormat: CSV, files: `code\n${text}` });
      const cutsBytes = server().version === '2.3';
      expect(await run({ long: code('abcd'), wide: code('中文字') })).toEqual({
        long: refusal(/not a valid varchar\(3\)/),
        wide: cutsBytes ? refusal(/Hive 2 would cut to 3 bytes/) : 1,
      });
      expect(await rowsOf('t')).toEqual(cutsBytes ? [] : [['中文字']]);
    });

    test('with a very early day keeps it in Parquet, or is refused', async () => {
      const { sql, run } = await warehouse(server());
      await sql('CREATE TABLE t (day DATE) STORED AS PARQUET');
      const { early } = await run({
        early: { table: 't', sourceFormat: CSV, files: 'day\n0001-01-01' },
      });
      expect(early).toEqual(server().version ? 1 : refusal(/Before 1582-10-15/));
      expect(await sql('SELECT CAST(day AS STRING) FROM t')).toEqual(
        early === 1 ? [['0001-01-01']] : [],
      );
    });

    test('may hold other fields, another encoding, and the partition itself', async () => {
      const { run, rowsOf } = await withOldRows('STORED AS PARQUET');
      const plain = { delimiter: '||', header: false, quote: null };
      const into = (ds, options) => ({ table: 't', partition: { ds }, ...options });
      const gbk = Buffer.from([...Buffer.from('2,'), 0xd6, 0xd0, 0xce, 0xc4]);
      expect(
        await run({
          picked: into('picked', {
            sourceFormat: plain,
            columns: ['name', null, 'ID', 'ds'],
            files: '"a|b||x||1||picked',
          }),
          gbk: into('gbk', {
            sourceFormat: { ...CSV, header: false, encoding: 'GBK' },
            files: gbk,
          }),
          named: into('named', { sourceFormat: CSV, columns: ['id'], files: 'extra,id\nx,3' }),
          other_day: into('kept', { sourceFormat: CSV, files: 'id,name,ds\n1,a,kept\n2,b,other' }),
        }),
      ).toEqual({
        ...{ picked: 1, gbk: 1, named: 1 },
        other_day: refusal(/a row whose "ds" is "other", but "kept" is being loaded/),
      });
      expect(await rowsOf('t')).toEqual([
        ...OLD,
        [1, '"a|b', 'picked'],
        [2, '中文', 'gbk'],
        [3, null, 'named'],
      ]);
    });

    test('with a wrong field, value or header is refused, and the old rows stay', async () => {
      const { refuse, rowsOf, leftovers } = await withOldRows('STORED AS PARQUET');
      const csv = (files, format) => ({ files, sourceFormat: { ...CSV, ...format } });
      expect(
        await refuse({
          unstated: { files: '1,a\n' },
          extra: csv('id,name\n1,a\n2,b,c\n'),
          short: csv('id,name\n1\n'),
          fraction: csv({ a: 'id,name\n1,a', b: 'id,name\n1.5,a' }),
          overflow: csv('id,name\n2147483648,a'),
          spanning: csv('id,name\n1,"a\nb"\n'),
          latin: csv(Buffer.from('id,name\n1,caf\xe9', 'latin1')),
          title: csv('Orders of Monday\nid,name\n1,a'),
          semicolons: csv('id;name\n1;a'),
          spaced: csv('id, name\n1, a'),
          renamed: csv('id,nom\n1,a'),
          joined: csv('id,name\n1,a\nid,name\n2,b'),
          headed: csv('ID,Name\n1,a', { header: false }),
          headless: { ...csv('7,row\n8,b'), columns: ['id', 'name'] },
          gbk: csv(Buffer.from('id,name\n1,\xff\xff', 'latin1'), { encoding: 'GBK' }),
          wide: csv(Buffer.from('\uFEFFid,name\n1,a', 'utf16le')),
          parquet: csv(sample('spark.parquet')),
        }),
      ).toEqual({
        unstated: refusal(/data is text, but \S+\.t is stored as Parquet.*sourceFormat/),
        extra: refusal(/extra\/data has a line that is not 2 fields separated by ",": "2,b,c"/),
        short: refusal(/not 2 fields/),
        fraction: refusal(/fraction\/b has the value "1.5" for "id", which is not a valid int/),
        overflow: refusal(/"2147483648" for "id"/),
        spanning: refusal(/a quote that does not close.*cannot span lines/),
        latin: refusal(/a line that is not UTF-8/),
        title: refusal(/"Orders of Monday" above its header/),
        semicolons: refusal(/separated by ";" rather than ","/),
        spaced: refusal(/Give the delimiter as ", "/),
        renamed: refusal(/lacks "name", and has "nom"/),
        joined: refusal(/holds its header 2 times/),
        headed: refusal(/has a header, "ID,Name"/),
        headless: refusal(/starts with the row "7,row"/),
        gbk: refusal(/a line that is not GBK/),
        wide: refusal(/is UTF-16 text/),
        parquet: refusal(/is Parquet, but sourceFormat describes text/),
      });
      expect(await rowsOf('t')).toEqual(OLD);
      expect(await leftovers()).toEqual([]);
    });

    test("in a text table's own format is checked too", async () => {
      const { refuse, rowsOf, hdfs, folder } = await withOldRows(COMMAS);
      const own = `${folder}/db/t/ds=new/data`;
      await hdfs.chmod(`${folder}/db/t`, '777');
      await hdfs.put(own, '1,a');
      expect(
        await refuse({
          extra: { files: '1,a,b' },
          word: { files: '1,a\nx,b' },
          tabs: { files: '1\ta' },
          disguised: { files: { 'a.txt': gzipSync('1,a') } },
          orc: { files: sample('hive-3.1.orc') },
          comma: { files: 'id,name\n1,"a,b"', sourceFormat: CSV },
          own: { source: own, partition: { ds: 'new' } },
          typo: { files: '1,a', partition: { dt: 'kept' } },
        }),
      ).toEqual({
        extra: refusal(/not 2 fields/),
        word: refusal(/the value "x" for "id"/),
        tabs: refusal(/not 2 fields separated by ",": "1\\ta"/),
        disguised: refusal(/only if its name ends with \.gz/),
        orc: refusal(/is ORC, but \S+ is stored as text/),
        comma: refusal(/"a,b" for "name", which \S+ would read back as its delimiter/),
        own: refusal(/lies in the folder that this load replaces/),
        typo: refusal(/has no partition column "dt"/),
      });
      expect(await rowsOf('t')).toEqual(OLD);
      expect(String(await hdfs.read(own))).toBe('1,a');
    });

    test.each(['PARQUET', 'ORC'])('in %s must have the columns of the table', async (format) => {
      const { sql, refuse, run, rowsOf, hdfs, folder } = await withOldRows(`STORED AS ${format}`);
      async function written(name, columns, values) {
        await sql(
          'SET hive.exec.orc.default.compress=ZLIB',
          `CREATE TABLE ${name} (${columns}) STORED AS ${format}`,
          `INSERT INTO ${name} VALUES ${values}`,
        );
        return hdfs.read((await hdfs.dataFiles(`${folder}/db/${name}`))[0]);
      }
      const wider = await written('wider', 'name STRING, id BIGINT', "('a', 1)");
      const huge = await written('huge', 'id BIGINT, name STRING', "(3000000000, 'a')");
      const other = await written('other', 'id INT, nom STRING', "(1, 'a')");

      expect(
        await refuse({
          huge: { files: huge },
          other: { files: other },
          mixed: { files: { a: wider, b: other } },
          cut: { files: wider.subarray(0, -9) },
        }),
      ).toEqual({
        huge: refusal(/"3000000000" for "id", which is not a valid int/),
        other: refusal(/lacks "name", and has "nom"/),
        mixed: refusal(/files differ in their columns/),
        cut: refusal(/Cannot read \S+cut\/data/),
      });
      const files = { a: wider, b: wider, c: '', d: sample(`spark-empty.${format.toLowerCase()}`) };
      expect(await run({ fit: { table: 't', partition: { ds: 'new' }, files } })).toEqual({
        fit: 2,
      });
      expect(await rowsOf('t')).toEqual([...OLD, [1, 'a', 'new'], [1, 'a', 'new']]);
    });

    test.each([
      ['text', COMMAS, { 'a.gz': gzipSync(''), 'b.gz': gzipSync('\n'.repeat(1000)) }],
      ['Parquet', 'STORED AS PARQUET', sample('spark-empty.parquet')],
      ['ORC', 'STORED AS ORC', sample('spark-empty.orc')],
      ['Avro', 'STORED AS AVRO', ''],
    ])('with no rows of %s empties a table only with allowEmpty', async (_, storage, files) => {
      const { sql, refuse, run, rowsOf } = await withOldRows(storage);
      await sql(`CREATE TABLE whole (id INT) ${storage}`, 'INSERT INTO whole VALUES (1)');
      expect(await refuse({ empty: { files } })).toEqual({
        empty: refusal(/is empty.*allowEmpty/),
      });
      expect(await rowsOf('t')).toEqual(OLD);

      const allowed = { files, allowEmpty: true };
      expect(
        await run({
          old: { ...allowed, table: 't', partition: { ds: 'kept' } },
          made: { ...allowed, table: 't', partition: { ds: 'made' } },
          whole: { ...allowed, table: 'whole' },
        }),
      ).toEqual({ old: 0, made: 0, whole: 0 });
      expect([await rowsOf('t'), await rowsOf('whole')]).toEqual([[], []]);
      expect((await sql('SHOW PARTITIONS t')).flat()).toEqual(['ds=kept', 'ds=made']);
    });

    test('that changes after its check leaves the old rows', async () => {
      const { env, projectOf, rowsOf, hdfs, folder } = await withOldRows(COMMAS);
      const { uri, tripped } = await tripwire(
        env.HOWDAH_CONN_HIVE_DEFAULT,
        /DESCRIBE FORMATTED \S+ PARTITION/,
      );
      const late = { table: 't', partition: { ds: 'kept' }, files: { a: '1,a', b: '2,b' } };
      const running = (await projectOf({ late }, { HOWDAH_CONN_HIVE_DEFAULT: uri })).run('d');
      const request = await tripped;
      await hdfs.put(`${folder}/in/late/c`, 'no');
      request.resume();

      expect((await running).task('late').note).toMatch(
        /changed during the load, at \S+late\/c\. \S+ was left/,
      );
      expect(await rowsOf('t')).toEqual(OLD);
    });

    test('is read where it lies, and without the files beside it', async () => {
      const { projectOf, rowsOf, folder } = await withOldRows(COMMAS);
      const files = {
        'a.csv': '1,a',
        'b.csv': '2,b',
        'c.txt': 'no',
        'sub/d': '3,d',
        'sub/e': '',
        'sub/_SUCCESS': 'no',
      };
      const source = ['*.csv', 'sub'].map((name) => `${folder}/in/some/${name}`);
      const work = await projectOf({
        some: { table: 't', partition: { ds: 'new' }, files, source },
      });
      const run = await work.run('d');

      expect(run.task('some').result, run.stderr).toEqual({ rows: 3, files: 4, bytes: 9 });
      expect(await run.log('some')).not.toContain('Copying');
      expect(await rowsOf('t')).toEqual([
        ...OLD,
        [1, 'a', 'new'],
        [2, 'b', 'new'],
        [3, 'd', 'new'],
      ]);
    });
  });
}

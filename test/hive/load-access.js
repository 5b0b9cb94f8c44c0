import { describe, expect, test } from 'vitest';
import { tripwire } from './tripwire.js';
import { COMMAS, warehouse } from './warehouse.js';

/** Hive writes the first table's files itself, and is handed copies for the second. */
const KINDS = [
  ['rows that Hive writes', COMMAS],
  [
    'files that Hive moves',
    "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' STORED AS TEXTFILE",
  ],
];

/** Who can read a table and a source during and after a load, on whichever server `server()` gives. */
export function describeLoadAccess(server) {
  describe.each(KINDS)('a load of %s', (_, storage) => {
    /** The table `t` with one row, in the folder `home`. */
    async function filled(options) {
      const place = await warehouse(server(), options);
      const home = `${place.folder}/db/t`;
      await place.sql(
        `CREATE TABLE t (id STRING, name STRING) ${storage}`,
        "INSERT INTO t VALUES ('0', 'old')",
      );
      const dataFiles = () => place.hdfs.dataFiles(home);
      const readable = async (user) =>
        (await Promise.all((await dataFiles()).map((it) => place.hdfs.mayRead(user, it)))).some(
          Boolean,
        );
      return { ...place, home, dataFiles, readable };
    }

    test("keeps the owner, mode, group and ACL of the table's folder, load after load", async () => {
      // Spark gives its files the folder's mode, and only a superuser can then let bob read them.
      const user = server().version ? 'etl' : 'root';
      const { hdfs, home, run, rowsOf, readable } = await filled({ user });
      await hdfs.change(home, 'SETOWNER&group=analysts');
      await hdfs.chmod(home, '750');
      await hdfs.change(home, 'MODIFYACLENTRIES&aclspec=user:bob:r-x');
      const before = await hdfs.access(home);

      const first = { table: 't', files: '1,a', stagingDir: '/tmp' };
      expect(await run({ first, second: { table: 't', files: '2,b' } })).toEqual({
        first: 1,
        second: 1,
      });
      expect(await rowsOf('t')).toEqual([['2', 'b']]);
      expect(await hdfs.access(home)).toEqual(before);
      expect([await readable('bob'), await readable('eve')]).toEqual([true, false]);
    });

    test('keeps private files private in an open folder, or leaves them alone', async () => {
      for (const user of ['root', 'etl']) {
        const { hdfs, home, dataFiles, run, rowsOf, readable } = await filled({ user });
        await hdfs.chmod(home, '755');
        for (const file of await dataFiles()) await hdfs.chmod(file, '600');

        const { load } = await run({ load: { table: 't', files: '1,a' } });
        const cannotMend = user === 'etl' && !server().doAs && storage === COMMAS;
        expect(load).toEqual(
          cannotMend ? expect.stringMatching(/are 600 .* could not change that/) : 1,
        );
        expect(await rowsOf('t')).toEqual([cannotMend ? ['0', 'old'] : ['1', 'a']]);
        expect(await readable('eve')).toBe(false);
        expect((await hdfs.access(home)).mode).toBe('755');
      }
    });

    test('takes a private source, and shows its copy to nobody else', async () => {
      const { env, hdfs, folder, projectOf, rowsOf, leftovers } = await filled();
      await hdfs.change(`${folder}/staging`, 'MODIFYACLENTRIES&aclspec=default:user:eve:r-x');
      // Hive cannot be pointed at the second name.
      const names = ['plain', 'two words'];
      for (const name of names) await hdfs.put(`${folder}/private/${name}`, '1,a', '600');
      const HIVE = 'HOWDAH_CONN_HIVE_DEFAULT';
      const { uri, tripped } = await tripwire(env[HIVE], /\.copy'/);
      const [plain, odd] = names.map((name) => ({
        table: 't',
        source: `${folder}/private/${name}`,
      }));

      const running = (await projectOf({ odd }, { [HIVE]: uri })).run('d');
      const request = await tripped;
      const copies = await hdfs.dataFiles(`${folder}/staging`);
      expect(copies).toHaveLength(1);
      expect(await hdfs.mayRead('eve', copies[0])).toBe(false);
      expect((await hdfs.access(copies[0])).mode).toMatch(/^6[04]0$/);
      request.resume();
      expect((await running).task('odd')).toMatchObject({ state: 'success' });

      const run = await (await projectOf({ plain })).run('d');
      expect(run.task('plain').result?.rows, run.stderr).toBe(1);
      expect(await rowsOf('t')).toEqual([['1', 'a']]);
      expect((await hdfs.access(plain.source)).mode).toBe('600');
      expect(await leftovers()).toEqual([]);
    });
  });
}

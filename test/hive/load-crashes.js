import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DATE } from './support.js';
import { tripwire } from './tripwire.js';
import { COMMAS, CSV, warehouse } from './warehouse.js';

const SEED = Number(process.env.HOWDAH_TEST_SEED ?? 2027);
const DRAWS = Number(process.env.HOWDAH_TEST_DRAWS ?? 40);
const [HDFS, HIVE] = ['HOWDAH_CONN_HDFS_DEFAULT', 'HOWDAH_CONN_HIVE_DEFAULT'];
const READERS = ['bob', 'eve'];
const OLD = [['0', 'old']];
const NEW = [
  ['1', 'a'],
  ['2', '中文'],
  ['3', 'c'],
];

const STORAGE = {
  text: COMMAS,
  orc: 'STORED AS ORC',
  parquet: 'STORED AS PARQUET',
  // Hive is handed a copy of such files.
  quoted: "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' STORED AS TEXTFILE",
};

/** The request at which the worker is killed. */
const STEPS = {
  listing: [HDFS, /\/in\S*\?op=(LISTSTATUS|GETFILESTATUS)/],
  describing: [HIVE, /DESCRIBE FORMATTED|SHOW CREATE/],
  opening: [HIVE, /CREATE (EXTERNAL|OR REPLACE)/],
  checking: [HIVE, /GROUP BY howdah_file/],
  writing: [HIVE, /INSERT OVERWRITE|LOAD DATA/],
  counting: [HIVE, /AS howdah_rows/],
};

const draws = fc.record({
  format: fc.constantFrom(...Object.keys(STORAGE)),
  source: fc.constantFrom('file', 'folder', 'glob', 'list', 'odd names'),
  isConverted: fc.boolean(),
  isPartitioned: fc.boolean(),
  shape: fc.constantFrom('plain', 'bucketed', 'ACID'),
  content: fc.constantFrom('rows', 'rows', 'rows', 'rows', 'bad row', 'empty', 'empty, allowed'),
  access: fc.constantFrom('open', 'private folder', 'folder with an ACL', 'private files'),
  step: fc.constantFrom(...Object.keys(STEPS), 'writing', 'writing', 'writing'),
  // How long the server has had the request when the worker dies. Null: it never gets it.
  delay: fc.option(fc.integer({ min: 0, max: 1500 }), { freq: 4 }),
});

/** Turns a draw into one that exists: ACID is ORC, say, and only text can have a bad row. */
function possible(draw, { version }) {
  // Spark has no transactions.
  const shape = draw.shape === 'ACID' && !version ? 'bucketed' : draw.shape;
  const format = shape === 'ACID' ? 'orc' : draw.format;
  const isQuoted = format === 'quoted';
  const isConverted = !isQuoted && (draw.isConverted || draw.content === 'bad row');
  return { ...draw, format, isConverted, shape: isQuoted ? 'plain' : shape };
}

/** Two files, whose rows together are those of the draw. */
async function sourceFiles({ sql, hdfs, folder }, { format, isConverted, content }) {
  const rows = content.startsWith('empty') ? [] : NEW;
  const halves = [rows.slice(0, 1), rows.slice(1)];
  if (isConverted || format === 'text' || format === 'quoted') {
    if (content === 'bad row') halves[1].push(['4', 'd', 'extra']);
    return halves.map((half) => [...(isConverted ? ['id,name'] : []), ...half].join('\n'));
  }
  const bodies = [];
  for (const [at, half] of halves.entries()) {
    const values = half.map((row) => `('${row.join("', '")}')`).join();
    await sql(
      `CREATE TABLE half${at} (id STRING, name STRING) ${STORAGE[format]}`,
      ...(values
        ? [
            `INSERT INTO half${at} SELECT * FROM (SELECT stack(${half.length}, '${half.flat().join("', '")}') AS (id, name)) given`,
          ]
        : []),
    );
    const [file] = await hdfs.dataFiles(`${folder}/db/half${at}`);
    bodies.push(file ? await hdfs.read(file) : '');
  }
  return bodies;
}

async function makeSource(place, draw) {
  const { hdfs, folder } = place;
  const [first, second] = await sourceFiles(place, draw);
  const isText = typeof second === 'string' && second !== '';
  const at = (name) => `${folder}/in/${name}`;
  const layouts = {
    file: [{ 'a.dat': second, other: 'no' }, at('a.dat')],
    folder: [
      { a: first, [isText ? 'b.gz' : 'b']: isText ? gzipSync(second) : second, _SUCCESS: '' },
      at('.'),
    ],
    glob: [{ 'a.dat': first, 'b.dat': second, other: 'no' }, at('*.dat')],
    list: [{ 'x/a': first, 'y/b': second }, [at('x'), at('y/b')]],
    'odd names': [{ 'a b': first, 'c,%': second }, at('.')],
  };
  const [files, source] = layouts[draw.source];
  for (const [name, body] of Object.entries(files)) await hdfs.put(at(name), body);
  return { source, rows: draw.source === 'file' ? NEW.slice(1) : NEW };
}

async function makeTable({ sql, hdfs, folder }, { format, shape, isPartitioned, access }) {
  await sql(
    `CREATE TABLE t (id STRING, name STRING) ${isPartitioned ? 'PARTITIONED BY (ds STRING)' : ''}
     ${shape === 'plain' ? '' : 'CLUSTERED BY (id) INTO 2 BUCKETS'} ${STORAGE[format]}
     ${shape === 'ACID' ? "TBLPROPERTIES ('transactional' = 'true')" : ''}`,
    `INSERT INTO t ${isPartitioned ? "PARTITION (ds = 'a')" : ''} VALUES ('0', 'old')`,
  );
  const home = `${folder}/db/t${isPartitioned ? '/ds=a' : ''}`;
  await hdfs.chmod(home, access.includes('folder') ? '750' : '755');
  if (access.includes('ACL')) await hdfs.change(home, 'MODIFYACLENTRIES&aclspec=user:bob:r-x');
  if (access === 'private files')
    for (const file of await hdfs.dataFiles(home)) await hdfs.chmod(file, '600');
  return home;
}

async function readersOf({ hdfs }, home) {
  const readers = new Set();
  for (const file of await hdfs.dataFiles(home)) {
    for (const user of READERS) if (await hdfs.mayRead(user, file)) readers.add(user);
  }
  return [...readers];
}

async function crashAndRetry(server, draw) {
  // Only a superuser can mend the files of a Hive that acts as itself.
  const place = await warehouse(server, { user: draw.access === 'private files' ? 'root' : 'etl' });
  const home = await makeTable(place, draw);
  const { source, rows } = await makeSource(place, draw);
  const [readers, sourceBefore] = [
    await readersOf(place, home),
    await place.hdfs.dataFiles(`${place.folder}/in`),
  ];

  const [connection, pattern] = STEPS[draw.step];
  const { uri, tripped } = await tripwire(place.env[connection], pattern);
  const load = {
    ...{ table: 't', source, allowEmpty: draw.content === 'empty, allowed' },
    ...{
      ...(draw.isPartitioned && { partition: { ds: 'a' } }),
      ...(draw.isConverted && { sourceFormat: CSV }),
    },
  };
  const work = await place.projectOf({ load }, { [connection]: uri });
  const first = work.howdah(['run', 'd', ...DATE]);
  const request = await Promise.race([tripped, first.then(() => undefined)]);
  if (request && draw.delay !== null) {
    request.deliver();
    await sleep(draw.delay);
  }
  first.kill('SIGKILL');
  await first;
  const run = request ? await work.run('d', DATE) : undefined;
  request?.hangUp();
  const [{ state, note }] = run?.tasks ?? work.query('select state, note from tasks');

  const isRefused = draw.content === 'bad row' || draw.content === 'empty';
  const expected = isRefused ? OLD : draw.content === 'rows' ? rows : [];
  const about = `${JSON.stringify(draw)}\n${note}`;
  expect(state, about).toBe(isRefused ? 'failed' : 'success');
  if (isRefused) expect(note, about).toMatch(/not 2 fields|is empty/);
  expect((await place.sql('SELECT id, name FROM t')).sort(), about).toEqual(expected);
  const readersNow = await readersOf(place, home);
  expect(readers, about).toEqual(expect.arrayContaining(readersNow));
  // Spark drops a folder's ACL, and only a superuser could put it back.
  const keepsAll = expected.length > 0 && (server.version || !draw.access.includes('ACL'));
  if (keepsAll) expect(readersNow, about).toEqual(readers);
  expect(await place.hdfs.dataFiles(`${place.folder}/in`), about).toEqual(sourceBefore);
  expect(await place.leftovers(), about).toEqual([]);
  return [
    isRefused ? 'old rows' : 'new rows',
    request ? `killed while ${draw.step}` : 'ended before its step',
  ];
}

/** Seeded loads of every kind, each killed at some step, on whichever server `server()` gives. */
export function describeLoadCrashes(server) {
  test('a load that is killed leaves the old rows or the new, and no new reader', async () => {
    const counts = {};
    for (const draw of fc
      .sample(draws, { seed: SEED, numRuns: DRAWS, unbiased: true })
      .map((it) => possible(it, server()))) {
      for (const name of await crashAndRetry(server(), draw))
        counts[name] = (counts[name] ?? 0) + 1;
    }
    console.log(`${DRAWS} loads of seed ${SEED}:`, counts);
    expect(counts['killed while writing']).toBeGreaterThan(0);
  }, 3_600_000);
}

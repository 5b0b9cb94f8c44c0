import { createServer } from 'node:net';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { closedPort, listen } from '../loopback.js';
import { startMariaDb } from '../servers/mariadb.js';
import { startPostgres } from '../servers/postgres.js';
import { dagFile, project } from '../support.js';

const DATABASES = {
  PostgreSQL: {
    start: startPostgres,
    placeholder: '$1',
    sleep: 'SELECT pg_sleep(600)',
    sleepers: "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
    endless: 'SELECT generate_series(7, 100000000000)::int',
    // Its text has no backslash escapes, so `sql_string` cannot quote for it.
    quotedConf: { state: 'failed', note: expect.stringContaining('Pass the value in') },
  },
  MariaDB: {
    start: startMariaDb,
    placeholder: '?',
    sleep: 'SELECT BENCHMARK(100000000000, MD5(1))',
    sleepers: "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT BENCH%'",
    endless: 'SELECT seq + 0e0 FROM seq_7_to_100000000000 LIMIT 100000000000',
    quotedConf: { state: 'success', result: "it's" },
  },
};

/** A project whose DAG `d` has a SqlSensor for each entry, which by default looks only once. */
function sensors(tasks, connections, extraBody = '') {
  const body = Object.entries(tasks).map(
    ([taskId, options]) => `new SqlSensor({ dag, ...${JSON.stringify({ taskId, ...options })} });`,
  );
  const env = Object.entries(connections).map(([id, uri]) => [
    `HOWDAH_CONN_${id.toUpperCase()}`,
    uri,
  ]);
  const options = { defaultArgs: { connId: 'db', timeout: 0 }, params: { word: '' } };
  const files = { 'dags/d.js': dagFile('d', [...body, extraBody].join('\n'), options) };
  return project(files, Object.fromEntries(env));
}

const byId = (run) => Object.fromEntries(run.tasks.map((task) => [task.taskId, task]));
const gave = (result) => ({ state: 'success', result });
const failed = (pattern) => ({ state: 'failed', note: expect.stringMatching(pattern) });

describe.each(Object.entries(DATABASES))('on %s', (_name, database) => {
  let server;
  beforeAll(async () => {
    server = await database.start({ tls: true });
    await server.query('CREATE TABLE loads (day DATE)');
  });
  afterAll(() => server?.stop());

  test('the first cell decides, values are bound, and only one row is read', async () => {
    const word = "x'); DROP TABLE loads; -- \\ %s 中";
    const work = sensors(
      {
        count: { sql: 'SELECT COUNT(*), 1 FROM loads' },
        decimal: { sql: 'SELECT 0.00' },
        blank: { sql: "SELECT ''" },
        nothing: { sql: 'SELECT NULL' },
        untrue: { sql: 'SELECT 1 = 2' },
        empty: { sql: 'SELECT 1 FROM loads' },
        strict: { sql: 'SELECT 1 FROM loads', failOnEmpty: true },
        big: { sql: 'SELECT 9007199254740993;' },
        date: { sql: "SELECT DATE '2026-01-05'" },
        listed: { sql: "SELECT CONCAT('%s 5%%', LOWER(%s)) -- it's %s", parameters: [word] },
        named: {
          sql: 'SELECT CONCAT(LOWER(%(day)s), LOWER(%(day)s))',
          parameters: { day: '{{ ds }}' },
        },
        native: { sql: `SELECT LOWER(${database.placeholder})`, parameters: ['A'] },
        unbound: { sql: 'SELECT %(dya)s', parameters: { day: 1 } },
        quotedConf: { sql: 'SELECT {{ params.word | sql_string }}' },
        rawConf: { sql: 'SELECT {{ params.word }}' },
        wrong: { sql: 'SELECT 1 FROM nowhere' },
        endless: { sql: database.endless },
      },
      { db: server.uri },
      `new SqlSensor({ dag, taskId: 'judged', sql: 'SELECT 1, 0',
         selector: (row) => row[1], success: (cell) => Number(cell) === 0 });
       new SqlSensor({ dag, taskId: 'alarm', sql: "SELECT 'bad'", failure: (c) => c === 'bad' });`,
    );
    const run = await work.run('d', ['--date', '2026-01-05', '--conf', `{"word": "it's"}`]);
    expect(byId(run)).toMatchObject({
      count: failed(/timed out.*gave "0"/),
      decimal: failed(/timed out.*gave "0.00"/),
      blank: failed(/timed out.*gave ""/),
      nothing: failed(/timed out.*gave null/),
      untrue: failed(/timed out/),
      empty: failed(/timed out.*no rows/),
      strict: failed(/^The query gave no rows, and failOnEmpty/),
      big: gave('9007199254740993'),
      date: gave('2026-01-05'),
      listed: gave(`%s 5%${word.toLowerCase()}`),
      named: gave('2026-01-052026-01-05'),
      native: gave('a'),
      unbound: failed(/no value for %\(dya\)s/),
      quotedConf: database.quotedConf,
      rawConf: failed(/sql_string/),
      wrong: failed(/The query failed on .*nowhere/),
      endless: gave(7),
      judged: { state: 'success' },
      alarm: failed(/gave "bad". That meets the failure condition/),
    });
  });

  test('a failed check names its columns', async () => {
    const sql = `WITH one AS (SELECT 0 AS id, 1 AS fine)
                 SELECT id, fine, id + 0 AS total, (SELECT count(*) FROM loads), NULL FROM one`;
    const check = (taskId, text) =>
      `new SqlCheckOperator({ dag, connId: 'db', taskId: '${taskId}', sql: ${JSON.stringify(text)} });`;
    const tasks = check('listed', sql) + check('star', 'SELECT * FROM (SELECT 0 AS late) t');
    const work = project({ 'dags/d.js': dagFile('d', tasks) }, { HOWDAH_CONN_DB: server.uri });
    expect(byId(await work.run('d'))).toMatchObject({
      listed: failed(
        /: id is 0, total is "?0"?, \(SELECT count\(\*\) FROM loads\) is "0", NULL is null\./,
      ),
      star: failed(/: late is 0\./),
    });
  });

  test('a query from a file waits for its row', async () => {
    onTestFinished(() => server.query('DELETE FROM loads'));
    const task = { sql: 'loaded.sql', timeout: 100, pokeInterval: 0.1 };
    const work = sensors({ wait: task }, { db: server.uri });
    work.write(
      'dags/loaded.sql',
      "-- Is it in?\nSELECT COUNT(*) FROM loads WHERE day = '{{ ds }}';",
    );
    const running = work.howdah(['run', 'd', '--date', '2026-01-05', '--json']);
    let progress = '';
    running.stderr.on('data', (text) => (progress += text));
    await expect.poll(() => progress).toContain('The query gave "0"');
    await server.query("INSERT INTO loads VALUES ('2026-01-04'), ('2026-01-05')");
    expect(byId(JSON.parse((await running).stdout)).wait).toMatchObject(gave('1'));
  });

  test('a timeout or an interrupt ends the query on the server', async () => {
    const work = sensors(
      {
        brief: { sql: database.sleep, queryTimeout: 2 },
        patient: { sql: database.sleep, timeout: 600 },
      },
      { db: server.uri },
    );
    const running = work.howdah(['run', 'd']);
    let progress = '';
    running.stderr.on('data', (text) => (progress += text));
    await expect.poll(() => progress).toContain('The query gave no answer in 2s');
    await expect.poll(() => server.query(database.sleepers)).toHaveLength(1);
    running.kill('SIGINT');
    await running;
    await expect.poll(() => server.query(database.sleepers)).toHaveLength(0);
  });

  test('a connection is checked as it asks, and its faults are named', async () => {
    const { uri, port, password, cert } = server;
    const named = uri.replace('127.0.0.1', 'localhost');
    const silent = uri.replace(`:${port}/`, `:${await listen(createServer())}/`);
    const connections = {
      plain: `${uri}?sslmode=disable`,
      verified: `${named}?use_ssl=true&ca=${cert}`,
      issuer: `${uri}?sslmode=verify-ca&sslrootcert=${cert}`,
      misnamed: `${uri}?sslmode=verify-full&ca=${cert}`,
      untrusted: `${named}?use_ssl=true`,
      second: uri.replace('@', `@127.0.0.1:${await closedPort()},`),
      refused: uri.replace(password, 'not-the-password'),
      silent: `${silent}?connect_timeout=0.2`,
      other: 'oracle://127.0.0.1',
    };
    const tasks = Object.keys(connections).map((connId) => [connId, { connId, sql: "SELECT 'y'" }]);
    const work = sensors(Object.fromEntries(tasks), connections);
    const run = await work.run('d');
    expect(byId(run)).toMatchObject({
      plain: gave('y'),
      verified: gave('y'),
      issuer: gave('y'),
      misnamed: failed(/Cannot connect.*does not match/),
      untrusted: failed(/self.signed certificate.*extra "ca"/),
      second: gave('y'),
      refused: failed(/connection "refused".*(denied|authentication failed)/),
      silent: failed(/did not answer in 200ms/),
      other: failed(/has the type "oracle"/),
    });
    const { stdout } = await work.howdah(['connections', 'test', 'verified']);
    expect(stdout).toMatch(new RegExp(`(PostgreSQL|MySQL) \\d+.* at localhost:${port}, over TLS`));
  });

  test('a server that dies in mid-query fails the check, and nothing else', async () => {
    const doomed = await database.start();
    onTestFinished(doomed.stop);
    const running = sensors({ wait: { sql: database.sleep } }, { db: doomed.uri }).run('d');
    await expect.poll(() => doomed.query(database.sleepers)).toHaveLength(1);
    await doomed.stop();
    expect((await running).task('wait')).toMatchObject(failed(/^The query failed on/));
  });

  test('a server without TLS is used unless the connection requires TLS', async () => {
    const bare = await database.start();
    onTestFinished(bare.stop);
    const work = sensors({}, { db: bare.uri, strict: `${bare.uri}?ssl_mode=REQUIRED` });
    expect((await work.howdah(['connections', 'test', 'db'])).stdout).toContain('without TLS');
    expect(await work.howdah(['connections', 'test', 'strict'])).toMatchObject({
      exitCode: 1,
      all: expect.stringMatching(/does not support (SSL|secure)/),
    });
  });
});

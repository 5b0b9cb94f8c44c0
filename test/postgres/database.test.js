import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { firstPassword, logIn } from '../integration/api/support.js';
import { dagFiles, days } from '../integration/service/support.js';
import { closedPort } from '../loopback.js';
import { startPostgres } from '../servers/postgres.js';
import { nodes } from './support.js';

const ON_SQLITE = { env: { HOWDAH_DATABASE_URL: '' } };

function rowsOf(file) {
  const db = new Database(file, { readonly: true });
  const tables = db.prepare(
    `select name from sqlite_schema where sql like 'create table%' and name not like 'sqlite%'`,
  );
  const all = (name) =>
    db
      .prepare(`select * from "${name}"`)
      .all()
      .map((row) => JSON.stringify(row))
      .sort();
  const rows = Object.fromEntries(
    tables
      .pluck()
      .all()
      .map((name) => [name, all(name)]),
  );
  db.close();
  return rows;
}

test('db copy moves a home whole, and its schedule, secrets and waiting tasks carry on', async () => {
  const work = nodes(
    dagFiles({
      moved: {
        ...days(2),
        maxActiveRuns: 1,
        tasks: `chain(bash('first', 'echo 学生'), held('wait'), bash('last', 'echo {{ var.value.place }}'));`,
      },
      wide: { tasks: `for (let n = 0; n < 600; n += 1) empty('t' + n);` },
    }),
  );
  await work.ok('variables set place Lhasa', ON_SQLITE);
  await work.ok('connections add lake --uri webhdfs://etl:pa55word@localhost:9870', ON_SQLITE);
  await work.ok('pools set db 3', ON_SQLITE);
  await work.ok('dags trigger wide', ON_SQLITE);
  await work.ok('dags unpause moved', ON_SQLITE);
  const before = await work.serve([], ON_SQLITE);
  const admin = await logIn(before.url, 'admin', await firstPassword(before));
  await admin.ok('PUT /editor/rules', { review: true, selfApproval: true });
  await admin.ok('POST /drafts/drawn/versions', {
    text: 'dagId: drawn\ntasks: [{ taskId: a, type: BashOperator, bashCommand: echo 学生 }]',
    baseVersion: 0,
  });
  for (const step of ['submit', 'approve']) {
    await admin.ok(`POST /drafts/drawn/${step}`, { version: 1 });
  }
  await expect.poll(() => work.read('pid-moved')).not.toBe('');
  expect(await work.howdah(['db', 'copy'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('still runs on the SQLite home'),
  });
  await before.stop();

  expect((await work.json(['db', 'copy'])).copied).toMatchObject({ runs: 2, connections: 1 });
  await work.ok('db backup back.db');
  const copied = rowsOf(join(work.dir, 'back.db'));
  const counts = Object.entries(copied).map(([table, rows]) => [table, rows.length]);
  expect(Object.fromEntries(counts)).toMatchObject({
    runs: 2,
    tasks: 603,
    connections: 1,
    drafts: 1,
    draftVersions: 1,
    draftEvents: 2,
    reviewRules: 1,
  });
  expect(copied).toEqual(rowsOf(join(work.home, 'howdah.db')));
  expect(await work.howdah(['db', 'copy'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('already holds connections, variables'),
  });

  work.open('moved');
  await Promise.all([work.scheduler(), work.worker('new')]);
  await work.untilRuns('moved', ['success', 'success']);
  expect(work.tries('moved')).toEqual(['first:1 last:1 wait:2', 'first:1 last:1 wait:1']);
  expect((await work.ok('tasks logs moved first --date 2024-01-01')).stdout).toContain('学生');
  expect((await work.ok('tasks logs moved last')).stdout).toContain('Lhasa');
  expect((await work.run('drawn')).task('a').result).toBe('学生');
});

test('a home that has moved is not used by a process that lacks the URL', async () => {
  const work = nodes({});
  await work.ok('pools set db 3', ON_SQLITE);
  await work.ok('db copy');
  const { exitCode, stderr } = await work.howdah(['serve', '--port', '0'], ON_SQLITE);
  expect(stderr).toMatch(/has moved to postgres:\/\/127.0.0.1:.* Set HOWDAH_DATABASE_URL/);
  expect(exitCode).toBe(2);

  rmSync(/delete (.*)\.$/.exec(stderr)[1]);
  expect((await work.ok('pools list', ON_SQLITE)).stdout).toMatch(/^db +0 +3/m);
});

test('a restore only reads its file, and refuses one that is no backup', async () => {
  const work = nodes({ 'empty.db': '', 'dump.sql': '-- PostgreSQL database dump\n' });
  const original = nodes({});
  await original.ok('pools set db 3');
  await original.ok(`db backup ${join(work.dir, 'backup.db')}`);
  const files = () =>
    readdirSync(work.dir)
      .filter((name) => name !== '.howdah')
      .map((name) => [name, readFileSync(join(work.dir, name), 'base64')]);
  const before = files();

  for (const file of ['empty.db', 'dump.sql']) {
    expect(await work.howdah(['db', 'copy', '--from', file])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(`${file} cannot be read as a backup`),
    });
  }
  await work.ok('db copy --from backup.db');
  expect((await work.ok('pools list')).stdout).toMatch(/^db +0 +3/m);
  expect(files()).toEqual(before);
  expect(readdirSync(work.home)).toEqual(['.gitignore']);
});

test('sslmode means what it does to psql', async () => {
  const server = await startPostgres({ tls: true });
  onTestFinished(server.stop);
  const work = nodes({});
  const withTls = (query) =>
    work.howdah(['pools', 'list'], { env: { HOWDAH_DATABASE_URL: `${server.uri}?${query}` } });
  const cases = [
    ['sslmode=require', 0, /^$/],
    [`sslmode=verify-ca&sslrootcert=${server.cert}`, 0, /^$/],
    ['sslmode=verify-full', 1, /self-signed certificate/],
    [`sslmode=verify-full&sslrootcert=${server.cert}`, 1, /does not match certificate/],
    ['sslmode=verify-full&sslrootcert=absent.pem', 2, /HOWDAH_DATABASE_URL .*absent.pem/],
  ];
  for (const [query, exitCode, said] of cases) {
    expect(await withTls(query)).toMatchObject({ exitCode, stderr: expect.stringMatching(said) });
  }
});

test('a worker that lacks the URL says that nothing feeds it', async () => {
  const child = nodes({}).howdah(['worker'], ON_SQLITE);
  let output = '';
  child.all.on('data', (chunk) => (output += chunk));
  await expect.poll(() => output).toMatch(/set HOWDAH_DATABASE_URL.*Started as worker/s);
});

test('nodes that start together migrate once, and one that is too old stops or never starts', async () => {
  const work = nodes({});
  const workers = await Promise.all(['a', 'b', 'c', 'd'].map((name) => work.worker(name)));
  expect(work.query('select version from "schemaVersion"')).toHaveLength(1);

  work.change('update "schemaVersion" set version = 999');
  for (const { exitCode, all } of await Promise.all([
    ...workers.map(({ ended }) => ended),
    work.howdah(['worker']),
  ])) {
    expect(all).toMatch(/The database has format 999.*Upgrade Howdah/);
    expect(exitCode).toBe(2);
  }
});

test('a node without DAG files lists and triggers the stored DAGs, and unlists none', async () => {
  const work = nodes({ ...dagFiles({ d: {} }), 'dags-of-bare/.keep': '' });
  await work.ok('dags list');
  const bare = { env: work.envOf('bare') };
  expect((await work.ok('dags list', bare)).stdout).toMatch(/^d +paused/m);
  await work.ok('dags trigger d', bare);
  expect(work.runStates('d')).toEqual(['queued']);
  const { stdout } = await work.ok('doctor', { env: work.envOf('folderless') });
  expect(stdout).toMatch(/^! DAG folder .* A worker can do without/m);
});

test("the database's password is in no message and no task's log", async () => {
  const work = nodes(dagFiles({ d: { tasks: `bash('work', 'echo $HOWDAH_DATABASE_URL');` } }));
  const url = new URL(work.databaseUrl);
  expect(await (await work.run('d')).log('work')).toContain('postgres://etl:***@');

  const changed = (parts) => Object.assign(new URL(url), parts).href;
  const cases = [
    [changed({ password: 'wr0ng-one' }), 2, 'password authentication failed'],
    [changed({ pathname: 'absent' }), 2, 'database "absent" does not exist'],
    [changed({ port: await closedPort() }), 1, 'Cannot reach the database postgres://127.0.0.1:'],
    [url.href.replace(url.password, 'wr0ng/one'), 2, 'percent-encoded'],
    [url.href.replace('postgres:', 'mysql:'), 2, 'must look like postgres://'],
  ];
  for (const [HOWDAH_DATABASE_URL, exitCode, cause] of cases) {
    const refused = await work.howdah(['pools', 'list'], { env: { HOWDAH_DATABASE_URL } });
    expect(refused).toMatchObject({ exitCode, all: expect.stringContaining(cause) });
    expect(refused.all).not.toMatch(/wr0ng|s3cret/);
  }
});

test('a database that cannot hold every character is refused', async () => {
  const work = nodes({});
  work.change(`create database latin encoding 'LATIN1' template template0`);
  const HOWDAH_DATABASE_URL = Object.assign(new URL(work.databaseUrl), { pathname: 'latin' }).href;
  expect(await work.howdah(['pools', 'list'], { env: { HOWDAH_DATABASE_URL } })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('has the encoding LATIN1'),
  });
});

import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { useApacheServer } from '../hive/apache-server.js';
import { describeStops } from '../hive/stops.js';
import { DATE, projectOf, QUICKLY, SLOW_QUERY, startSlowTask } from '../hive/support.js';
import { CSV, warehouse } from '../hive/warehouse.js';
import { replaceNodeManager, tezOnYarn } from '../servers/apache-hive/tez-on-yarn.js';
import { askYarn, killOnYarn, listApplications, submitToYarn } from '../yarn-api.js';

const sandbox = inject('sandbox');
const { env } = sandbox;
const YARN = `http://${new URL(env.HOWDAH_CONN_YARN_DEFAULT).host}`;
const LIVE = { applicationTypes: 'TEZ', states: 'NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING' };

/** Hive 2.3's own whitelist has none of the settings that tag an application. */
const ALLOWING_TAGS = {
  'hive.security.authorization.sqlstd.confwhitelist.append': 'tez\\.application\\.tags',
};

const liveApplications = () => listApplications(YARN, LIVE);
const applicationIn = (taskLog) => /App id (application_\w+)/.exec(taskLog)?.[1];
const application = async (id) => (await askYarn(YARN, `apps/${id}`)).app;

/** A query is at work while its application has a container beside its master's. */
async function isRunning(taskLog) {
  const id = applicationIn(taskLog);
  return id !== undefined && (await application(id)).runningContainers > 1;
}

async function useServer({ version, doAs, settings }) {
  const onYarn = await tezOnYarn(version, env);
  const server = useApacheServer({ version, doAs, settings: { ...onYarn, ...settings } });
  afterAll(async () => {
    for (const { id } of await liveApplications()) await killOnYarn(YARN, id);
  });
  server.isRunning = isRunning;
  server.slowProject = (options) =>
    projectOf('HiveOperator', { slow: { hql: SLOW_QUERY, ...options } }, server.env);
  return server;
}

beforeAll(() => replaceNodeManager(sandbox));

describe.each([
  { version: '3.1', doAs: true },
  { version: '4.0', doAs: false },
  { version: '2.3', doAs: true, settings: ALLOWING_TAGS },
])('Hive $version, with a Tez application for each session,', async (options) => {
  const server = await useServer(options);

  describeStops(() => server);

  // Tez starts no task where there is no row, which MapReduce does.
  test.each(['managed', 'external'])(
    'has a partition of a table that is %s loaded, and then emptied',
    async (kind) => {
      const { sql, run, rowsOf } = await warehouse(server);
      const create = kind === 'external' ? 'CREATE EXTERNAL' : 'CREATE';
      await sql(`${create} TABLE t (id INT) PARTITIONED BY (ds STRING) STORED AS PARQUET`);
      const load = {
        table: 't',
        partition: { ds: 'a' },
        sourceFormat: CSV,
        allowEmpty: true,
        mapredQueue: 'etl',
      };
      expect(await run({ some: { ...load, files: 'id\n1' } })).toEqual({ some: 1 });
      expect(await rowsOf('t')).toEqual([[1, 'a']]);
      const latest = (await listApplications(YARN))
        .sort((a, b) => a.startedTime - b.startedTime)
        .at(-1);
      expect(latest.queue).toMatch(/^(root\.)?etl$/);
      expect(await run({ none: { ...load, files: '' } })).toEqual({ none: 0 });
      expect(await rowsOf('t')).toEqual([]);
    },
  );

  describe('leaves no application on YARN', () => {
    test('after those stops', async () => {
      await expect.poll(liveApplications).toEqual([]);
    });

    test('when a task is stopped while its application waits for room', async () => {
      const other = await submitToYarn(YARN, { name: 'in the way' });
      onTestFinished(() => killOnYarn(YARN, other));
      await expect.poll(() => application(other)).toMatchObject({ runningContainers: 1 });
      const work = server.slowProject({ hiveconfs: { 'tez.am.resource.memory.mb': 16_384 } });
      const running = work.howdah(['run', 'd', ...DATE], QUICKLY);
      await expect.poll(liveApplications).toMatchObject([{ state: 'ACCEPTED' }]);
      running.kill('SIGINT');

      expect((await running).exitCode).not.toBe(0);
      expect(await liveApplications()).toEqual([]);
    });

    test('when the server dies during a query', async () => {
      const { running, log } = await startSlowTask(server.slowProject(), server);
      const id = applicationIn(await log());
      process.kill(server.hive.pid, 'SIGKILL');

      expect((await running).stdout).toContain('Lost HiveServer2');
      expect(await log()).toContain(`Killed the YARN application ${id}.`);
      expect((await application(id)).state).toBe('KILLED');
    });
  });
});

describe('Hive 3.1, with a Tez application that sessions share,', async () => {
  const server = await useServer({
    version: '3.1',
    settings: {
      'hive.server2.tez.initialize.default.sessions': true,
      'hive.server2.tez.default.queues': 'default',
    },
  });

  describeStops(() => server);

  describe('keeps that application', () => {
    test('through those stops', async () => {
      const [shared, ...others] = await liveApplications();
      const run = await server.slowProject().run('d', DATE, QUICKLY);

      expect(others).toEqual([]);
      expect(applicationIn(await run.log('slow'))).toBe(shared.id);
    });
  });
});

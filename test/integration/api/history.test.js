import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { refusal, sharedApi } from './support.js';

const exits = { params: { code: 0 }, tasks: `bash('work', 'exit {{ params.code | int }}');` };
const daily = { ...exits, schedule: '@daily', startDate: '2024-01-01', endDate: '2024-01-05' };
const work = sharedApi({
  hourly: {
    schedule: '@hourly',
    startDate: '2024-01-01',
    endDate: '2024-03-01',
    maxActiveRuns: 1,
    tasks: `held('work');`,
  },
  relay: {
    tasks: `chain(bash('fetch', 'echo {{ var.value.api_token }}'),
      bash('use', "true {{ ti.xcom_pull(task_ids='fetch') }}"));`,
  },
  nightly: daily,
  ahead: exits,
  deleted: exits,
  long: {},
});

const post = (path, body) => work.admin.ok(`POST ${path}`, body);

/** Whether the list and the metrics call it failed. */
async function verdicts(dagId) {
  const { items } = await work.admin.get('/dags?status=failed');
  const metrics = await fetch(`${work.url}/metrics`, { headers: work.admin.headers });
  return [
    items.some((dag) => dag.dagId === dagId),
    (await metrics.text()).includes(`howdah_dag_last_run_failed{dag_id="${dagId}"} 1`),
  ];
}

test('a secret that came through a result stays masked once it has been changed', async () => {
  await work.admin.ok('PUT /variables/api_token', { value: 'the-first-value' });
  const run = await work.start('relay');
  await work.untilRuns('relay', ['success']);
  await work.admin.ok('PUT /variables/api_token', { value: 'the-second-value' });
  expect((await work.admin.get(`${run}/tasks/use/rendered`)).options.bashCommand).toBe('true ***');
});

test("a run by hand at noon does not hide that night's failure, nor does an older rerun", async () => {
  await work.start('nightly', { date: '2024-01-03T12:00' });
  const backfill = (day, code) =>
    post('/dags/nightly/backfill', { from: day, to: day, conf: { code } });
  await backfill('2024-01-03', 1);
  await work.untilRuns('nightly', ['failed', 'success']);
  expect(await verdicts('nightly')).toEqual([true, true]);
  await backfill('2024-01-02', 0);
  await work.untilRuns('nightly', ['success', 'failed', 'success']);
  expect(await verdicts('nightly')).toEqual([true, true]);
  await backfill('2024-01-04', 0);
  await work.untilRuns('nightly', ['success', 'failed', 'success', 'success']);
  expect(await verdicts('nightly')).toEqual([false, false]);
});

test('a run for a date in the future does not hide later failures', async () => {
  await work.start('ahead', { date: '2099-01-01' });
  await work.untilRuns('ahead', ['success']);
  await post('/dags/ahead/runs', { conf: { code: 1 } });
  await work.untilRuns('ahead', ['failed', 'success']);
  expect(await verdicts('ahead')).toEqual([true, true]);
});

test('a deleted DAG no longer counts as failed', async () => {
  await work.start('deleted', { conf: { code: 1 } });
  await work.untilRuns('deleted', ['failed']);
  expect(await verdicts('deleted')).toEqual([true, true]);
  rmSync(join(work.dir, 'dags/deleted.js'));
  await expect.poll(() => verdicts('deleted')).toEqual([false, false]);
});

test('a clear through too many runs is refused before they are read', async () => {
  const run = await work.start('long');
  await work.untilRuns('long', ['success']);
  const copied = `"dagId", type, "intervalStart", "intervalEnd", conf, bundle, file, state,
    "queuedAt", "endedAt"`;
  work.change(`with recursive steps(n) as (select 1 union all select n + 1 from steps where n < 5000)
    insert into runs ("runId", "logicalDate", ${copied})
    select 'old' || n, n, ${copied} from steps cross join runs where "dagId" = 'long'`);
  const preview = (reach) =>
    work.admin.send(`POST ${run}/tasks/work/clear`, { ...reach, dryRun: true });
  expect(await preview({ past: true })).toMatchObject(refusal(400, /5001 runs/));
  expect(await preview({ future: true })).toMatchObject({ body: { total: 1 } });
});

test('a change that the route itself refuses is in the audit log', async () => {
  const viewer = await work.addUser('vi', 'viewer');
  expect(await viewer.send('POST /tokens', { name: 'x', username: 'admin' })).toMatchObject(
    refusal(403),
  );
  expect((await work.admin.get('/audit?actor=vi')).items).toMatchObject([
    { action: 'token.add', outcome: 'refused' },
  ]);
});

test('the next runs and the backlog pass over a long backfill, but not over its gaps', async () => {
  const hour = (n) => new Date(Date.UTC(2024, 0, 1, n)).toISOString().replace('.000', '');
  const dates = (runs) => runs.map(({ logicalDate }) => logicalDate);
  const backfill = async (from, to) =>
    (await post('/dags/hourly/backfill', { from: hour(from), to: hour(to) })).steps;
  await backfill(0, 499);
  await backfill(501, 1200);
  work.change(
    `update runs set state = 'interrupted' where "dagId" = 'hourly' and "logicalDate" = ${Date.parse(hour(1000))}`,
  );
  const owed = [500, 1000, 1201].map(hour);
  expect(dates((await work.admin.get('/dags/hourly/next-runs?limit=3')).runs)).toEqual(owed);
  const { missed } = await post('/dags/hourly/unpause', { dryRun: true });
  expect(dates(missed.slice(0, 3))).toEqual(owed);
  expect(missed).toHaveLength(242);

  expect(await backfill(1000, 1001)).toMatchObject([
    { action: 'resume', existing: 'interrupted' },
    { action: 'resume', existing: 'queued' },
  ]);
  expect(await backfill(500, 500)).toMatchObject([{ action: 'create', existing: null }]);
  expect((await work.admin.get('/dags/hourly')).nextRun.logicalDate).toBe(hour(1201));
});

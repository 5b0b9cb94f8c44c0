import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { days, source } from '../service/support.js';
import { client, refusal, sharedApi } from './support.js';

const work = sharedApi({
  mended: {
    tags: ['finance'],
    description: 'Nightly 订单 load',
    defaultArgs: { owner: 'ann' },
    tasks: `chain(empty('first'), flaky('load'), bash('report', 'echo {{ params.n }}'));`,
  },
  missed: days(3),
  filled: { ...days(4), maxActiveRuns: 1, tasks: `held('work');` },
  forced: { tasks: `chain(held('slow'), bash('fast', 'true'));` },
  parent: { tasks: `new TriggerDagRunOperator({ dag, taskId: 'call', triggerDagId: 'child' });` },
  child: {},
  edited: { tasks: `empty('old'); empty('kept');` },
  chatty: {
    tasks: `bash('work', 'seq 1 200000; echo Ünïcode 😀; until [ -e open-chatty ]; do sleep 0.1; done; echo last');`,
  },
  waiting: { tasks: `bash('work', 'true', { pool: 'tight' });` },
  watched: {},
  tuned: { tasks: `held('slow'); bash('say', 'echo {{ params.n }}');`, params: { n: 0 } },
  outside: {
    tasks: `new FunctionSensor({ dag, taskId: 'sense', run: () => ({ done: false, note: 'saw 3 files' }) });
      const Job = defineOperator({ type: 'Job', options: z.object({}),
        async execute(_options, { job }) { await job.describe({ id: 'application_1', progress: 40 }); return 1; },
        poll: () => ({ done: false }), stop() {} });
      new Job({ dag, taskId: 'job' });`,
  },
  broad: {
    schedule: '@daily',
    startDate: '2024-01-01',
    maxActiveRuns: 1,
    tasks: `chain(held('first'), Array.from({ length: 500 }, (_, n) => empty('t' + n)));`,
  },
});

const get = (path) => work.admin.get(path);
const post = (path, body) => work.admin.ok(`POST ${path}`, body);
const ids = async (query) => (await get(`/dags?${query}`)).items.map(({ dagId }) => dagId);

test('from the list to the failure, and through a previewed clear to success', async () => {
  const run = await work.start('mended', { conf: { n: 7 }, date: '2024-01-05' });
  await work.untilRuns('mended', ['failed']);
  expect(await get('/dags?tag=finance')).toMatchObject({
    items: [
      {
        owners: ['ann'],
        recentRuns: [{ runId: 'r', logicalDate: '2024-01-05T00:00:00Z', state: 'failed' }],
        taskStates: { success: 1, failed: 1, upstream_failed: 1 },
        failure: { runId: 'r', taskId: 'load', note: 'The command exited with 1.' },
      },
    ],
    counts: { all: 1, active: 1, failed: 1, paused: 0 },
  });
  for (const query of ['q=订单+NIGHTLY', 'owner=ann', 'status=failed&q=mend']) {
    expect(await ids(query)).toEqual(['mended']);
  }
  expect(await ids('limit=2&offset=1')).toEqual(['chatty', 'child']);
  expect((await get(`${run}/tasks/report`)).reasons).toEqual([
    expect.stringContaining('"load" (failed)'),
  ]);
  expect(await get(`${run}/tasks/report/rendered`)).toEqual({
    options: { bashCommand: 'echo 7', cwd: '..' },
    scripts: { bashCommand: 'shell' },
  });
  expect(await work.admin.send(`GET ${run}/tasks/report/log`)).toMatchObject(
    refusal(404, /has not run/),
  );
  expect(await work.admin.send(`GET ${run}/tasks/lod`)).toMatchObject(
    refusal(404, /Did you mean "load"/),
  );
  expect(await work.admin.send('POST /dags/mended/runs', { date: '2024-01-05' })).toMatchObject(
    refusal(409),
  );

  const preview = await post(`${run}/tasks/load/clear`, { downstream: true, dryRun: true });
  expect(preview.tasks.map(({ taskId, was }) => `${taskId}:${was}`)).toEqual([
    'load:failed',
    'report:upstream_failed',
  ]);
  expect(work.runStates('mended')).toEqual(['failed']);
  work.open('mended');
  expect(await post(`${run}/tasks/load/clear`, { downstream: true })).toEqual(preview);
  await work.untilRuns('mended', ['success']);

  expect(await get(run)).toEqual(await work.json(['runs', 'show', 'mended', 'r']));
  expect((await get(`${run}?results=false`)).tasks[2]).not.toHaveProperty('result');
  expect((await get(`${run}/tasks/load/log?try=1`)).text).toContain(
    'Failed: The command exited with 1.',
  );
  const tries = (await get(`${run}/attempts`)).items.filter(({ taskId }) => taskId === 'load');
  expect(tries.map(({ state }) => state)).toEqual(['failed', 'success']);
  expect((await get('/audit?dagId=mended')).items).toMatchObject([
    { action: 'task.clear', target: 'r', details: { taskId: 'load', downstream: true, tasks: 2 } },
    { action: 'dag.trigger', target: 'r', actor: 'admin', via: 'session' },
    { action: 'dag.unpause' },
  ]);

  await post(`${run}/tasks/report/mark`, { state: 'failed' });
  expect(work.runStates('mended')).toEqual(['failed']);
  expect(await post(`${run}/clear`, { onlyFailed: true })).toMatchObject({ total: 1 });
  await work.untilRuns('mended', ['success']);
});

test('unpausing first shows the runs that it starts, which are then paged and charted', async () => {
  const preview = await post('/dags/missed/unpause', { dryRun: true });
  expect(preview).toMatchObject({ paused: true, missed: { length: 3 } });
  expect((await get('/dags/missed/next-runs')).runs).toEqual(preview.missed);
  expect((await get('/dags/missed/why')).reasons).toEqual([expect.stringContaining('paused')]);
  await post('/dags/missed/unpause');
  await work.untilRuns('missed', ['success', 'success', 'success']);

  const daysOf = (runs) => runs.map(({ logicalDate }) => Number(logicalDate.slice(8, 10)));
  const page = await get('/dags/missed/runs?limit=1&offset=1');
  expect([daysOf(page.items), page.total]).toEqual([[2], 3]);
  expect(daysOf((await get('/dags/missed/runs?from=2024-01-02&to=2024-01-03')).items)).toEqual([
    3, 2,
  ]);
  expect((await get('/dags/missed/runs?state=failed')).total).toBe(0);
  const grid = await get('/dags/missed/grid?limit=2');
  expect([daysOf(grid.runs), grid.hasEarlier]).toEqual([[2, 3], true]);
  const earlier = await get(`/dags/missed/grid?before=${grid.runs[0].logicalDate}`);
  expect([daysOf(earlier.runs), earlier.hasEarlier]).toEqual([[1], false]);
  expect(daysOf((await get('/dags/missed/durations?taskId=work')).points)).toEqual([1, 2, 3]);
});

test('a backfill is previewed, runs while its DAG is paused, and can be cancelled', async () => {
  const range = { from: '2024-01-02', to: '2024-01-04' };
  const plan = await post('/dags/filled/backfill', { ...range, dryRun: true });
  expect(plan.steps.map(({ action }) => action)).toEqual(['create', 'create', 'create']);
  expect(work.runs('filled')).toEqual([]);
  work.open('filled', '2024-01-02');
  await post('/dags/filled/backfill', range);
  await work.untilRuns('filled', ['success', 'running', 'queued']);
  expect((await post('/dags/filled/backfill/cancel', range)).runs).toHaveLength(2);
  await work.untilRuns('filled', ['success', 'failed', 'failed']);
  expect(
    (await post('/dags/filled/backfill', { ...range, rerun: 'failed', dryRun: true })).steps,
  ).toMatchObject([
    { action: 'keep', existing: 'success' },
    { action: 'repeat', existing: 'failed' },
    { action: 'repeat', existing: 'failed' },
  ]);
});

test('a task is run before its upstream has ended, and the run is then cancelled', async () => {
  const run = await work.start('forced');
  await work.untilTasks('forced', ['fast:none slow:running']);
  expect(await work.admin.send(`POST ${run}/tasks/slow/run`)).toMatchObject(
    refusal(409, /is running/),
  );
  await post(`${run}/tasks/fast/run`);
  await work.untilTasks('forced', ['fast:success slow:running']);
  await post(`${run}/cancel`);
  await work.untilRuns('forced', ['failed']);
  expect(await work.admin.send(`POST ${run}/cancel`)).toMatchObject(refusal(409, /already ended/));
  await post(`${run}/tasks/fast/run`);
  await expect.poll(() => work.tries('forced')).toEqual(['fast:2 slow:1']);
});

test('a task is rendered with another conf, and then run with it', async () => {
  const run = await work.start('tuned', { conf: { n: 1 } });
  const task = `${run}/tasks/say`;
  const other = { conf: { n: 2 } };
  await work.untilTasks('tuned', ['say:success slow:running']);
  expect((await post(`${task}/rendered`, other)).options.bashCommand).toBe('echo 2');
  expect((await get(`${task}/rendered`)).options.bashCommand).toBe('echo 1');
  expect(await work.admin.send(`POST ${task}/run`, other)).toMatchObject(
    refusal(409, /another conf while "slow" is running/),
  );

  work.open('tuned');
  await work.untilRuns('tuned', ['success']);
  await post(`${task}/run`, other);
  await expect.poll(() => get(task)).toMatchObject({ state: 'success', tries: 2, result: '2' });
  expect(await get(run)).toMatchObject(other);
});

test('a recursive clear takes the role on every DAG that it reaches', async () => {
  await post('/dags/child/unpause');
  const run = await work.start('parent');
  await work.untilRuns('child', ['success']);
  const operator = await work.addUser('half', null, [{ dags: 'parent', role: 'operator' }]);
  for (const dryRun of [true, false]) {
    const reply = await operator.send(`POST ${run}/tasks/call/clear`, { recursive: true, dryRun });
    expect(reply).toMatchObject(refusal(403));
    expect(reply.text).not.toContain('child');
  }
  const { tasks } = await post(`${run}/tasks/call/clear`, { recursive: true });
  expect(tasks.map(({ dagId }) => dagId)).toEqual(['parent', 'child']);
});

test('a run keeps its source, the grid spans versions, and a load error names its line', async () => {
  const run = await work.start('edited');
  await work.untilRuns('edited', ['success']);
  work.write('dags/edited.js', source('edited', { tasks: `chain(empty('kept'), empty('new'));` }));
  expect(await post('/dags/edited/reload')).toEqual({ errors: [] });
  expect(await get('/dags/edited/versions/current')).toMatchObject({
    tasks: [
      { taskId: 'kept', retryDelay: 300 },
      { taskId: 'new', upstream: ['kept'] },
    ],
    files: [{ path: 'edited.js' }],
  });
  const { version } = await get(run);
  expect((await get(`/dags/edited/versions/${version}/source`)).text).toContain(`empty('old')`);
  const outside = await work.admin.send('GET /dags/edited/versions/current/source?path=child.js');
  expect(outside).toMatchObject(refusal(404));
  await work.start('edited', { runId: 'later' });
  await work.untilRuns('edited', ['success', 'success']);
  const { taskIds, legend, runs } = await get('/dags/edited/grid');
  expect(taskIds).toEqual(['kept', 'new', 'old']);
  expect(runs.map(({ states }) => [...states].map((digit) => legend[digit]))).toEqual([
    ['success', undefined, 'success'],
    ['success', 'success', undefined],
  ]);

  work.write('dags/edited.js', `import 'howdah';\nthrow new Error('oops');`);
  const { errors } = await post('/dags/edited/reload');
  expect(errors).toEqual([
    { file: 'edited.js', line: 2, message: expect.stringContaining('oops') },
  ]);
  expect((await get('/load-errors')).items).toEqual(errors);
  expect(await ids('status=broken')).toEqual(['edited']);

  rmSync(join(work.dir, 'dags/edited.js'));
  expect(await post('/reload')).toEqual({ errors: [] });
  expect(await work.admin.send('POST /dags/edited/runs')).toMatchObject(
    refusal(409, /not in the DAG folder/),
  );
});

test('a process that only serves the API has the scheduler reload an unchanged file', async () => {
  const tasks = `empty(process.getBuiltinModule('fs').readFileSync('${work.dir}/name', 'utf8'));`;
  work.write('name', 'before');
  work.write('dags/generated.js', source('generated', { tasks }));
  await expect.poll(() => work.dag('generated')).toBeDefined();
  work.write('name', 'after');
  const web = work.howdah(['serve', '--roles', 'web', '--port', '0']);
  let output = '';
  web.all.on('data', (chunk) => (output += chunk));
  await expect.poll(() => output).toContain('Listening on');
  await client(/Listening on (\S+)/.exec(output)[1], work.admin.headers).ok(
    'POST /dags/generated/reload',
  );
  expect((await get('/dags/generated/versions/current')).tasks).toMatchObject([
    { taskId: 'after' },
  ]);
  web.kill();
});

test('a live log is followed in ranges, searched and downloaded', async () => {
  const stream = await work.admin.follow();
  const log = `${await work.start('chatty')}/tasks/work/log`;
  await expect
    .poll(async () => (await work.admin.send(`GET ${log}?limit=18`)).body.text)
    .toBe('200000\nÜnïcode 😀\n');
  await expect.poll(() => stream.seen('logs')).toContain('chatty');
  stream.close();
  const { end, done } = await get(log);
  expect([done, await get(`${log}?from=${end}`)]).toMatchObject([false, { text: '', end }]);
  work.open('chatty');
  await work.untilRuns('chatty', ['success']);
  expect(await get(`${log}?from=${end}`)).toMatchObject({
    text: expect.stringMatching(/^last\n/),
    done: true,
  });

  const { text, headers } = await work.admin.send(`GET ${log}/download`);
  expect(text).toBe((await work.json(['tasks', 'logs', 'chatty', 'work'])).log);
  expect(headers.get('content-type')).toBe('text/plain; charset=utf-8');
  expect(headers.get('content-disposition')).toContain(
    'attachment; filename="chatty.r.work.1.log"',
  );
  expect((await get(`${log}?before=300000&limit=200000`)).text).toBe(text.slice(100_000, 300_000));
  expect(await get(`${log}/search?q=üNÏ`)).toEqual({
    matches: [{ at: text.indexOf('Ünï'), excerpt: 'Ünïcode 😀' }],
    hasMore: false,
  });
  expect(await get(`${log}/search?q=99&limit=2`)).toMatchObject({
    matches: { length: 2 },
    hasMore: true,
  });
});

test('a backlog shows in its pool and queue, and the task says why it waits', async () => {
  await work.admin.ok('PUT /pools/tight', { slots: 0, description: 'closed' });
  const run = await work.start('waiting');
  await work.untilTasks('waiting', ['work:scheduled']);
  expect((await get('/pools')).items).toEqual([
    { name: 'tight', slots: 0, description: 'closed', used: 0, waiting: 1 },
  ]);
  expect((await get('/queues')).items).toMatchObject([
    { queue: 'default', waiting: 1, workers: 1 },
  ]);
  expect((await get(`${run}/tasks/work`)).reasons).toEqual([
    expect.stringContaining('"tight" is full'),
  ]);
  expect(await work.admin.ok('PUT /pools/tight', { slots: 1 })).toMatchObject({
    description: 'closed',
  });
  await work.untilRuns('waiting', ['success']);
});

test('events tell of what a command does, even to a run that has ended', async () => {
  await work.start('watched');
  await work.untilRuns('watched', ['success']);
  const stream = await work.admin.follow();
  // A first change is awaited, so that no news of the run itself is still to come.
  await work.ok('variables set region eu');
  await expect.poll(() => stream.seen('topics')).toContain('variables');
  stream.events.length = 0;
  await work.ok('tasks mark watched work failed');
  await expect.poll(() => stream.seen('dags')).toContain('watched');
  stream.close();
  expect((await get('/audit?limit=2')).items).toMatchObject([
    { action: 'task.mark', via: 'cli', dagId: 'watched', details: { state: 'failed' } },
    { action: 'variable.save', via: 'cli', target: 'region' },
  ]);
});

test('one user cannot take all the event streams', async () => {
  const greedy = await work.addUser('greedy', 'viewer');
  const streams = await Promise.all(Array.from({ length: 55 }, () => greedy.follow()));
  expect(streams.filter(({ status }) => status === 429)).toHaveLength(5);
  const other = await work.admin.follow();
  expect(other.status).toBe(200);
  for (const stream of [other, ...streams]) stream.close();
  const reopen = async () => {
    const stream = await greedy.follow();
    stream.close();
    return stream.status;
  };
  await expect.poll(reopen).toBe(200);
});

test('a task shows its outside job, and a sensor what it last saw', async () => {
  const run = await work.start('outside');
  await work.untilTasks('outside', ['job:deferred sense:up_for_reschedule']);
  const job = { id: 'application_1', progress: 40 };
  expect(await get(`${run}/tasks/job`)).toMatchObject({ job, attempts: [{ job }] });
  expect(await get(`${run}/tasks/sense`)).toMatchObject({
    note: 'saw 3 files',
    dueAt: expect.any(String),
  });
});

test('a change to so many tasks that it would hold up the scheduler is refused', async () => {
  await post('/dags/broad/backfill', { from: '2024-01-01', to: '2024-01-20' });
  const [{ runId }] = work.runs('broad');
  const everything = { future: true, downstream: true };
  const reply = await work.admin.send(
    `POST /dags/broad/runs/${runId}/tasks/first/clear`,
    everything,
  );
  expect(reply).toMatchObject(refusal(400, /reaches 10020 tasks/));
});

// Last, since no task runs after it.
test('a worker is drained', async () => {
  const [{ id, state }] = (await get('/workers')).items;
  expect(state).toBe('active');
  await post(`/workers/${id}/drain`);
  expect((await get('/workers')).items).toMatchObject([{ id, state: 'draining' }]);
});

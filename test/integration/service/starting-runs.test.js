import { describe, expect, test } from 'vitest';
import { project } from '../../support.js';
import { dagFiles, days, observed, sharedService } from './support.js';

const range = (from, to) => ['--from', `2024-01-0${from}`, '--to', `2024-01-0${to}`];

function started(work, args) {
  const child = work.howdah(args);
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  return { child, said: () => said };
}

describe('under the service', () => {
  const work = sharedService({
    greeter: { params: { who: 'nobody' }, tasks: `bash('work', 'echo {{ params.who }}');` },
    future: days(1),
    limited: { ...days(1), tasks: `held('work');` },
    stuck: { ...days(1), tasks: `flaky('work', { dependsOnPast: true });` },
    crowded: { ...days(1), maxActiveRuns: 1, tasks: `held('work');` },
  });

  test('a trigger carries its conf, waits out a pause, and never doubles a date', async () => {
    const trigger = ['dags', 'trigger', 'greeter', '--date', '2024-01-05'];
    const queued = await work.howdah([...trigger, '--conf', '{"who": "Ann"}', '--json']);
    const { runId, state } = JSON.parse(queued.stdout);
    expect(state).toBe('queued');
    expect(queued.stderr).toContain('The DAG is paused');

    await work.ok('dags unpause greeter');
    await work.untilRuns('greeter', ['success']);
    expect(await work.json(['runs', 'show', 'greeter', runId])).toMatchObject({
      logicalDate: '2024-01-05T00:00:00Z',
      tasks: [{ taskId: 'work', state: 'success', tries: 1, result: 'Ann' }],
    });
    expect(await work.howdah(trigger)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('already has the run'),
    });
  });

  test('a trigger warns when it takes the place of a run that is still to come', async () => {
    const { stderr } = await work.ok('dags trigger future --date 2999-01-01');
    expect(stderr).toContain('The schedule will not repeat it.');
  });

  test('a backfill runs a paused DAG within its concurrency, and reports progress', async () => {
    const backfill = ['dags', 'backfill', 'limited', ...range(1, 3), '--concurrency', '2'];
    const { child, said } = started(work, backfill);
    await work.untilRuns('limited', ['running', 'running', 'queued']);
    expect(await work.why('limited work')).toContain("the backfill's concurrency is 2");

    work.open('limited', '2024-01-02');
    await work.untilRuns('limited', ['running', 'success', 'running']);
    await expect.poll(said).toContain('[1/3] backfill__2024-01-02T00:00:00+00:00 success');
    work.open('limited');
    expect(await child).toMatchObject({ exitCode: 0, stdout: 'limited: 3 success.' });
  });

  test('a backfill says what it waits for, and outlives Ctrl-C', async () => {
    await work.ok('dags unpause crowded');
    await work.untilRuns('crowded', ['running']);
    const { child, said } = started(work, ['dags', 'backfill', 'crowded', ...range(2, 2)]);
    await expect.poll(said).toContain('maxActiveRuns is 1. Active now: scheduled__2024-01-01');
    child.kill('SIGINT');
    expect((await child).stderr).toContain('The service goes on with the backfill.');
    work.open('crowded');
    await work.untilRuns('crowded', ['success', 'success']);
  });

  test('a backfill that is stuck behind a failure says so, and can be cancelled', async () => {
    const backfill = ['dags', 'backfill', 'stuck', ...range(1, 3), '--concurrency', '1'];
    const { child, said } = started(work, backfill);
    await expect.poll(said).toMatch(/2024-01-02\S+ Task "work" waits. It has dependsOnPast/);
    expect(await work.json([...backfill, '--cancel', '--dry-run'])).toHaveLength(2);
    expect(work.runStates('stuck')).toEqual(['failed', 'running', 'queued']);

    expect((await work.howdah([...backfill, '--cancel'])).stdout).toContain('Cancelled 2 runs');
    expect(await child).toMatchObject({ exitCode: 1, stdout: 'stuck: 3 failed.' });
    expect(work.tries('stuck')).toEqual(['work:1', 'work:0', 'work:0']);
  });
});

test('without a service, a backfill runs by itself, and repeats only what it is asked to', async () => {
  const work = observed(project(dagFiles({ d: { ...days(1), tasks: `flaky('work');` } })));
  work.open('d', '2024-01-01');
  const first = await work.howdah(['dags', 'backfill', 'd', ...range(1, 2), '--conf', '{"n": 7}']);
  expect(first).toMatchObject({ exitCode: 1, stdout: 'd: 1 success, 1 failed.' });

  work.open('d');
  const again = ['dags', 'backfill', 'd', ...range(1, 3), '--rerun', 'failed'];
  const plan = await work.json([...again, '--dry-run']);
  expect(plan.map(({ action }) => action)).toEqual(['keep', 'repeat', 'create']);
  expect(plan.map(({ existing }) => existing)).toEqual(['success', 'failed', null]);
  expect(work.runStates('d')).toEqual(['success', 'failed']);

  expect(await work.json(again)).toMatchObject([
    { state: 'success' },
    { state: 'success', conf: { n: 7 } },
    { state: 'success' },
  ]);
  expect(work.tries('d')).toEqual(['work:1', 'work:2', 'work:1']);
});

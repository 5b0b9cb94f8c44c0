import { describe, expect, test } from 'vitest';
import { isAlive } from '../../processes.js';
import { days, sharedService } from './support.js';

const CHAIN = `chain(empty('a'), empty('b'), empty('c'));`;

const work = sharedService({
  grid: { ...days(3), tasks: CHAIN },
  grouped: {
    ...days(1),
    tasks: `const group = new TaskGroup({ dag, groupId: 'load' });
      empty('outside');
      empty('plain', { taskGroup: group });
      new TriggerDagRunOperator({ taskGroup: group, taskId: 'call', triggerDagId: 'child',
        waitForCompletion: true, pokeInterval: 0.1 });`,
  },
  child: {},
  failing: { ...days(2), tasks: `chain(empty('a'), flaky('b'), empty('c'));` },
  marked: { ...days(3), tasks: `chain(flaky('a'), empty('b'));` },
  stopped: { ...days(1), tasks: `chain(held('a'), empty('b'));` },
  cancelled: { ...days(1), tasks: `chain(held('a'), empty('b'));` },
  single: {
    ...days(1),
    tasks: `chain(flaky('a'), bash('b', 'echo {{ ds }} {{ params.n }}'));`,
    params: { n: 1 },
  },
  forced: {
    ...days(1),
    tasks: `chain(held('a'), flaky('b', { retries: 100, retryDelay: 1 }));`,
  },
  borrowed: { tasks: CHAIN },
  talking: {
    ...days(1),
    tasks: `bash('work', 'echo start {{ ti.try_number }}; until ' + isOpen +
      '; do sleep 0.1; done; test {{ ti.try_number }} = 2', { retries: 1, retryDelay: 0 });`,
  },
});
const { ok, json, open, untilRuns, tries, taskStates } = work;
const RUN_ID = 'scheduled__2024-01-01T00:00:00+00:00';

async function heldPid(dagId, not) {
  await expect.poll(() => ['', not].includes(work.read(`pid-${dagId}`))).toBe(false);
  return work.read(`pid-${dagId}`);
}

describe('tasks clear', () => {
  test('reaches along the graph and across runs, as far as it is told', async () => {
    const clear = async (flags) => {
      await ok(`tasks clear grid b --date 2024-01-02 ${flags}`);
      await untilRuns('grid', ['success', 'success', 'success']);
      return tries('grid');
    };
    await ok('dags unpause grid');
    await untilRuns('grid', ['success', 'success', 'success']);
    expect(await clear('--past --future --dry-run')).toEqual(Array(3).fill('a:1 b:1 c:1'));
    expect(await clear('--past --upstream')).toEqual(['a:2 b:2 c:1', 'a:2 b:2 c:1', 'a:1 b:1 c:1']);
    expect(await clear('--future --downstream')).toEqual([
      'a:2 b:2 c:1',
      'a:2 b:3 c:2',
      'a:1 b:2 c:2',
    ]);
  });

  test('takes a group, and with --recursive the runs that it triggered', async () => {
    await ok('dags unpause child');
    await ok('dags unpause grouped');
    await untilRuns('grouped', ['success']);
    const cleared = await json(['tasks', 'clear', 'grouped', 'load', '--recursive']);
    expect(cleared.tasks.map(({ taskId }) => taskId).sort()).toEqual([
      'load.call',
      'load.plain',
      'work',
    ]);
    await untilRuns('grouped', ['success']);
    expect(tries('grouped')).toEqual(['load.call:2 load.plain:2 outside:1']);
    expect(tries('child')).toEqual(['work:2']);
  });

  test('says what stays undone, and can take only what failed', async () => {
    open('failing', '2024-01-01');
    await ok('dags unpause failing');
    await untilRuns('failing', ['success', 'failed']);
    expect((await ok('tasks clear failing b')).stderr).toContain('Add --downstream');
    await untilRuns('failing', ['success', 'failed']);

    const { bundle } = work.runs('failing')[0];
    open('failing');
    work.write('dags/failing.js', `${work.read('dags/failing.js')}\n// Mended.`);
    await ok('tasks clear failing a --downstream --past --only-failed --latest');
    await untilRuns('failing', ['success', 'success']);
    expect(tries('failing')).toEqual(['a:1 b:1 c:1', 'a:1 b:3 c:1']);
    expect(work.runs('failing').map((run) => run.bundle === bundle)).toEqual([true, false]);
  });
});

test('a mark of success frees the tasks after it, and a mark of failure fails the run', async () => {
  await ok('dags unpause marked');
  await untilRuns('marked', ['failed', 'failed', 'failed']);
  await ok('tasks mark marked a success --date 2024-01-02 --future');
  await untilRuns('marked', ['failed', 'success', 'success']);
  expect(tries('marked')).toEqual(['a:1 b:0', 'a:1 b:1', 'a:1 b:1']);

  await ok('tasks mark marked a failed --downstream');
  expect(work.runStates('marked')).toEqual(['failed', 'success', 'failed']);
  expect(taskStates('marked')[2]).toBe('a:failed b:failed');
});

test('clearing or marking a running task stops it first', async () => {
  await ok('dags unpause stopped');
  const first = await heldPid('stopped');
  await ok('tasks clear stopped a');
  expect(isAlive(first)).toBe(false);

  const second = await heldPid('stopped', first);
  expect(isAlive(second)).toBe(true);
  await ok('tasks mark stopped a success');
  expect(isAlive(second)).toBe(false);
  await untilRuns('stopped', ['success']);
  expect(tries('stopped')).toEqual(['a:2 b:1']);
});

test('a cancelled run stops, and stays failed until all that it dropped has run', async () => {
  await ok('dags unpause cancelled');
  const pid = await heldPid('cancelled');
  expect(await json(['runs', 'cancel', 'cancelled', RUN_ID])).toMatchObject({
    state: 'failed',
    tasks: [{ state: 'failed' }, { state: 'skipped' }],
  });
  expect(isAlive(pid)).toBe(false);
  expect(await work.howdah(['runs', 'cancel', 'cancelled', RUN_ID])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('has already ended'),
  });

  open('cancelled');
  await ok('tasks clear cancelled a');
  await expect.poll(() => taskStates('cancelled')).toEqual(['a:success b:skipped']);
  const { stdout } = await ok(`runs show cancelled ${RUN_ID}`);
  expect(stdout).toMatch(/cancelled: failed.*Task "b" never ran. The run was cancelled./);
  await ok('tasks clear cancelled b');
  await untilRuns('cancelled', ['success']);
});

test('one task is rendered or run alone, whatever comes before it', async () => {
  const options = ['--date', '2024-01-01', '--conf', '{"n": 7}'];
  expect(await json(['tasks', 'render', 'single', 'b', ...options])).toMatchObject({
    bashCommand: 'echo 2024-01-01 7',
  });
  expect(work.runs('single')).toEqual([]);

  const { tasks } = await json(['tasks', 'run', 'single', 'b', ...options]);
  expect(tasks).toMatchObject([{ tries: 0 }, { state: 'success', result: '2024-01-01 7' }]);
  const failed = await work.howdah(['tasks', 'run', 'single', 'a', '--date', '2024-01-01']);
  expect(failed.exitCode).toBe(1);
});

test('a task whose run by hand was interrupted waits for its upstream again', async () => {
  const byHand = work.howdah(['tasks', 'run', 'forced', 'b', '--date', '2024-01-01']);
  await expect.poll(() => taskStates('forced')).toEqual(['a:scheduled b:up_for_retry']);
  byHand.kill('SIGINT');
  expect((await byHand).stderr).toContain('Run the rest with: howdah run forced --date 2024-01-01');

  await ok('dags unpause forced');
  await expect.poll(() => taskStates('forced')).toEqual(['a:running b:none']);
  open('forced');
  await untilRuns('forced', ['success']);
});

test('the service keeps a run of which one task was run by hand', async () => {
  await ok('dags trigger borrowed --run-id mine');
  await ok('tasks run borrowed a --run-id mine');
  await ok('dags unpause borrowed');
  await untilRuns('borrowed', ['success']);
  expect(tries('borrowed')).toEqual(['a:1 b:1 c:1']);
});

test('tasks logs --follow prints as the task does, through a retry, and then ends', async () => {
  await ok('dags unpause talking');
  await untilRuns('talking', ['running']);
  const following = work.howdah(['tasks', 'logs', 'talking', 'work', '--follow']);
  let seen = '';
  following.stdout.on('data', (chunk) => (seen += chunk));
  await expect.poll(() => seen).toMatch(/^start 1$/m);
  open('talking');
  const { stdout, exitCode } = await following;
  expect(exitCode).toBe(0);
  expect(stdout.match(/^start \d$/gm)).toEqual(['start 1', 'start 2']);
  expect(await json(['tasks', 'logs', 'talking', 'work', '--try', '1'])).toMatchObject({
    state: 'failed',
    log: expect.stringMatching(/^start 1$/m),
  });
});

import { beforeAll, expect, test } from 'vitest';
import { bashDag, resultsOf, save } from './drafts.js';
import { refusal, sharedApi } from './support.js';

const trigger = (dagId) => ({
  tasks: `new TriggerDagRunOperator({ dag, taskId: 'go', triggerDagId: '${dagId}' });`,
});
const work = sharedApi({ starts_new: trigger('new'), starts_live: trigger('live') });

const setRules = (rules) =>
  work.admin.ok('PUT /editor/rules', { review: true, selfApproval: false, ...rules });

let editor, approver, second;
beforeAll(async () => {
  [editor, approver, second] = await Promise.all([
    work.addUser('ed', 'editor'),
    work.addUser('ap', 'approver'),
    work.addUser('second', 'approver'),
  ]);
  await setRules();
});

const HEAD = "schedule: '@daily'\nstartDate: 2024-01-01\nendDate: 2024-01-03\n";

/** Each run of it leaves a line in the file that is named for the DAG. */
const noting = (dagId, word) =>
  bashDag(dagId, { note: `echo ${word} | tee -a ${work.dir}/${dagId}` }, HEAD);

const step = (user, name, dagId, version, comment) =>
  user.send(`POST /drafts/${dagId}/${name}`, { version, comment });

async function submit(user, dagId, text) {
  const version = await save(user, dagId, text);
  await user.ok(`POST /drafts/${dagId}/submit`, { version });
  return version;
}

test('a change is rejected with a comment, mended and approved, and all of it is audited', async () => {
  await submit(editor, 'told', noting('told', 'rough'));
  expect(await step(editor, 'approve', 'told', 1)).toMatchObject(refusal(403, /role approver/));
  expect(await step(editor, 'publish', 'told', 1)).toMatchObject(refusal(403, /Review is on/));
  expect(await step(approver, 'reject', 'told', 1, ' ')).toMatchObject(refusal(400, /must change/));
  await step(approver, 'reject', 'told', 1, 'Too rough.');
  expect(await step(approver, 'approve', 'told', 1)).toMatchObject(refusal(409, /No version/));
  await submit(editor, 'told', noting('told', 'fine'));

  expect((await step(approver, 'approve', 'told', 2, 'Good.')).body).toMatchObject({
    liveVersion: 2,
    submittedVersion: null,
    events: [
      { kind: 'approved', version: 2, actor: 'ap', comment: 'Good.' },
      { kind: 'submitted', version: 2, actor: 'ed' },
      { kind: 'rejected', version: 1, actor: 'ap', comment: 'Too rough.' },
      { kind: 'submitted', version: 1, actor: 'ed' },
    ],
  });
  expect(await step(editor, 'retire', 'told', 2)).toMatchObject(refusal(403, /role approver/));
  const entries = (await work.admin.get('/audit')).items.reverse();
  expect(
    entries
      .filter(({ dagId }) => dagId === 'told')
      .map(({ actor, action, target, outcome }) => `${actor} ${action}: ${target ?? outcome}`),
  ).toEqual([
    'ed draft.save: version 1',
    'ed draft.submit: version 1',
    'ed draft.approve: refused',
    'ed draft.publish: refused',
    'ap draft.reject: version 1',
    'ed draft.save: version 2',
    'ed draft.submit: version 2',
    'ap draft.approve: version 2',
    'ed draft.retire: refused',
  ]);
  expect(entries.find(({ action }) => action === 'review.change')).toMatchObject({
    actor: 'admin',
    details: { review: true, selfApproval: false },
  });
});

test('an editor cannot publish or run a DAG that was never approved', async () => {
  await submit(editor, 'new', noting('new', 'unapproved'));
  for (const [line, body, status] of [
    ['POST /drafts/new/publish', { version: 1 }, 403],
    ['POST /drafts/new/approve', { version: 1 }, 403],
    ['PUT /editor/rules', { review: false, selfApproval: true }, 403],
    ['POST /dags/new/unpause', {}, 404],
    ['POST /dags/new/runs', {}, 404],
    ['POST /dags/new/backfill', { from: '2024-01-01', to: '2024-01-01' }, 404],
    ['POST /dags/new/reload', {}, 404],
  ]) {
    expect(await editor.send(line, body), line).toMatchObject(refusal(status));
  }
  for (const user of [approver, work.admin]) {
    expect(await step(user, 'publish', 'new', 1)).toMatchObject(refusal(403, /Review is on/));
  }
  await editor.ok('POST /drafts/new/preview', { text: noting('new', 'unapproved') });
  await work.start('starts_new');
  await work.untilRuns('starts_new', ['failed']);
  expect(await work.howdah(['run', 'new'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('There is no DAG "new"'),
  });
  expect(work.dag('new')).toBeUndefined();
  expect(work.read('new')).toBe('');
});

test('while changes wait, every way to run a DAG runs its approved version', async () => {
  await step(approver, 'approve', 'live', await submit(editor, 'live', noting('live', 'approved')));
  await step(approver, 'reject', 'live', await submit(editor, 'live', noting('live', 'no')), 'No.');
  await submit(editor, 'live', noting('live', 'submitted'));
  await editor.ok('POST /drafts/live/restore', { version: 2, baseVersion: 3 });
  await editor.ok('POST /reload', {});
  await editor.ok('POST /dags/live/reload', {});

  const [run, task] = ['/dags/live/runs/r', '/dags/live/runs/r/tasks/note'];
  const days = { from: '2023-12-01', to: '2023-12-01' };
  const ways = [
    [3, () => editor.ok('POST /dags/live/unpause', {})],
    [1, () => editor.ok('POST /dags/live/runs', { runId: 'r', date: '2024-01-02T12:00' })],
    [1, () => editor.ok(`POST ${run}/clear`, { latest: true })],
    [1, () => editor.ok(`POST ${task}/run`, { latest: true })],
    [1, () => editor.ok('POST /dags/live/backfill', days)],
    [1, () => work.start('starts_live')],
    [1, () => work.ok('run live --date 2024-01-01')],
    [1, () => work.ok('tasks run live note --date 2024-01-03')],
    [1, () => work.ok('dags trigger live --date 2024-01-02T13:00')],
  ];
  let notes = 0;
  for (const [runs, start] of ways) {
    await start();
    notes += runs;
    await expect.poll(() => work.read('live'), String(start)).toBe('approved\n'.repeat(notes));
    await expect.poll(() => new Set(work.runStates('live'))).toEqual(new Set(['success']));
  }
  expect((await editor.get(`${task}/rendered`)).options.bashCommand).toContain('echo approved');
  expect((await work.ok('tasks render live note')).stdout).toContain('echo approved');
});

test('an approval publishes the version that was seen, and no later one', async () => {
  const text = (word) => bashDag('seen', { say: `echo ${word}` });
  await submit(editor, 'seen', text('first'));
  await submit(editor, 'seen', text('second'));
  expect(await step(approver, 'approve', 'seen', 1)).toMatchObject(
    refusal(409, /Version 2 awaits/),
  );
  await save(editor, 'seen', text('third'));
  expect(await step(approver, 'approve', 'seen', 3)).toMatchObject(refusal(409));

  const verdicts = await Promise.all(
    [approver, second].map((user) => step(user, 'approve', 'seen', 2)),
  );
  expect(verdicts.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect(await resultsOf(editor, await work.start('seen'))).toEqual({ say: 'second' });

  await step(editor, 'submit', 'seen', 3);
  await step(editor, 'withdraw', 'seen', 3);
  expect(await step(approver, 'approve', 'seen', 3)).toMatchObject(refusal(409, /No version/));
});

test('nobody approves a change that they had a hand in, unless the rules allow it', async () => {
  const own = refusal(403, /had a hand/);
  await submit(approver, 'own', noting('own', 'a'));
  expect(await step(approver, 'approve', 'own', 1)).toMatchObject(own);
  await submit(editor, 'own', `${noting('own', 'a')}# Touched.`);
  expect(await step(approver, 'approve', 'own', 2)).toMatchObject(own);
  expect((await approver.get('/drafts/own')).refusals.approve).toMatch(/had a hand/);
  expect((await step(second, 'approve', 'own', 2)).body.liveVersion).toBe(2);

  await submit(editor, 'own', noting('own', 'b'));
  expect((await step(approver, 'approve', 'own', 3)).body.liveVersion).toBe(3);
  await editor.ok('POST /drafts/own/restore', { version: 1, baseVersion: 3 });
  await step(editor, 'submit', 'own', 4);
  expect(await step(approver, 'approve', 'own', 4)).toMatchObject(own);

  await setRules({ selfApproval: true });
  const allowed = await step(approver, 'approve', 'own', 4);
  await setRules();
  expect(allowed.body.liveVersion).toBe(4);
});

test('a grant makes an approver of its DAGs alone', async () => {
  const lead = await work.addUser('lead', 'editor', [{ dags: 'sales_*', role: 'approver' }]);
  for (const dagId of ['sales_a', 'payroll']) await submit(editor, dagId, noting(dagId, 'a'));
  expect((await step(lead, 'approve', 'sales_a', 1)).body.liveVersion).toBe(1);
  expect(await step(lead, 'approve', 'payroll', 1)).toMatchObject(refusal(403));
});

test('unquoted conf cannot be submitted, and an unquoted variable is pointed out', async () => {
  await save(editor, 'open', bashDag('open', { a: '{{ params.command | safe }}' }));
  expect(await step(editor, 'submit', 'open', 1)).toMatchObject(refusal(400, /Line 6.*unquoted/));
  const text = bashDag('open', { a: '{{ var.value.a }}', b: 'ls {{ var.value.b | shell_quote }}' });
  expect((await approver.ok('POST /drafts/open/check', { text })).problems).toMatchObject([
    { severity: 'warning', taskId: 'a', message: expect.stringContaining('without a review') },
  ]);
});

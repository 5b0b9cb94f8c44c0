import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { editorIn, inspect } from './editor-support.js';
import { MARKUP, sharedSite, textOf } from './support.js';

const site = sharedSite({}, { prefix: '/howdah' });

const TASKS = `tasks:
  # Comes from the shop.
  - taskId: extract
    type: BashOperator
    bashCommand: echo rows # Only a sample.
  - taskId: load
    type: HiveOperator
    hql: SELECT * FROM orders WHERE ds = '{{ ds }}'
    upstream: [extract]
  - taskId: report
    type: EmptyOperator
`;

async function edit(dagId, { view = '', body = TASKS, ...settings } = {}) {
  await site.api(`POST /drafts/${dagId}/versions`, {
    text: `dagId: ${dagId}\n${body}`,
    baseVersion: 0,
  });
  return editorIn(await site.open(`/editor/${dagId}/${view}`, settings));
}

const dataOf = async (editor) => parse((await editor.exported()).text);

test('edges are drawn and removed, a cycle is marked, and each step is undone and redone', async () => {
  const editor = await edit('edges');
  const { page, canvas, button } = editor;
  await editor.connect('load', 'report');
  await editor.connect('report', 'extract');
  await textOf(editor.problems).toMatch(/^1 error .*cycle/);
  for (const id of ['extract', 'load', 'report']) await button(`${id}: has an error`).waitFor();
  await inspect(page, 'cycle');
  await button('Publish').click();
  await textOf(editor.dialog).toMatch(/Mend these first: .*cycle/);
  expect(await button('Publish', editor.dialog).count()).toBe(0);
  await button('Close').click();

  await page.keyboard.press('ControlOrMeta+z');
  await editor.edges().toEqual(['extract → load', 'load → report']);
  await editor.isSound();
  await editor.laidOut();
  await canvas.getByLabel('extract → load').click();
  await inspect(page, 'edge-chosen');
  await button('Remove the arrow from extract to load').click();
  await editor.edges().toEqual(['load → report']);
  await button('Undo').click();
  await button('Undo').click();
  await editor.edges().toEqual(['extract → load']);
  expect(await button('Save').isDisabled()).toBe(true);
  await page.keyboard.press('ControlOrMeta+Shift+z');
  await button('Redo').click();
  await editor.edges().toEqual(['load → report']);
});

test('tasks are dragged in, found, grouped, duplicated, copied to another DAG and removed', async () => {
  const editor = await edit('tools', { permissions: ['clipboard-read', 'clipboard-write'] });
  const { page, button, field } = editor;
  await editor.laidOut();
  await field('Find a kind of task').fill('does nothing');
  expect(await page.getByRole('button', { name: /^Add / }).count()).toBe(1);
  await button('Add EmptyOperator').dragTo(editor.task('report'));
  await editor.edges().toEqual(['extract → load', 'report → empty']);
  await button('Remove').click();

  await field('Find in tasks').fill('from ORDERS');
  await editor.shows('1 match');
  await page.keyboard.press('Enter');
  expect(await field('Task name').inputValue()).toBe('load');
  await field('Find in tasks').clear();

  await editor.select('extract', { modifiers: ['Shift'] });
  await button('Group').click();
  await field('Group name').fill('report');
  await editor.shows('Another task or group has this name.');
  await field('Group name').fill('ingest');
  await button('Duplicate').click();
  await editor
    .items()
    .toEqual(['extract', 'extract_2', 'ingest', 'ingest_2', 'load', 'load_2', 'report']);
  await editor.connect('ingest', 'report', 'load → report');
  await editor.edges().toEqual(['extract → load', 'extract_2 → load_2', 'load → report']);
  await inspect(page, 'groups');

  await editor.select('ingest');
  await page.keyboard.press('ControlOrMeta+c');
  await button('Ungroup').click();
  await editor.select('ingest_2');
  await page.keyboard.press('Delete');
  await editor.items().toEqual(['extract', 'load', 'report']);
  await editor.edges().toEqual(['extract → load', 'load → report']);

  await page.getByRole('link', { name: 'Editor', exact: true }).click();
  await editor.confirm('New DAG', { verb: 'Create', fill: { Name: 'pasted' } });
  await editor.canvas.getByText('No tasks yet').click();
  await page.keyboard.press('ControlOrMeta+v');
  await editor.items().toEqual(['extract', 'ingest', 'load']);
  expect((await editor.exported()).text).toContain('echo rows # Only a sample.');
});

test('keys group, duplicate and cut, and the form moves a task into a group', async () => {
  const editor = await edit('shortcuts', { permissions: ['clipboard-read', 'clipboard-write'] });
  const { keyboard } = editor.page;
  await editor.select('extract');
  await keyboard.press('ControlOrMeta+g');
  await editor.field('Group name').fill('ingest');
  await editor.select('load');
  await editor.field('In the group').selectOption('ingest');
  await editor.select('report');
  await keyboard.press('ControlOrMeta+d');
  await editor.items().toEqual(['extract', 'ingest', 'load', 'report', 'report_2']);
  await editor.select('report');
  await keyboard.press('ControlOrMeta+x');
  await editor.items().toEqual(['extract', 'ingest', 'load', 'report_2']);
  await keyboard.press('ControlOrMeta+v');
  await editor.items().toContain('report');

  expect((await dataOf(editor)).tasks).toMatchObject([
    { groupId: 'ingest', tasks: [{ taskId: 'extract' }, { taskId: 'load' }] },
    { taskId: 'report_2' },
    { taskId: 'report' },
  ]);
});

test('a task is added, named, filled in, linked and saved by keyboard alone', async () => {
  const editor = await edit('keys');
  const { keyboard } = editor.page;
  await editor.button('Add BashOperator').press('Enter');
  await keyboard.type('tidy');
  await keyboard.press('Tab');
  await keyboard.type('rep');
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await keyboard.press('Tab');
  await keyboard.type('echo tidy');
  await keyboard.press('ControlOrMeta+s');
  await editor.field('What did you change\\?').press('Enter');
  await editor.shows('Latest is version 2');
  expect(parse((await site.api('GET /drafts/keys')).text).tasks.at(-1)).toEqual({
    ...{ taskId: 'tidy', type: 'BashOperator', upstream: ['report'], bashCommand: 'echo tidy' },
  });
});

test('the form of every operator has a control for each of its options', async () => {
  const { operators } = await site.api('GET /editor/catalogue');
  const tasks = operators.map(({ type }) => ({ taskId: `the_${type}_task`, type }));
  const editor = await edit('all', { body: stringify({ tasks }) });
  const panel = editor.page.getByRole('region', { name: 'Selected task' });
  for (const { type, options, shared } of operators) {
    await editor.field('Find in tasks').fill(`the_${type}_task`);
    await editor.page.keyboard.press('Enter');
    await panel.getByRole('heading', { name: type, exact: true }).waitFor();
    const more = panel.getByRole('button', { name: /^More options/, expanded: false });
    if ((await more.count()) > 0) await more.click();
    const labels = panel.locator('.mantine-InputWrapper-label, .mantine-Switch-label');
    const count = Object.keys(options.properties).length + (shared.includes('job') ? 1 : 0);
    // The name and the edges come first.
    await expect.poll(() => labels.count(), { message: type }).toBe(2 + count);
    expect(await panel.locator('[data-language=yaml]').count(), type).toBe(0);
  }
});

test('pickers offer what there is, and a bad option is marked at its task and its field', async () => {
  await site.api('POST /connections', { connId: 'warehouse', connType: 'hiveserver2' });
  await site.api('POST /connections', { connId: 'edge', connType: 'ssh' });
  await site.api('PUT /pools/heavy', { slots: 2 });
  const editor = await edit('forms');
  const { page, field, button } = editor;
  await editor.select('load');
  await field('Hive connection').click();
  await textOf(page.getByRole('listbox')).toBe('warehouse');
  await page.getByRole('option', { name: 'warehouse' }).click();
  await button('Add to Hivevars').click();
  await page.keyboard.type('hour');
  await field('Hivevars: value 1').pressSequentially('09');
  await button('Retries, limits and queues').click();
  await editor.pick('Pool', 'heavy');
  await editor.pick('Queue', 'default');
  await field('Runs when').selectOption('all_done');
  await field('Mail to').pressSequentially('a@example.com\nb@example.com');
  await field('Wait before a retry').fill('soon');
  await button('load: has an error').waitFor();
  expect(await field('Wait before a retry').getAttribute('aria-invalid')).toBe('true');

  await editor.select('extract');
  await editor.problems.getByRole('button', { name: /retryDelay/ }).click();
  await field('Wait before a retry').and(page.locator(':focus')).waitFor();
  await inspect(page, 'bad-option');
  await field('Wait before a retry').fill('90');
  await editor.write('HQL', "SELECT '{{ dag_run.conf.region }}'");
  await textOf(page.getByRole('tabpanel')).toContain('End the tag with | sql_string');
  await editor.write('HQL', 'SELECT 1');
  await editor.isSound();
  expect((await dataOf(editor)).tasks[1]).toEqual({
    ...{ taskId: 'load', type: 'HiveOperator', hql: 'SELECT 1', upstream: ['extract'] },
    ...{ hiveCliConnId: 'warehouse', hivevars: { hour: '09' }, pool: 'heavy', queue: 'default' },
    ...{ triggerRule: 'all_done', email: ['a@example.com', 'b@example.com'], retryDelay: 90 },
  });
});

test('the YAML and the canvas follow each other, and comments stay', async () => {
  const editor = await edit('both', { view: 'yaml' });
  const { page } = editor;
  const yaml = page.getByRole('textbox', { name: 'YAML' });
  await editor.connect('load', 'report');
  await textOf(yaml).toMatch(/# Comes from the shop.*# Only a sample.*upstream: \[load\]/);

  await yaml.press('ControlOrMeta+End');
  await page.keyboard.insertText('  - { taskId: extra, type: BashOperator, bashComand: ls');
  await textOf(editor.problems).toMatch(/^1 error .* line 14$/);
  await editor.view('Tasks');
  await editor.shows('The YAML has a mistake');
  expect(await editor.button('Add BashOperator').isDisabled()).toBe(true);
  await page.getByRole('link', { name: 'Go to the YAML' }).click();
  await yaml.press('ControlOrMeta+End');
  await page.keyboard.type(' }');
  await editor.items().toEqual(['extra', 'extract', 'load', 'report']);
  await textOf(editor.problems).toContain('Did you mean "bashCommand"?');
  await textOf(yaml.locator('.cm-lintRange-error')).toContain('bashComand');
  await inspect(page, 'yaml');

  await editor.view('Tasks');
  await editor.select('extra');
  await page.getByRole('textbox', { name: 'bashComand' }).press('ControlOrMeta+a');
  await page.keyboard.press('Delete');
  await editor.write('Bash command', 'ls');
  await editor.isSound();
});

test('the schedule builder lists the next runs with their data, and settings reach the YAML', async () => {
  await site.api('POST /connections', { connId: 'chat', connType: 'webhook', host: '127.0.0.1' });
  const editor = await edit('planned', { view: 'settings' });
  const { page, field, button } = editor;
  const runs = page.getByRole('table', { name: 'The next runs' }).locator('tbody tr');
  await editor.shows('No run is scheduled');
  await field('Run it').selectOption('Every day');
  await expect.poll(() => runs.count()).toBe(5);
  await field('At hour').selectOption('06');
  await field('Minute').selectOption('30');
  await field('Time zone').fill('Asia/Shang');
  await page.getByRole('option', { name: 'Asia/Shanghai' }).click();
  await field('First day of data').fill('2099-01-05');
  await textOf(runs.first()).toBe(
    'Tue 2099-01-06 06:30 2099-01-05 06:30 – 2099-01-06 06:30 2099-01-04',
  );
  await inspect(page, 'settings');
  await field('Run it').selectOption('Every week');
  await page.getByRole('checkbox', { name: 'Thu' }).check();
  await textOf(runs.first()).toContain('2099-01-05 06:30 – 2099-01-08 06:30');

  await field('Run it').selectOption('By a cron expression');
  expect(await field('Cron expression').inputValue()).toBe('30 6 * * 1,4');
  await field('Cron expression').fill('61 6 * * *');
  await textOf(editor.problems).toMatch(/^1 error .*61/);
  await field('Cron expression').fill('30 6 * * *');
  for (const name of ['Skip runs that are out of date', 'Skip a run if the last is still going']) {
    await page.getByRole('switch', { name }).press('Space');
  }
  await field('Tags').fill(`sales\n${MARKUP}`);
  await field('Retries').fill('2');
  await field('Runs at once').fill('1');
  await button('Add to Alerts').click();
  await editor.pick('Send through', 'chat');
  await page.getByRole('checkbox', { name: 'retry' }).check();
  await inspect(page, 'alerts');
  expect(await dataOf(editor)).toMatchObject({
    ...{ schedule: '30 6 * * *', timezone: 'Asia/Shanghai', startDate: '2099-01-05' },
    ...{ latestOnly: true, skipIfRunning: true, maxActiveRuns: 1, tags: ['sales', MARKUP] },
    defaultArgs: { retries: 2 },
    alerts: [{ connId: 'chat', on: ['failure', 'deadline', 'retry'] }],
  });
});

test('a preview and a dry run render templates for a date, and run nothing', async () => {
  const editor = await edit('tried');
  const { page, field } = editor;
  await editor.select('extract');
  await editor.write('Bash command', `touch ${site.dir}/ran-{{ dag_run.conf.who | shell_quote }}`);
  await editor.select('load');
  await page.getByRole('tab', { name: 'Preview' }).click();
  await field('For the date').fill('2026-03-04');
  await textOf(page.getByRole('tabpanel')).toContain("WHERE ds = '2026-03-04'");
  await inspect(page, 'preview');

  await editor.view('Dry run');
  await editor.shows('1 task would fail before it starts.');
  await inspect(page, 'dry-run-failing');
  await field('With the parameters').fill('{"who": ');
  await editor.shows('is not valid JSON');
  await field('With the parameters').fill('{"who": "ana"}');
  await editor.shows('All 3 tasks are ready to start.');
  await textOf(page.getByRole('region', { name: 'extract' })).toMatch(
    /^Step 1 .*touch .*ran-'?ana/,
  );
  await textOf(page.getByRole('region', { name: 'load' })).toMatch(/^Step 2 .*'2026-03-04'/);
  expect(existsSync(join(site.dir, 'ran-ana'))).toBe(false);
  expect(site.runs('tried')).toEqual([]);
});

test('it speaks Chinese, and fits a narrow screen', async () => {
  const { page } = await edit('chinese', { locale: 'zh-CN' });
  await page.getByRole('button', { name: /^load/ }).click();
  await page.getByRole('button', { name: '重试、时限与队列' }).click();
  await page.getByLabel('重试次数').waitFor();
  await inspect(page, 'chinese');
  await page.setViewportSize({ width: 420, height: 900 });
  await inspect(page, 'narrow');
  expect(await page.getByRole('main').evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
});

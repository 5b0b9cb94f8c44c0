import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { editorIn, inspect } from './editor-support.js';
import { MARKUP, sharedSite, textOf } from './support.js';

const site = sharedSite({ from_git: { tasks: `chain(empty('first'), empty('second'));` } });

beforeAll(async () => {
  await site.addUser('ana', 'editor');
  await site.addUser('ben', 'approver');
  await site.addUser('vic', 'viewer');
  await site.addUser('sam', null, [{ dags: 'sales_*', role: 'editor' }]);
});

const textFor = (dagId) => `dagId: ${dagId}
tasks:
  - taskId: extract
    type: BashOperator
    bashCommand: echo extract
  - taskId: load
    type: BashOperator
    bashCommand: echo load
    upstream: [extract]
`;
const MESSAGE = 'What did you change\\?';

const create = (dagId) =>
  site.api(`POST /drafts/${dagId}/versions`, { text: textFor(dagId), baseVersion: 0 });
const open = async (path, as) => editorIn(await site.open(`/editor/${path}`, { as }));
const graphChanges = ({ page }) => page.getByRole('region', { name: 'Changes on the graph' });

async function setCommand(editor, taskId, command) {
  await editor.select(taskId);
  await editor.write('Bash command', command);
}

test('unsaved changes survive a closed tab, and can be dropped', async () => {
  await create('kept');
  const before = await open('kept', 'ana');
  await setCommand(before, 'load', 'echo unsaved');
  const after = editorIn(await before.page.context().newPage());
  await before.page.close();
  await after.page.goto(site.address('/editor/kept/yaml'));
  await after.shows('Unsaved changes, kept in this browser');
  await after.shows('echo unsaved');
  expect((await site.api('GET /drafts/kept')).text).toBe(textFor('kept'));

  await after.more('Drop unsaved changes');
  await after.page.reload();
  await after.shows('echo load');
});

test('versions have an author and a message, are compared, and are restored', async () => {
  await create('history');
  const ana = await open('history', 'ana');
  const { page } = ana;
  await setCommand(ana, 'extract', 'echo changed');
  await ana.add('EmptyOperator', 'report');
  await ana.confirm('Save', { fill: { [MESSAGE]: MARKUP } });
  await ana.select('load');
  await ana.button('Remove').click();
  await ana.confirm('Publish', { fill: { [MESSAGE]: 'No load' }, picture: 'publish' });

  await ana.view('Versions');
  const list = page.getByRole('region', { name: 'Versions' });
  await textOf(list).toMatch(/^Version 3 In service No load ana · \d{4}-.* Version 1 admin/);
  await textOf(list).toContain(`Version 2 ${MARKUP} ana`);
  await textOf(graphChanges(ana)).toMatch(/^Removed: load extract/);
  await ana.field('Compare').selectOption('Version 1');
  for (const name of ['extract: changed', 'load: removed', 'report: added']) {
    await ana.button(name, graphChanges(ana)).waitFor();
  }
  await textOf(page.locator('.cm-deletedChunk')).toContain('echo extract');
  await textOf(page.locator('.cm-changedLine')).toContain('echo changed');
  await inspect(page, 'comparison');

  await list.getByRole('button', { name: /^Version 1/ }).click();
  await ana.confirm('Restore version 1', { verb: 'Restore' });
  expect(await site.api('GET /drafts/history')).toMatchObject({
    ...{ text: textFor('history'), liveVersion: 3, latest: { version: 4, restoredFrom: 1 } },
  });
  await ana.confirm('Publish');
  await ana.shows('Version 4 in service');

  await ana.more('Take out of service');
  await ana.button('Take out of service', ana.dialog).click();
  await ana.shows('Not in service');
  await ana.more('Delete from the editor');
  await ana.button('Delete', ana.dialog).click();
  await page.getByRole('heading', { name: 'Editor' }).waitFor();
  await textOf(page.getByRole('main')).not.toContain('history');
});

test('two people who edit at once get a conflict, and combine their changes', async () => {
  await create('shared');
  const [ana, ben] = [await open('shared', 'ana'), await open('shared', 'ben')];
  await setCommand(ana, 'load', 'echo ana');
  await setCommand(ben, 'load', 'echo ben');
  await setCommand(ben, 'extract', 'echo only ben');
  await ana.button('Save').click();
  await ben.confirm('Save');
  await ana.button('Save', ana.dialog).click();
  await textOf(ana.dialog).toContain('ben saved version 2 while you were editing version 1');
  expect((await site.api('GET /drafts/shared')).text).not.toContain('echo ana');
  await ana.button('Cancel').click();

  await ana.button('Combine the changes').click();
  await textOf(ana.dialog).toMatch(
    /one place.*the task load Keep mine .*echo ana Keep ben’s .*echo ben/,
  );
  expect(await ana.button('Combine').isDisabled()).toBe(true);
  await ana.page.getByRole('radio', { name: 'Keep mine' }).check();
  await textOf(graphChanges(ana)).toContain('Changed: load (bashCommand)');
  await inspect(ana.page, 'conflict');
  await ana.button('Combine').click();
  await ana.confirm('Save');
  await ben.view('YAML');
  await textOf(ben.page.getByRole('textbox', { name: 'YAML' })).toMatch(/echo only ben.*echo ana/);
});

test('with review on, a change is rejected, mended, and approved by someone else', async () => {
  onTestFinished(() => site.api('PUT /editor/rules', { review: false, selfApproval: false }));
  await site.api('PUT /editor/rules', { review: false, selfApproval: true });
  await create('reviewed');
  await site.api('POST /drafts/reviewed/publish', { version: 1 });
  const admin = await open('', 'admin');
  await admin.button('Review rules').click();
  await admin.page.getByRole('switch', { name: 'Changes need approval' }).press('Space');
  await admin.page.getByRole('switch', { name: /own changes/ }).press('Space');
  await inspect(admin.page, 'rules');
  await admin.button('Save').click();
  await admin.shows('Changes are reviewed before they run.');

  const ben = await open('reviewed', 'ben');
  await setCommand(ben, 'load', 'echo risky');
  expect(await ben.button('Publish').count()).toBe(0);
  await ben.confirm('Submit for review', { fill: { [MESSAGE]: 'Faster' } });
  await ben.view('Review');
  await ben.shows('someone else must approve it');
  expect(await ben.button('Approve').count()).toBe(0);

  await textOf(admin.page.getByRole('row', { name: /^reviewed/ })).toContain(
    'Version 2 awaits review',
  );
  await inspect(admin.page, 'list');
  await admin.page.getByRole('link', { name: 'reviewed' }).click();
  await admin.page.getByRole('link', { name: 'Review it' }).click();
  await textOf(graphChanges(admin)).toContain('Changed: load (bashCommand)');
  await textOf(admin.page.locator('.cm-deletedChunk')).toContain('echo load');
  await admin.confirm('Reject', { fill: { Comment: MARKUP } });
  await textOf(ben.page.getByRole('alert')).toContain(`admin rejected version 2: ${MARKUP}`);
  await inspect(ben.page, 'rejected');

  await ben.view('Tasks');
  await setCommand(ben, 'load', 'echo safe');
  await ben.confirm('Submit for review');
  // What is submitted while the approver's dialog is open must not be approved unseen.
  await admin.button('Approve').click();
  await setCommand(ben, 'load', 'echo swapped');
  await ben.confirm('Submit for review');
  await admin.button('Approve', admin.dialog).click();
  await textOf(admin.dialog).toContain('Version 4 awaits review now, not 3.');
  await admin.button('Cancel').click();
  await admin.shows('echo swapped');
  await admin.confirm('Approve');
  await ben.shows('Version 4 in service');

  await setCommand(ben, 'load', 'echo hasty');
  await ben.confirm('Submit for review');
  await ben.view('Review');
  await ben.confirm('Withdraw');
  await admin.shows('ben withdrew version 5');
  await expect.poll(() => admin.button('Approve').count()).toBe(0);
});

test('a file is imported as Windows saves it, and exported as YAML and TypeScript', async () => {
  const ana = await open('', 'ana');
  const { page, dialog, field, button } = ana;
  const commented = `# 每日订单\n${textFor('from_git')}`;
  const file = (buffer) => ({ name: 'orders.dag.yaml', mimeType: 'text/yaml', buffer });
  await button('Import YAML').click();
  await field('File').setInputFiles(file(Buffer.from('# café\ndagId: a', 'latin1')));
  await textOf(dialog).toContain('is not UTF-8 text');
  await field('File').setInputFiles(file(Buffer.alloc(2 ** 20 + 1, '#')));
  await textOf(dialog).toContain('is over 1 MB');
  await field('File').setInputFiles(
    file(Buffer.from(`\uFEFF${commented.replaceAll('\n', '\r\n')}`)),
  );
  await button('Create').click();
  await textOf(dialog).toContain('The file from_git.js defines DAG "from_git"');
  await inspect(page, 'import-clash');
  await field('Name').fill('imported');
  await button('Create').click();
  await ana.items().toEqual(['extract', 'load']);
  expect(await ana.exported()).toEqual({
    name: 'imported.dag.yaml',
    text: commented.replace('from_git', 'imported'),
  });

  const replacement = file(Buffer.from(commented.replace('echo load', 'echo replaced')));
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), ana.more('Replace with')]);
  await chooser.setFiles(replacement);
  await ana.shows('Unsaved changes');
  const { name, text } = await ana.exported('TypeScript');
  site.write(`exported/${name}`, text);
  const run = await site.json(['run', `exported/${name}`]);
  expect(run).toMatchObject({
    dagId: 'imported',
    tasks: [{ result: 'extract' }, { result: 'replaced' }],
  });
});

test('a DAG from a file is read-only', async () => {
  const ana = editorIn(await site.open('/dags/from_git', { as: 'ana' }));
  await ana.page.getByRole('link', { name: 'Edit', exact: true }).click();
  await ana.shows('The file from_git.js defines this DAG, so it is read-only here.');
  await ana.task('second', ana.page).waitFor();
  expect(await ana.page.getByRole('textbox').getAttribute('aria-readonly')).toBe('true');
  expect(await ana.button('Save').count()).toBe(0);
  await inspect(ana.page, 'file');
});

test('a viewer can only look, and a grant lets one edit only its DAGs', async () => {
  await create('watched');
  const vic = await open('watched', 'vic');
  await vic.select('load');
  await vic.page.keyboard.press('Delete');
  await vic.write('Bash command', 'echo mine');
  await inspect(vic.page, 'viewer');
  expect((await vic.exported()).text).toBe(textFor('watched'));
  expect(await vic.page.getByRole('button', { name: /^(Save|Publish|Add )/ }).count()).toBe(0);

  const sam = editorIn(await site.open('/', { as: 'sam' }));
  await sam.page.getByRole('link', { name: 'Editor' }).click();
  await sam.button('New DAG').click();
  await sam.field('Name').fill('other');
  await textOf(sam.dialog).toContain('You may edit only DAGs named sales_*.');
  await sam.field('Name').fill('sales_daily');
  await sam.button('Create').click();
  await sam.add('EmptyOperator', 'start');
  await sam.isSound();
});

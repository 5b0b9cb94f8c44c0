import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import * as howdah from 'howdah';
import * as operators from 'howdah/operators';
import * as sensors from 'howdah/sensors';
import { loadDags, renderTask } from 'howdah/testing';
import { expect, test } from 'vitest';
import { commandsIn, exampleFiles, examples, nodesOf, PAGES } from '../manual.js';
import { linkHowdah, project, ROOT } from '../support.js';
import { typeErrors } from '../type-check.js';

const ENTRY_POINTS = { howdah, 'howdah/operators': operators, 'howdah/sensors': sensors };
const files = { ...(await exampleFiles('README.md', 'A DAG')), 'dags/jobs/report.py': '' };

test("the README's DAG loads and renders", async () => {
  const { dags, errors } = await loadDags(join(project(files).dir, 'dags'));
  expect(errors).toEqual([]);
  expect(dags[0].tasks.map(({ upstream }) => upstream)).toEqual([[], ['wait'], ['load']]);
  expect(await renderTask(dags[0], 'load', { logicalDate: '2026-01-05' })).toMatchObject({
    source: '/in/2026-01-05/orders.txt',
    partition: { ds: '2026-01-05' },
  });
});

/** What the manual's fragments take as given. */
const GLOBALS = [
  ...Object.entries(ENTRY_POINTS).flatMap(([from, exports]) =>
    Object.keys(exports).map((name) => `declare const ${name}: typeof import('${from}').${name};`),
  ),
  "declare const dag: import('howdah').Dag;",
  "declare const wait: import('howdah').Task, report: typeof wait;",
  'declare const full: typeof wait, incremental: typeof wait;',
  'declare const exporter: any;',
].join('\n');

/** A fragment that is only an option goes into a task. */
const asModule = (code) =>
  /^\w+: /.test(code)
    ? `new SparkSubmitOperator({ dag, taskId: 't', application: 'a', ${code} });`
    : `${code}\nexport {};`;

test("the manual's TypeScript type-checks, and a wrong option does not", async () => {
  const modules = {
    'globals.d.ts': GLOBALS,
    'wrong.ts': files['dags/orders.ts'].replace('filepath:', 'filpath:'),
  };
  // The contributors' examples are built in a clone, by test/cluster/manual.long.test.js.
  for (const page of PAGES.filter((page) => page !== 'docs/contributing.md')) {
    for (const { lang, value, position } of await nodesOf(page)) {
      if (lang === 'ts') modules[`${page}-${position.start.line}.ts`] = asModule(value);
    }
  }
  const { dir } = project(modules);
  linkHowdah(dir);
  symlinkSync(join(ROOT, 'node_modules/@types'), join(dir, 'node_modules/@types'));

  expect(Object.keys(modules).length).toBeGreaterThan(20);
  expect(
    await typeErrors(dir, '--skipLibCheck', '--types', 'node', ...Object.keys(modules)),
  ).toEqual([expect.stringMatching(/^wrong\.ts.*'filpath' does not exist/)]);
});

test("the test kit's example passes on the example DAGs", async () => {
  const [example] = await examples('docs/testing.md', 'Testing DAGs');
  const { dir } = project({ 'dags.test.mjs': example });
  cpSync(join(ROOT, 'dags'), join(dir, 'dags'), { recursive: true });
  linkHowdah(dir);

  const { stdout } = await execa('node', ['--test', '--test-reporter=tap'], { cwd: dir });
  expect(stdout).toContain('# pass 4');
});

// test/long/install.test.js types the lines that install, too.
test('the commands of "Your own project" run a DAG and put it in service', async () => {
  const commands = commandsIn((await examples('README.md', 'Your own project'))[0])
    .filter((line) => line.startsWith('npx howdah '))
    .map((line) => line.split(' ').slice(2));
  const user = project();
  expect(commands.pop()).toEqual(['serve']);
  for (const args of commands) {
    const { exitCode, all } = await user.howdah(args);
    expect(exitCode, all).toBe(0);
  }
  const service = await user.serve();

  expect(await user.json(['runs', 'list', 'hello'])).toMatchObject([{ state: 'success' }]);
  expect(await user.json(['dags', 'list'])).toMatchObject([{ dagId: 'hello', paused: false }]);
  expect((await fetch(`${service.url}/healthz`)).status).toBe(200);
});

import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { firstPassword } from '../integration/api/support.js';
import { commandsIn, exampleFiles, examples } from '../manual.js';
import { findChromium } from '../servers/programs.js';
import { ROOT } from '../support.js';
import { typeErrors } from '../type-check.js';
import { expectDemo, newcomer, startedIn } from './newcomer.js';

const LTS = 26;
const user = newcomer();
const NODES = { 'this Node': join(process.execPath, '../..'), 'the LTS': join(user.home, 'lts') };

const hasMicromamba = !(await execa('micromamba', ['--version'], { reject: false })).failed;
if (!hasMicromamba) console.error(`The installs on Node ${LTS} need micromamba, and are SKIPPED.`);

const LINES = commandsIn((await examples('README.md', 'Your own project'))[0]);

async function pack() {
  const args = ['pack', '--json', '--pack-destination', user.home];
  const { stdout } = await execa('npm', args, { cwd: ROOT });
  // The build writes to standard output too.
  return JSON.parse(stdout.slice(stdout.search(/^\[$/m)))[0];
}

let packing;
const packed = () => (packing ??= pack());

const SOURCES = {
  'npm pack': async () => join(user.home, (await packed()).filename),
  'a git URL': () => `git+${pathToFileURL(user.clone)}`,
};

beforeAll(async () => {
  await user.settle();
  if (!hasMicromamba) return;
  const into = ['--prefix', NODES['the LTS'], '--channel', 'conda-forge'];
  await execa('micromamba', ['create', '--yes', ...into, `nodejs=${LTS}`]);
  // This npm refuses git URLs and install scripts unless the project allows them.
  await execa('npm', ['install', '--global', '--prefix', NODES['the LTS'], 'npm@12'], {
    env: { PATH: `${join(NODES['the LTS'], 'bin')}:${process.env.PATH}` },
  });
});

test('the package has the built UI, and no tests or sources of the UI', async () => {
  const { files, size } = await packed();
  const paths = files.map(({ path }) => path);
  expect(paths).toContain('dist/web/index.html');
  expect(paths.filter((path) => /(^|\/)test\/|\.test\.|\.tsx$|\.map$/.test(path))).toEqual([]);
  expect(size).toBeLessThan(4_000_000);
});

test('an install without scripts is told how to build SQLite, and works after that', async () => {
  const node = NODES['this Node'];
  const cwd = join(user.home, 'no-scripts');
  await user.type(`mkdir ${cwd}`, { cwd: user.home, node });
  const install = `npm init --yes && npm install --ignore-scripts ${await SOURCES['npm pack']()}`;
  await user.type(install, { cwd, node });

  const { exitCode, stderr } = await user.type('npx howdah init', { cwd, node, reject: false });
  expect(exitCode).toBe(2);
  const [, remedy] = /better-sqlite3 is not built.* run: (.+)/.exec(stderr);
  const { stdout } = await user.type(`${remedy} && npx howdah init`, { cwd, node });
  expect(stdout).toContain('Created dags/hello.ts');
});

// The demo takes minutes, so it runs once for each Node and once for each source.
describe.each([
  { source: 'npm pack', nodeName: 'the LTS', withDemo: true },
  { source: 'a git URL', nodeName: 'this Node', withDemo: true },
  { source: 'npm pack', nodeName: 'this Node' },
  { source: 'a git URL', nodeName: 'the LTS' },
])('from $source on $nodeName', ({ source, nodeName, withDemo }) => {
  const node = NODES[nodeName];
  const parent = join(user.home, `${source} ${nodeName}`.replaceAll(' ', '-'));
  const cwd = join(parent, 'etl');
  const check = test.skipIf(nodeName === 'the LTS' && !hasMicromamba);

  check("the README's lines make a project and run a DAG, without build tools", async () => {
    const lines = LINES.slice(0, -1)
      .join('\n')
      .replace(/git\+file:\S+/, await SOURCES[source]());
    await user.type(`mkdir ${parent}`, { cwd: user.home, node });
    const { all } = await user.type(lines, { cwd: parent, node });

    expect(all).toMatch(/Run it once: +npx howdah run hello/);
    expect(all).toContain('HELLO FROM');
    expect(all).not.toMatch(/EBADENGINE|ERESOLVE|Warning:/);
    const installed = readdirSync(join(cwd, 'node_modules'));
    expect(installed.filter((name) => /vite|react|mantine|playwright/.test(name))).toEqual([]);
    expect(existsSync(join(cwd, 'node_modules/howdah/test'))).toBe(false);
  });

  check('its last line serves the UI, until Ctrl-C', async () => {
    const service = user.type(`${LINES.at(-1)} --port 0`, {
      cwd,
      node,
      detached: true,
      reject: false,
    });
    let output = '';
    service.all.on('data', (chunk) => (output += chunk));
    try {
      const password = await firstPassword({ output: () => output });
      await expect.poll(() => output).toContain('Listening on');
      const browser = await chromium.launch({ executablePath: findChromium() });
      onTestFinished(() => browser.close());
      const page = await browser.newPage({ locale: 'en-GB' });
      await page.goto(/Listening on (\S+)/.exec(output)[1]);
      await page.getByRole('textbox', { name: 'User name' }).fill('admin');
      await page.getByRole('textbox', { name: 'Password' }).fill(password);
      await page.getByRole('button', { name: 'Log in' }).click();
      await page.getByRole('link', { name: 'hello', exact: true }).click();
      await page
        .getByRole('gridcell', { name: /^shout, .*: Success$/ })
        .first()
        .waitFor();
    } finally {
      process.kill(-service.pid, 'SIGINT');
      await service;
    }
    await expect.poll(() => startedIn(cwd)).toEqual([]);
  });

  check('its DAGs type-check, and a wrong option does not', async () => {
    const [orders] = Object.values(await exampleFiles('README.md', 'A DAG'));
    const [tsconfig] = await examples('docs/installing.md', 'Your editor');
    const entryPoints = "export * from 'howdah/sensors';\nexport * from 'howdah/testing';";
    const files = {
      'orders.ts': orders,
      'wrong.ts': orders.replace('filepath:', 'filpath:'),
      'entry-points.ts': entryPoints,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, 'dags', name), text);
    const onlyTheWrongOne = [expect.stringMatching(/^dags\/wrong\.ts.*'filpath' does not exist/)];

    // Without a tsconfig, `skipLibCheck` is off.
    const paths = readdirSync(join(cwd, 'dags')).filter((name) => name.endsWith('.ts'));
    expect(await typeErrors(cwd, ...paths.map((name) => `dags/${name}`))).toEqual(onlyTheWrongOne);
    writeFileSync(join(cwd, 'tsconfig.json'), tsconfig);
    expect(await typeErrors(cwd)).toEqual(onlyTheWrongOne);
  });

  if (withDemo) {
    check('the demo works', () => expectDemo(user.type('npx howdah demo', { cwd, node }), cwd));
  }
});

import { chmodSync, cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect } from 'vitest';
import { cacheFolder } from '../../dist/src/sandbox/layout.js';
import { processesWith } from '../marked-processes.js';
import { ROOT } from '../support.js';

const NOBODY = 65534;

/**
 * Someone who is not root, with a home that lasts for the test file. Once `settle` has run, it holds
 * `clone`, which has the last commit without uncommitted edits, and what the sandbox has downloaded.
 */
export function newcomer() {
  const home = mkdtempSync(join(tmpdir(), 'howdah-newcomer-'));
  afterAll(() => rmSync(home, { recursive: true, force: true }));
  const account = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const clone = join(home, 'howdah');
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(HOWDAH_|AIRFLOW_|XDG_|VITEST|npm_|NODE(_ENV|_PATH)?$|USER$)/.test(name),
  );
  const path = process.env.PATH.split(delimiter).filter((dir) => !dir.includes('node_modules'));
  const env = {
    ...Object.fromEntries(inherited),
    HOME: home,
    MAVEN_OPTS: `-Duser.home=${home}`,
    // Where SQLite has to be compiled, optimising it takes minutes.
    CFLAGS: '-O0',
  };

  async function settle() {
    env.npm_config_registry = (await execa('npm', ['config', 'get', 'registry'])).stdout;
    await execa('git', ['clone', ROOT, clone]);
    if (existsSync(cacheFolder())) {
      // The Docker tests keep their images there too, with device files.
      const filter = (path) => !path.startsWith(join(cacheFolder(), 'docker-'));
      cpSync(cacheFolder(), join(home, '.cache/howdah'), { recursive: true, filter });
    }
    chmodSync(home, 0o755);
    if (account.uid) await execa('chown', ['-R', `${NOBODY}:${NOBODY}`, home]);
  }

  /** Types a line in a folder, with the Node.js that is installed under `node`. */
  const type = (line, { cwd, node, ...options }) =>
    execa('bash', ['-ec', line], {
      ...account,
      cwd,
      env: {
        ...env,
        PATH: [join(node, 'bin'), ...path].join(delimiter),
        npm_config_nodedir: node,
        TYPED_IN: cwd,
      },
      extendEnv: false,
      all: true,
      ...options,
    });

  return { home, clone, settle, type };
}

/** The processes that lines typed in this folder have started. */
export const startedIn = (cwd) => processesWith(`TYPED_IN=${cwd}`);

/** Waits for a demo that was typed in this folder, and checks its rows and that it left nothing. */
export async function expectDemo(demo, cwd) {
  const nameNode = expect.stringContaining('NameNode');
  const [{ stdout }] = await Promise.all([
    demo,
    expect.poll(() => startedIn(cwd), { timeout: 900_000 }).toContainEqual(nameNode),
  ]);

  expect(stdout.match(/^\d+ .* usa$/gm)).toHaveLength(5);
  for (const line of [/USA +2/, /INDIA +2/, /ENGLAND +1/]) expect(stdout).toMatch(line);
  expect(startedIn(cwd)).toEqual([]);
}

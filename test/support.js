import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { databaseOf } from './databases.js';
import { CLI, ROOT } from './paths.js';

export { CLI, ROOT } from './paths.js';

/**
 * The machine's environment, without its user's Howdah and Airflow settings, and without extra
 * authorities, which no test should trust and every Node process would stop to read.
 */
export const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(HOWDAH_|AIRFLOW_|NODE_EXTRA_CA_CERTS$)/.test(name),
  ),
);

/** Lets tools other than the `howdah` command find the package from `dir`. */
export function linkHowdah(dir) {
  mkdirSync(join(dir, 'node_modules'));
  symlinkSync(ROOT, join(dir, 'node_modules/howdah'));
}

/** A user's project in a temporary folder, with its own home. It is removed when the test ends. */
export function project(files = {}, projectEnv = {}, onFinished = onTestFinished) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'howdah-test-')));
  const home = join(dir, '.howdah');
  const database = databaseOf(home);
  const children = [];
  onFinished(async () => {
    for (const child of children) child.kill('SIGINT');
    await Promise.all(children);
    database.drop();
    rmSync(dir, { recursive: true, force: true });
  });

  function write(path, content) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  for (const [path, content] of Object.entries(files)) write(path, content);

  /** Starts the command. Await it for `{ exitCode, stdout, stderr, all }`; it never rejects. */
  function howdah(args, { env, ...options } = {}) {
    const child = execa(process.execPath, [CLI, ...args], {
      cwd: dir,
      env: { ...cleanEnv, ...database.env, ...projectEnv, ...env },
      extendEnv: false,
      reject: false,
      all: true,
      forceKillAfterDelay: 60_000,
      ...options,
    });
    children.push(child);
    return child;
  }

  /** The command's `--json` answer. */
  async function json(args, options) {
    const { stdout, all } = await howdah([...args, '--json'], options);
    if (stdout === '') throw new Error(`howdah ${args.join(' ')} printed no JSON:\n${all}`);
    return JSON.parse(stdout);
  }

  /** `howdah run`: the run, with `task(id)`, `log(id)`, `exitCode` and `stderr` added. */
  async function run(dagId, args = [], options = {}) {
    const { stdout, stderr, exitCode } = await howdah(['run', dagId, ...args, '--json'], options);
    if (stdout === '') throw new Error(`howdah run printed no JSON:\n${stderr}`);
    const ran = JSON.parse(stdout);
    return {
      ...ran,
      exitCode,
      stderr,
      task: (taskId) => ran.tasks.find((task) => task.taskId === taskId),
      log: async (taskId) =>
        (await howdah(['tasks', 'logs', ran.dagId, taskId, '--run-id', ran.runId])).stdout,
    };
  }

  /** Starts `howdah serve` and waits until it is up. It is stopped when the test ends. */
  async function serve(args = [], { upWhen = 'Started as', ...options } = {}) {
    const child = howdah(['serve', '--port', '0', '--drain-timeout', '0', ...args], options);
    let output = '';
    await new Promise((resolve, reject) => {
      child.all.on('data', (chunk) => (output += chunk).includes(upWhen) && resolve());
      child.then(() => reject(new Error(`howdah serve ended:\n${output}`)));
    });
    return {
      pid: child.pid,
      url: /Listening on (\S+)/.exec(output)?.[1],
      output: () => output,
      ended: child,
      /** Signals it, and resolves to how it ended. */
      stop: (signal = 'SIGTERM') => (process.kill(child.pid, signal), child),
    };
  }

  // Reading the database is a far cheaper way to wait for a state than a command is.
  const { query, change } = database;
  const databaseUrl = database.env.HOWDAH_DATABASE_URL;
  return { dir, home, databaseUrl, write, howdah, json, run, serve, query, change };
}

/** The text of a DAG file, in which `body` sees `dag` and every export of the package by name. */
export function dagFile(dagId, body, options = {}) {
  const imports = (from, pattern) => {
    const names = new Set(body.match(pattern));
    return names.size > 0 ? `import { ${[...names].join(', ')} } from '${from}';` : '';
  };
  return [
    `import { Dag } from 'howdah';`,
    imports(
      'howdah',
      /\b(chain|define(Operator|Sensor)|z|SkipError|NoRetryError|TaskGroup|daysAgo)\b/g,
    ),
    imports('howdah/operators', /(?<=new )[A-Z]\w*Operator\b/g),
    imports('howdah/sensors', /(?<=new )[A-Z]\w*Sensor\b/g),
    `const dag = new Dag(${JSON.stringify({ dagId, ...options })});`,
    body,
    'export default dag;',
  ].join('\n');
}

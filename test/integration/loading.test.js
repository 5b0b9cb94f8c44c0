import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { dagFile, linkHowdah, project, ROOT } from '../support.js';

const empty = (options) => `new EmptyOperator({ dag, taskId: 'a', ${options} });`;
const ABC = `const [a, b, c] = [...'abc'].map((taskId) => new EmptyOperator({ dag, taskId }));`;
const define = (parts) => `defineOperator({ type: 'Mine', execute() {}, ${parts} });`;

/** For each file: its body, how its error goes on after the file's name, and the DAG's options. */
const MISTAKES = {
  cycle: [`${ABC} chain(a, b, c, a);`, ': task "a": it is part of a cycle: a → b → c → a.'],
  twice: [`${empty('')}\n${empty('')}`, ':7: task "a": duplicate id.'],
  slip: [empty('retrys: 1'), ':6: task "a": unknown option "retrys". Did you mean "retries"?'],
  snake: [
    `new BashOperator({ dag, taskId: 'a', bash_command: 'x' });`,
    ':6: task "a": unknown option "bash_command". Did you mean "bashCommand"?',
  ],
  absent: [`new BashOperator({ dag, taskId: 'a' });`, ':6: task "a": option "bashCommand" is req'],
  noDag: [`new EmptyOperator({ taskId: 'a' });`, ':6: task "a": option "dag" is required.'],
  group: [empty(`taskGroup: 'g'`), ':6: task "a": its group must be a TaskGroup'],
  dagSlip: ['', ':5: DAG "dagSlip": unknown option "shedule". Did you', { shedule: '@daily' }],
  defaults: [
    empty(''),
    ': DAG "defaults": defaultArgs: unknown option "retrys". Did you mean "retries"?',
    { defaultArgs: { retrys: 1 } },
  ],
  noStart: [
    '',
    ': DAG "noStart" has a schedule, so it needs a "startDate"',
    { schedule: '@daily' },
  ],
  delay: [empty('retryDelay: { minutes: 5 }'), ':6: task "a": option "retryDelay": expected a dur'],
  date: [
    empty('params: { days: [new Date()] }'),
    ':6: task "a": option "params.days": expected string or number or boolean or null or array',
  ],
  shift: [`${ABC} a >> [b, c];`, ':6: task "a": >> and << make no edge here. Write chain(a, b).'],
  list: [`${ABC} chain([a, b, c]);`, ':6: chain got a single list'],
  uneven: [`${ABC} chain([a, b], [c]);`, ':6: chain joins two lists pair by pair'],
  clash: [define('options: z.object({ retries: z.int() })'), ':6: Mine: every task has "retries"'],
  field: [define(`options: z.object({}), templated: ['x']`), ':6: Mine: "x" is not among its'],
  second: [`export const other = new Dag({ dagId: 'other' });`, ': DAG "other" would never run'],
  throws: [`throw new Error('no settings');`, ':6: no settings'],
  forgets: [`Promise.reject(new Error('not awaited'));`, ':6: not awaited'],
  exits: ['process.exit(0);', ': Its process exited with 0 before the code had finished.'],
  syntax: ['const = 1;', ':6: Expected identifier'],
  imported: [`import './.lib/broken.ts';`, ': in dags/.lib/broken.ts:2: from afar'],
  local: [`import './nowhere.ts';`, ':6: Could not resolve "./nowhere.ts"'],
  package: [`import 'left-out';`, ':6: Cannot find the package "left-out". Install it in the DAG'],
  misspelt: [
    'new BashhOperator();',
    ': "howdah/operators" has no "BashhOperator". Did you mean "BashOperator"?',
  ],
  misplaced: [
    `import { HdfsSensor } from 'howdah/operators'; console.log(HdfsSensor);`,
    ': "howdah/operators" has no "HdfsSensor". Import it from "howdah/sensors".',
  ],
  script: [
    `new BashOperator({ dag, taskId: 'a', bashCommand: 'gone.sh' });`,
    ': task "a": option "bashCommand": there is no file dags/gone.sh.',
  ],
};

test('each mistake is reported with its file, line and task, and spares the other files', async () => {
  const files = Object.entries(MISTAKES).map(([name, [body, , options]]) => [
    `dags/${name}.ts`,
    dagFile(name, body, options),
  ]);
  const { howdah } = project({
    ...Object.fromEntries(files),
    'dags/.lib/broken.ts': `\nthrow new Error('from afar');`,
    'dags/unexported.ts': dagFile('unexported', '').replace('export default dag;', ''),
    'dags/latin.ts': Buffer.from(dagFile('latin', '', { description: 'café' }), 'latin1'),
    'dags/sound.ts': dagFile('sound', empty('')),
    'dags/sound_copy.ts': dagFile('sound', empty('')),
  });
  const { stdout, exitCode } = await howdah(['dags', 'check', '--json']);
  const errors = Object.fromEntries(JSON.parse(stdout).files.map((it) => [it.file, it.error]));
  for (const [name, [, error]] of Object.entries(MISTAKES)) {
    expect.soft(errors[`dags/${name}.ts`]).toContain(`dags/${name}.ts${error}`);
  }
  expect(errors).toMatchObject({
    'dags/unexported.ts': expect.stringContaining('DAG "unexported" is not exported.'),
    'dags/latin.ts': expect.stringContaining('It is not UTF-8.'),
    'dags/sound.ts': null,
    'dags/sound_copy.ts': expect.stringContaining('duplicate id. dags/sound.ts defines it too.'),
  });
  expect(exitCode).toBe(1);
});

test('a file that hangs is given up after HOWDAH_LOAD_TIMEOUT, and holds up no other DAG', async () => {
  const { json, run } = project({
    'dags/spins.ts': dagFile('spins', 'for (;;);'),
    'dags/waits.ts': dagFile('waits', 'await new Promise(() => {});'),
    'dags/sound.ts': dagFile(
      'sound',
      `await new Promise((go) => setTimeout(go, 50)); ${empty('')}`,
    ),
  });
  const { files } = await json(['dags', 'check', 'dags/spins.ts', 'dags/waits.ts'], {
    env: { HOWDAH_LOAD_TIMEOUT: '300ms' },
  });
  expect(files.map(({ error }) => error)).toEqual([
    expect.stringContaining('dags/spins.ts: It did not finish loading in 300ms.'),
    expect.stringContaining('dags/waits.ts: It did not finish loading in 300ms.'),
  ]);
  expect((await run('sound', [], { env: { HOWDAH_LOAD_TIMEOUT: '30d' } })).state).toBe('success');
});

test('DAG files load in every form without a package.json, and other scripts are not run', async () => {
  const { json, dir } = project({
    'dags/typed.ts': dagFile('typed', 'enum Size { Big } const size: Size = Size.Big;'),
    'dags/plain.js': dagFile('plain', ''),
    'dags/my team/学生.mjs': dagFile('学生', ''),
    'dags/WINDOWS.TS': `\uFEFF${dagFile('windows', '').replaceAll('\n', '\r\n')}`,
    'dags/common.js': `module.exports = new (require('howdah').Dag)({ dagId: 'common' });`,
    'dags/many.ts': `import { Dag } from 'howdah';
      import ids from './ids.json';
      export default ids.map((dagId) => new Dag({ dagId }));`,
    'dags/ids.json': '\uFEFF["one",\r\n"two"]',
    'dags/jobs/purge.js': `require('node:fs').writeFileSync('purged', ''); module.exports = {};`,
    'dags/jobs/purge.mjs': `(await import('node:fs')).writeFileSync('purged', '');`,
  });
  const { ok, files } = await json(['dags', 'check']);
  const ids = files.flatMap(({ dagIds }) => dagIds).sort();
  expect(ids).toEqual(['common', 'one', 'plain', 'two', 'typed', 'windows', '学生']);
  expect(ok).toBe(true);
  expect(existsSync(join(dir, 'purged'))).toBe(false);
});

test('a function task finds local imports, packages and the files beside it', async () => {
  const { run } = project({
    'dags/uses.ts': dagFile(
      'uses',
      `import { readFileSync } from 'node:fs';
      import { DateTime } from 'luxon';
      import greeting from 'greeting';
      import { folder } from '../lib/where.ts';
      new FunctionOperator({ dag, taskId: 'a', run: ({ logicalDate }) => [
        greeting, readFileSync(folder + '/note.txt', 'utf8'), logicalDate instanceof DateTime,
      ] });`,
    ),
    'lib/where.ts': 'export const folder: string = import.meta.dirname;',
    'lib/note.txt': 'beside',
    'dags/node_modules/greeting/index.js': `module.exports = 'hello';`,
  });
  expect((await run('dags/uses.ts')).task('a').result).toEqual(['hello', 'beside', true]);
});

const TYPED = `import { chain, Dag, defineOperator, defineSensor, z } from 'howdah';
import { EmptyOperator, FunctionOperator, HiveOperator, SparkSubmitOperator } from 'howdah/operators';
import { HdfsSensor } from 'howdah/sensors';

const dag = new Dag({
  dagId: 'orders', schedule: '30 10 * * *', startDate: '2026-01-01', timezone: 'Asia/Shanghai',
  catchup: false, defaultArgs: { retries: 2, retryDelay: '5m' },
});
const Export = defineOperator({
  type: 'Export',
  options: z.object({ table: z.string(), limit: z.int().default(10) }),
  templated: ['table'],
  execute: async ({ table, limit }) => ({ jobId: table + limit.toFixed() }),
  poll: ({ jobId }, { intervalEnd }) => ({ done: true, result: jobId + intervalEnd.toISO() }),
  stop: ({ jobId }, { log }) => log(jobId),
});
const Ready = defineSensor({ type: 'Ready', options: z.object({}), check: () => ({ done: true }) });

chain(
  new HdfsSensor({ dag, taskId: 'wait', filepath: '/in/{{ ds }}/orders.txt', timeout: '6h' }),
  new HiveOperator({ dag, taskId: 'load', hql: 'sql/load_orders.hql' }),
  new SparkSubmitOperator({ dag, taskId: 'report', application: 'jobs/report.py' }),
  [new Export({ dag, taskId: 'export', table: 't', pollInterval: 5 }), new Ready({ dag, taskId: 'r' })],
  new FunctionOperator({ dag, taskId: 'f', args: { a: 1 }, run: ({ args, ds }) => [args.a, ds] }),
);

// @ts-expect-error
new HiveOperator({ dag, taskId: 'slip', hq1: 'select 1' });
// @ts-expect-error
new Export({ dag, taskId: 'absent' });
// @ts-expect-error
new EmptyOperator({ dag, taskId: 'rule', triggerRule: 'all_succes' });
// @ts-expect-error
new Dag({ dagId: 'flag', catchup: 'no' });

export default dag;`;

test("the package's types accept a sound DAG and catch its slips", async () => {
  const { dir } = project({ 'orders.mts': TYPED });
  linkHowdah(dir);
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', 'orders.mts'];
  const tsc = await execa(join(ROOT, 'node_modules/.bin/tsc'), flags, { cwd: dir, reject: false });
  expect(tsc).toMatchObject({ stdout: '', exitCode: 0 });
});

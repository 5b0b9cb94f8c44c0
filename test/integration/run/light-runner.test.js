import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { dagFile, project, ROOT } from '../../support.js';

const PROBE = `
  import { appendFileSync } from 'node:fs';
  const probe = ({ dagDir, taskId }) => {
    appendFileSync(dagDir + '/calls.txt', taskId + '\\n');
    globalThis.count = (globalThis.count ?? 0) + 1;
    return { program: process.argv[1], pid: process.pid, count: globalThis.count };
  };`;
const TWO_PROBES = `chain(
  new FunctionOperator({ dag, taskId: 'a', run: probe }),
  new FunctionOperator({ dag, taskId: 'b', run: probe }),
);`;

async function runProbes(text, files = {}) {
  const { run, dir } = project({ 'dags/it.ts': PROBE + text, ...files });
  const ran = await run('it');
  expect(ran.state, ran.stderr).toBe('success');
  const results = ran.tasks.flatMap(({ result }) => (result?.program ? result : []));
  const calls = readFileSync(join(dir, 'dags/calls.txt'), 'utf8').trim().split('\n');
  return { ...ran, results, calls, programs: results.map(({ program }) => basename(program)) };
}

test('plain functions each get a light process of their own, and see the DAG as written', async () => {
  const { results, programs, task } = await runProbes(`
    import { chain, Dag as Graph, daysAgo, TaskGroup } from 'howdah';
    import { BashOperator, FunctionOperator } from 'howdah/operators';
    import { TimeDeltaSensor } from 'howdah/sensors';
    import { DateTime } from 'luxon';
    const other = new Graph({ dagId: 'other', startDate: daysAgo(1) });
    new FunctionOperator({ dag: other, taskId: 'last', run: () => 'of the other DAG' });
    const dag = new Graph({
      dagId: 'it', startDate: new Date(0), endDate: DateTime.utc(2200),
      defaultArgs: { onFailureCallback() {} },
    });
    const outer = new TaskGroup({ dag, groupId: 'outer' });
    const inner = new TaskGroup({ parentGroup: outer, groupId: 'inner' });
    class Probe extends FunctionOperator {
      constructor(taskId) { super({ taskGroup: inner, taskId, run: probe }); }
    }
    const [a, b] = [new Probe('a'), new Probe('b')];
    const last = new FunctionOperator({
      dag, taskId: 'last',
      run: async ({ resultOf, logicalDate }) => [
        a.taskId, String(inner), a.dag.dagId, a instanceof FunctionOperator,
        (await resultOf(a.taskId)).count, logicalDate instanceof DateTime,
      ],
    });
    a.setDownstream(b);
    chain(new BashOperator({ dag, taskId: 'first', bashCommand: 'true' }), outer, last);
    outer.setUpstream(new TimeDeltaSensor({ dag, taskId: 'wait', delta: 0 }));
    export default [other, dag];`);
  expect(programs).toEqual(['sketcher.js', 'sketcher.js']);
  expect(results.map(({ count }) => count)).toEqual([1, 1]);
  expect(results[0].pid).not.toBe(results[1].pid);
  const seen = ['outer.inner.a', 'group "outer.inner"', 'it', true, 1, true];
  expect(task('last').result).toEqual(seen);
});

test('a file that does not import Luxon gets its dates all the same', async () => {
  const run = `(context) => {
    context.intervalEnd = context.intervalEnd.plus(1);
    return { ...probe(context), end: { ...context }.intervalEnd.toISO() };
  }`;
  const task = `new FunctionOperator({ dag, taskId: 'a', run: ${run} });`;
  const { results, programs, logicalDate } = await runProbes(dagFile('it', task));
  expect(programs).toEqual(['sketcher.js']);
  expect(Date.parse(results[0].end)).toBe(Date.parse(logicalDate) + 1);
});

test.each([
  ['uses zod', dagFile('it', `z.string().parse('');\n${TWO_PROBES}`)],
  [
    'imports all of Howdah',
    `import * as all from 'howdah'; all.z.string();${dagFile('it', TWO_PROBES)}`,
  ],
  [
    'takes a task from a package',
    `import { add } from 'tasks';${dagFile('it', `add(dag);${TWO_PROBES}`)}`,
  ],
  [
    'may catch the errors of a package',
    `import { add } from 'tasks';${dagFile('it', `console.log(add, SkipError);${TWO_PROBES}`)}`,
  ],
  [
    'has a large DAG beside this one',
    dagFile(
      'it',
      `const large = new Dag({ dagId: 'large' });
      for (let n = 0; n < 4000; n += 1) new EmptyOperator({ dag: large, taskId: 't' + n });
      ${TWO_PROBES}`,
    ),
  ],
  [
    'catches a mistake',
    dagFile('it', `try { new BashOperator({ dag, taskId: 'no' }); } catch {}${TWO_PROBES}`),
  ],
  [
    'changes options that it has given',
    dagFile(
      'it',
      `const env = {};
      new BashOperator({ dag, taskId: 'bash', bashCommand: 'true', env });
      env.LATE = 'yes';${TWO_PROBES}`,
    ),
  ],
  [
    'has its function in defaultArgs',
    dagFile('it', TWO_PROBES.replaceAll(', run: probe', ''), { defaultArgs: 'HERE' }).replace(
      '"HERE"',
      '{ run: probe }',
    ),
  ],
])('the functions of a file that %s run once each, in a full runner', async (_, text) => {
  const operators = join(ROOT, 'dist/lib/operators.js');
  const { programs, calls } = await runProbes(text, {
    'dags/node_modules/tasks/package.json': '{ "type": "module", "main": "index.js" }',
    'dags/node_modules/tasks/index.js': `import { EmptyOperator } from '${operators}';
      export const add = (dag) => new EmptyOperator({ dag, taskId: 'added' });`,
  });
  expect(programs).toEqual(['runner.js', 'runner.js']);
  expect(calls).toEqual(['a', 'b']);
});

test('a DAG that changes after its first function has run is still refused', async () => {
  const { run } = project({
    'dags/it.ts': `import { existsSync, writeFileSync } from 'node:fs';
      const mark = import.meta.dirname + '/mark';
      ${dagFile(
        'it',
        `chain(
          new FunctionOperator({ dag, taskId: 'a', run: () => writeFileSync(mark, '') }),
          new FunctionOperator({ dag, taskId: 'b', run() {}, owner: existsSync(mark) ? 'y' : 'x' }),
        );`,
      )}`,
  });
  const { task } = await run('it');
  expect(task('a').state).toBe('success');
  expect(task('b').note).toContain('in task "b", owner was "x" and is now "y"');
});

test('args that render to text are refused', async () => {
  const task = `new FunctionOperator({ dag, taskId: 'a', run() {}, args: '{{ ds }}' });`;
  const ran = await project({ 'dags/it.js': dagFile('it', task) }).run('it');
  expect(ran.task('a').note).toContain('After rendering templates: option "args"');
});

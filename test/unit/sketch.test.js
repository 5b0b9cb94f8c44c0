import fc from 'fast-check';
import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import * as operators from '../../dist/operators/index.js';
import { describeDag } from '../../dist/src/authoring/describe.js';
import { builtIns } from '../../dist/src/cli/engine/built-ins.js';
import * as howdah from '../../dist/src/index.js';
import { replay } from '../../dist/src/worker/sketch/replay.js';
import { sketchOf, standIn } from '../../dist/src/worker/sketch/stand-ins.js';

const real = { ...howdah, ...operators };
const standIns = new Proxy({}, { get: (_, name) => standIn(name) });

const someOf = (options) => fc.record(options, { requiredKeys: [] });
const defaults = someOf({
  retries: fc.nat(3),
  retryDelay: fc.constantFrom(5, '5m', undefined),
  params: fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 }),
  onFailureCallback: fc.constant(() => undefined),
  startDate: fc.constantFrom(
    '2026-01-05',
    new Date(1e12),
    DateTime.fromISO('2026-01-05T03:00', { zone: 'Asia/Shanghai' }),
    howdah.daysAgo(2),
  ),
});
const plan = fc.record({
  defaultArgs: defaults,
  groups: fc.array(someOf({ prefixGroupId: fc.boolean(), defaultArgs: defaults }), {
    maxLength: 3,
  }),
  tasks: fc.array(fc.tuple(fc.nat(3), defaults, fc.nat(3)), { minLength: 1, maxLength: 5 }),
});

/** Each group lies in the one before, and each task may follow the one before. */
function build({ Dag, TaskGroup, FunctionOperator, chain }, { defaultArgs, groups, tasks }) {
  const dag = new Dag({ dagId: 'it', timezone: 'Europe/Paris', defaultArgs });
  const made = [];
  for (const [at, options] of groups.entries()) {
    made.push(new TaskGroup({ dag, parentGroup: made.at(-1), groupId: `g${at}`, ...options }));
  }
  const links = [chain, (a, b) => a.setDownstream([b]), (a, b) => b.setUpstream(a)];
  let previous;
  const ids = tasks.map(([group, options, link], at) => {
    const place = made[group] ? { taskGroup: made[group] } : { dag };
    const task = new FunctionOperator({ ...place, taskId: `t${at}`, run() {}, ...options });
    if (previous) links[link]?.(previous, task);
    previous = task;
    return `${task.dag.dagId} ${task.taskId} ${task}`;
  });
  return { dag, ids: [...ids, ...made.map((group) => `${group.groupId} ${group}`)] };
}

const asJson = (value) => JSON.parse(JSON.stringify(value));

test('stand-ins give the ids that the real classes do, and their sketch the same DagSpec', () => {
  const property = fc.property(plan, (planned) => {
    const [expected, sketched] = [build(real, planned), build(standIns, planned)];
    expect(sketched.ids).toEqual(expected.ids);
    const spec = replay(asJson(sketchOf(sketched.dag)), 'it', builtIns);
    expect(spec).toEqual(asJson(describeDag(expected.dag, builtIns)));
  });
  fc.assert(property, { seed: 8, numRuns: 30 });
});

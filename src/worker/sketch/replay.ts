import { DateTime } from 'luxon';
import { Dag, type DagOptions, isDag } from '../../authoring/dag.ts';
import type { Registry } from '../../authoring/define.ts';
import { describeAsStored } from '../../authoring/describe.ts';
import { chain, type Linkable } from '../../authoring/edges.ts';
import { TaskGroup, type TaskGroupOptions } from '../../authoring/task-group.ts';
import { Task, type TaskPlacement } from '../../authoring/task.ts';
import type { DagSpec } from '../../core/spec.ts';
import type { Noted, Sketch } from './sketch.ts';

/** A value that gives the same `DagSpec` as the noted one. Throws when there is none. */
function revive(noted: Noted, made: readonly unknown[]): unknown {
  switch (noted[0]) {
    case 'plain':
      return noted[1];
    case 'made':
      return made[noted[1]];
    case 'list':
      return noted[1].map((item) => revive(item, made));
    case 'object':
      return Object.fromEntries(noted[1].map(([key, item]) => [key, revive(item, made)]));
    case 'date':
      return new Date(noted[1]);
    case 'luxon':
      return DateTime.fromISO(noted[1], { setZone: true });
    case 'function':
      return () => undefined;
    case 'other':
      throw new TypeError('A sketch cannot show this value.');
  }
}

function make(callee: string, args: unknown[], builtIns: Registry): unknown {
  const [first, ...rest] = args;
  if (callee === 'Dag') return new Dag(first as DagOptions);
  if (callee === 'TaskGroup') return new TaskGroup(first as TaskGroupOptions);
  if (callee === 'chain') return chain(...(args as Linkable[]));
  if (callee === 'setDownstream' || callee === 'setUpstream') {
    return (first as Linkable)[callee](...(rest as Linkable[]));
  }
  const definition = builtIns.get(callee);
  if (!definition) throw new Error(`There is no ${callee}.`);
  return new Task(definition, first as TaskPlacement);
}

/** The DAG of that id, as the real classes would have made it. None of the user's code runs. */
export function replay({ calls, exported }: Sketch, dagId: string, builtIns: Registry): DagSpec {
  const made: unknown[] = [];
  for (const { callee, args } of calls) {
    const values = args.map((arg) => revive(arg, made));
    made.push(make(callee, values, builtIns));
  }
  const dag = [revive(exported, made)].flat().find((it) => isDag(it) && it.dagId === dagId);
  if (!isDag(dag)) throw new Error(`The file does not export "${dagId}".`);
  return describeAsStored(dag, builtIns);
}

import type { TaskFunction } from '../../authoring/function-options.ts';
import { daysAgo } from '../../authoring/days-ago.ts';
import { NoRetryError, SkipError } from '../../core/errors.ts';
import { type Call, note, type Sketch } from './sketch.ts';

// Each has what a DAG file can read of the real thing, and checks nothing.

const calls: Call[] = [];
const made = new Map<unknown, number>();
const functions: { task: Task; run: TaskFunction<unknown> }[] = [];

function record(callee: string, args: unknown[], product?: object): void {
  if (product) made.set(product, calls.length);
  calls.push({ callee, args: args.map((arg) => note(arg, made)) });
}

class Dag {
  readonly dagId: string;

  constructor(options: { dagId: string }) {
    record('Dag', [options], this);
    this.dagId = options.dagId;
  }
}

abstract class Linkable {
  setDownstream(...targets: unknown[]): void {
    record('setDownstream', [this, ...targets]);
  }

  setUpstream(...targets: unknown[]): void {
    record('setUpstream', [this, ...targets]);
  }
}

interface GroupOptions {
  dag?: Dag;
  parentGroup?: TaskGroup;
  groupId: string;
  prefixGroupId?: boolean;
}

class TaskGroup extends Linkable {
  readonly dag: Dag | undefined;
  readonly groupId: string;
  readonly #prefix: string;

  constructor(options: GroupOptions) {
    super();
    record('TaskGroup', [options], this);
    this.dag = options.dag ?? options.parentGroup?.dag;
    this.groupId = TaskGroup.idWithin(options.parentGroup, options.groupId);
    this.#prefix = options.prefixGroupId === false ? '' : `${this.groupId}.`;
  }

  static idWithin(group: TaskGroup | undefined, id: string): string {
    return group ? group.#prefix + id : id;
  }

  override toString(): string {
    return `group "${this.groupId}"`;
  }
}

interface TaskOptions {
  dag?: Dag;
  taskGroup?: TaskGroup;
  taskId: string;
  run?: TaskFunction<unknown>;
}

class Task extends Linkable {
  readonly dag: Dag | undefined;
  readonly taskId: string;

  constructor(type: string, options: TaskOptions) {
    super();
    record(type, [options], this);
    this.dag = options.dag ?? options.taskGroup?.dag;
    this.taskId = TaskGroup.idWithin(options.taskGroup, options.taskId);
    if (options.run) functions.push({ task: this, run: options.run });
    else if (type === 'FunctionOperator') throw new Error('Its function is in defaultArgs.');
  }

  override toString(): string {
    return `task "${this.taskId}"`;
  }
}

const chain = (...steps: unknown[]): void => record('chain', steps);
export const BUILDING_BLOCKS = { Dag, TaskGroup, chain, daysAgo };
/** A package would throw the real ones, which are not instances of these. */
export const ERRORS = { NoRetryError, SkipError };
const byName: Record<string, unknown> = { ...BUILDING_BLOCKS, ...ERRORS };

/** What stands in for an export of Howdah. Any but those above is an operator or a sensor. */
export function standIn(name: string): unknown {
  const Operator = class extends Task {
    constructor(options: TaskOptions) {
      super(name, options);
    }
  };
  return (byName[name] ??= Object.defineProperty(Operator, 'name', { value: name }));
}

export const sketchOf = (exported: unknown): Sketch => ({ calls, exported: note(exported, made) });

export function functionOf(
  exported: unknown,
  { dagId, taskId }: { dagId: string; taskId: string },
): TaskFunction<unknown> | undefined {
  const dag = ([exported].flat() as Dag[]).find((each) => each.dagId === dagId);
  return functions.find(({ task }) => task.dag === dag && task.taskId === taskId)?.run;
}

import { z } from 'zod';
import { isTemplate } from '../core/file-references.ts';
import { isPlainObject, type Json, textsIn } from '../core/json.ts';
import { checkOptions, DagError, refuseIssues, refuseUnknown, valueAt } from './check-options.ts';
import { type Dag, PARTS } from './dag.ts';
import type { Definition } from './definition.ts';
import { Linkable } from './edges.ts';
import { identifier } from './option-types.ts';
import { dagOf, refuseTakenId, type TaskGroup } from './task-group.ts';
import { jobOptions, sensorOptions, taskOptions } from './task-options.ts';

export interface TaskPlacement {
  /** May be left out when there is a `taskGroup`. */
  dag?: Dag;
  taskGroup?: TaskGroup;
  taskId: string;
}

export interface TaskParts {
  definition: Definition;
  /** The operator's own options, as written: templates are not rendered yet. */
  options: Record<string, unknown>;
  common: z.output<typeof taskOptions>;
  sensor: z.output<typeof sensorOptions> | null;
  job: z.output<typeof jobOptions> | null;
  groups: string[];
  defaultArgs: Record<string, unknown>;
}

const idOption = z.object({ taskId: identifier });

/** The schemas of the options that the engine, rather than the operator, acts on. */
export function engineSchemas(definition: Definition): z.ZodObject[] {
  if ('check' in definition) return [taskOptions, sensorOptions];
  return definition.poll ? [taskOptions, jobOptions] : [taskOptions];
}

const namesByDefinition = new WeakMap<Definition, string[]>();

export function optionNames(definition: Definition): string[] {
  const names =
    namesByDefinition.get(definition) ??
    [definition.options, ...engineSchemas(definition)].flatMap(({ shape }) => Object.keys(shape));
  namesByDefinition.set(definition, names);
  return names;
}

function pick(schema: z.ZodObject, ...layers: Record<string, unknown>[]): Record<string, unknown> {
  const picked: Record<string, unknown> = {};
  for (const layer of layers) {
    for (const [name, value] of Object.entries(layer)) {
      if (value !== undefined && Object.hasOwn(schema.shape, name)) picked[name] = value;
    }
  }
  return picked;
}

/** A schema fills in its defaults after rendering, which is too late for a template or a file. */
function earlyDefaults({
  options,
  templated,
  scripts = {},
  files,
}: Definition): Record<string, unknown> {
  const defaults = Object.entries(options.shape).flatMap(([name, schema]) => {
    if (!(schema instanceof z.ZodDefault)) return [];
    const value = schema.def.defaultValue as Json;
    const isEarly =
      name in scripts || files?.includes(name)
        ? textsIn(value).length > 0
        : templated?.includes(name) && textsIn(value).some(isTemplate);
    return isEarly ? [[name, value] as const] : [];
  });
  return Object.fromEntries(defaults);
}

/** A template may stand where its output must have some form; that is checked after rendering. */
function checkOwnOptions(definition: Definition, options: object, subject: string): void {
  const faults = definition.options.safeParse(options).error?.issues.filter(({ path }) => {
    const value = valueAt(options, path);
    const isTemplated = definition.templated?.includes(path[0] as string);
    return !(isTemplated && typeof value === 'string' && isTemplate(value));
  });
  refuseIssues(faults ?? [], options, subject);
}

/** One step of a DAG, as made by an operator or a sensor. */
export class Task extends Linkable {
  readonly dag: Dag;
  /** With the prefixes of the groups around it. */
  readonly taskId: string;
  /** @internal */
  readonly [PARTS]: TaskParts;

  /** @internal */
  constructor(definition: Definition, written: TaskPlacement) {
    super();
    if (!isPlainObject(written)) {
      throw new DagError(`Write new ${definition.type}({ dag, taskId: 'name', … }).`);
    }
    const { dag, taskGroup, taskId, ...given } = written;
    const group = taskGroup?.[PARTS];
    this.taskId = (group?.prefix ?? '') + taskId;
    const subject = taskId === undefined ? definition.type : this.toString();
    refuseUnknown(given, ['dag', 'taskGroup', 'taskId', ...optionNames(definition)], subject);
    checkOptions(idOption, { taskId }, subject);
    this.dag = dagOf(dag, taskGroup, subject);
    refuseTakenId(this.dag, this.taskId, subject);

    const defaultArgs = { ...this.dag[PARTS].options.defaultArgs, ...group?.defaultArgs };
    const read = <Schema extends z.ZodObject>(schema: Schema): z.output<Schema> =>
      checkOptions(schema, pick(schema, defaultArgs, given), subject);
    const schemas = engineSchemas(definition);
    const options = pick(definition.options, earlyDefaults(definition), defaultArgs, given);
    checkOwnOptions(definition, options, subject);
    const common = read(taskOptions);
    this[PARTS] = {
      definition,
      options,
      common: { ...common, params: { ...defaultArgs.params, ...common.params } },
      sensor: schemas.includes(sensorOptions) ? read(sensorOptions) : null,
      job: schemas.includes(jobOptions) ? read(jobOptions) : null,
      groups: group?.groups ?? [],
      defaultArgs,
    };
    this.dag[PARTS].tasks.set(this.taskId, this);
  }

  toString(): string {
    return `task "${this.taskId}"`;
  }
}

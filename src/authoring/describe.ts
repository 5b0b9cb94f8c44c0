import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import type { Culprit } from '../core/culprit.ts';
import { parseDate } from '../core/dates.ts';
import { messageOf } from '../core/errors.ts';
import { isPlainObject, type Json, type JsonObject, MAX_OPTION_DEPTH } from '../core/json.ts';
import type { AlertSpec, CallbackEvent, DagSpec, StartDate, TaskSpec } from '../core/spec.ts';
import { parseSchedule } from '../core/timetable/index.ts';
import { checkOptions, DagError, refuseUnknown } from './check-options.ts';
import { type Dag, PARTS } from './dag.ts';
import type { Registry } from './define.ts';
import type { date, startDate } from './option-types.ts';
import { orderTasks } from './order-tasks.ts';
import { priorities } from './priorities.ts';
import { type Callback, taskOptions } from './task-options.ts';
import { optionNames, type Task, type TaskParts } from './task.ts';

const MAX_TASKS = 10_000;

export const CALLBACK_OPTIONS = {
  success: 'onSuccessCallback',
  failure: 'onFailureCallback',
  retry: 'onRetryCallback',
} as const;

export type Callbacks = Partial<Record<(typeof CALLBACK_OPTIONS)[CallbackEvent], Callback>>;

function callbackEvents(options: Callbacks): CallbackEvent[] {
  const events = Object.keys(CALLBACK_OPTIONS) as CallbackEvent[];
  return events.filter((event) => options[CALLBACK_OPTIONS[event]]);
}

function isData(value: unknown, depth = 0): value is Json {
  if (depth > MAX_OPTION_DEPTH) return false;
  if (Array.isArray(value)) return value.every((item) => isData(item, depth + 1));
  if (isPlainObject(value)) {
    return Object.values(value).every((item) => item === undefined || isData(item, depth + 1));
  }
  return value === null || Number.isFinite(value) || ['string', 'boolean'].includes(typeof value);
}

function naming<T>(
  subject: string,
  culprit: Required<Pick<Culprit, 'option'>> & Culprit,
  read: () => T,
): T {
  try {
    return read();
  } catch (error) {
    throw new DagError(`${subject}: option "${culprit.option[0]}": ${messageOf(error)}`, culprit);
  }
}

function readDates(
  given: { startDate?: z.output<typeof startDate>; endDate?: z.output<typeof date> },
  zone: string,
  subject: string,
  id?: string,
): { startDate: StartDate | null; endDate: number | null } {
  const read = (name: string, value: z.output<typeof date> | undefined): number | null =>
    value === undefined
      ? null
      : naming(subject, { id, option: [name] }, () => parseDate(value, zone));
  const start =
    typeof given.startDate === 'object' && 'daysAgo' in given.startDate
      ? given.startDate
      : read('startDate', given.startDate);
  const endDate = read('endDate', given.endDate);
  if (typeof start === 'number' && endDate !== null && endDate < start) {
    throw new DagError(`${subject}: "endDate" comes before "startDate".`, {
      id,
      option: ['endDate'],
    });
  }
  return { startDate: start, endDate };
}

function emailAlerts({ email, emailOnFailure, emailOnRetry }: TaskParts['common']): AlertSpec[] {
  const on: AlertSpec['on'] = [];
  if (emailOnFailure) on.push('failure');
  if (emailOnRetry) on.push('retry');
  return email.length > 0 ? [{ connId: 'smtp_default', to: email, on }] : [];
}

function describeTask(
  task: Task,
  { upstream, priority }: { upstream: Task[]; priority: number },
  zone: string,
  builtIns: Registry,
): TaskSpec {
  const { definition, options, common, sensor, job, groups } = task[PARTS];
  const scripts = (definition.scripts ?? {}) as TaskSpec['fields']['scripts'];
  const templated = [...new Set([...(definition.templated ?? []), ...Object.keys(scripts)])];
  const notData = Object.keys(options).filter((name) => !isData(options[name]));
  const unrenderable = notData.find((name) => templated.includes(name));
  if (unrenderable) {
    throw new DagError(`${String(task)}: option "${unrenderable}" must be plain JSON data.`);
  }
  const data = Object.entries(options).filter(([name]) => !notData.includes(name));
  return {
    taskId: task.taskId,
    type: definition.type,
    userCode: builtIns.get(definition.type) !== definition || notData.length > 0,
    options: Object.fromEntries(data) as JsonObject,
    fields: { templated, scripts, files: [...(definition.files ?? [])] },
    upstream: upstream.map(({ taskId }) => taskId),
    groups,
    owner: common.owner,
    params: common.params,
    triggerRule: common.triggerRule,
    dependsOnPast: common.dependsOnPast,
    ...readDates(common, zone, String(task), task.taskId),
    retries: common.retries,
    retryDelay: common.retryDelay,
    retryExponentialBackoff: common.retryExponentialBackoff,
    maxRetryDelay: common.maxRetryDelay,
    executionTimeout: common.executionTimeout ?? null,
    pool: common.pool ?? null,
    queue: common.queue,
    priority,
    sensor: sensor && {
      pokeInterval: sensor.pokeInterval,
      timeout: sensor.timeout,
      softFail: sensor.softFail,
    },
    pollInterval: job?.pollInterval ?? null,
    callbacks: callbackEvents(common),
    alerts: emailAlerts(common),
  };
}

/** A default may be meant for an operator that this DAG lacks, but some operator must take it. */
function checkDefaultArgs(dag: Dag, builtIns: Registry): void {
  const { options, tasks } = dag[PARTS];
  const parts = [...tasks.values()].map((task) => task[PARTS]);
  const layers = [options, ...parts].filter((it) => Object.keys(it.defaultArgs).length > 0);
  if (layers.length === 0) return;
  const definitions = new Set([...builtIns.values(), ...parts.map((part) => part.definition)]);
  const known = [...new Set([...definitions].flatMap(optionNames))];
  for (const { defaultArgs } of layers) {
    refuseUnknown(defaultArgs, known, `DAG "${dag.dagId}": defaultArgs`);
  }
}

const dateDefaults = taskOptions.pick({ startDate: true, endDate: true });

export function describeDag(dag: Dag, builtIns: Registry): DagSpec {
  const { options, tasks } = dag[PARTS];
  const subject = `DAG "${dag.dagId}"`;
  if (tasks.size > MAX_TASKS) {
    throw new DagError(`${subject} has ${tasks.size} tasks; the limit is ${MAX_TASKS}.`);
  }
  if (options.schedule !== undefined && options.scheduleInterval !== undefined) {
    throw new DagError(`${subject}: give "schedule" or "scheduleInterval", not both.`, {
      option: ['scheduleInterval'],
    });
  }
  checkDefaultArgs(dag, builtIns);
  const timezone = options.timezone ?? 'UTC';
  const schedule = naming(subject, { option: ['schedule'] }, () =>
    parseSchedule(options.schedule ?? options.scheduleInterval ?? null),
  );
  const given = {
    startDate: options.startDate ?? options.defaultArgs.startDate,
    endDate: options.endDate ?? options.defaultArgs.endDate,
  };
  const dates = readDates(checkOptions(dateDefaults, given, subject), timezone, subject);
  const ordered = orderTasks(dag);
  const priorityOf = priorities(ordered);
  const taskSpecs = [...ordered].map(([task, upstream]) =>
    describeTask(task, { upstream, priority: priorityOf(task) }, timezone, builtIns),
  );
  for (const task of taskSpecs) {
    // A date that merely repeats the DAG's, through defaultArgs, must not skip a manual run's tasks.
    if (isDeepStrictEqual(task.startDate, dates.startDate)) task.startDate = null;
    if (task.endDate === dates.endDate) task.endDate = null;
  }
  const startDate = dates.startDate ?? earliestStart(taskSpecs);
  if (schedule.kind !== 'none' && startDate === null) {
    throw new DagError(`${subject} has a schedule, so it needs a "startDate".`, {
      option: ['startDate'],
    });
  }
  return {
    dagId: dag.dagId,
    description: options.description,
    tags: options.tags,
    schedule,
    timezone,
    startDate,
    endDate: dates.endDate,
    catchup: options.catchup,
    latestOnly: options.latestOnly,
    skipIfRunning: options.skipIfRunning,
    maxActiveRuns: options.maxActiveRuns,
    maxActiveTasks: options.maxActiveTasks,
    dagrunTimeout: options.dagrunTimeout ?? null,
    deadline: options.deadline ?? null,
    params: options.params,
    callbacks: callbackEvents(options),
    alerts: options.alerts,
    tasks: taskSpecs,
  };
}

/** As in Airflow, a DAG without a start date of its own starts with its earliest task. */
function earliestStart(tasks: TaskSpec[]): StartDate | null {
  const starts = tasks.flatMap(({ startDate }) => startDate ?? []);
  const fixed = starts.filter((start) => typeof start === 'number');
  return fixed.length > 0 ? Math.min(...fixed) : (starts[0] ?? null);
}

/** The spec as it reads after being stored as JSON, which is how two are compared. */
export function describeAsStored(dag: Dag, builtIns: Registry): DagSpec {
  return JSON.parse(JSON.stringify(describeDag(dag, builtIns))) as DagSpec;
}

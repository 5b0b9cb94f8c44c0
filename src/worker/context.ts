import { format, inspect } from 'node:util';
import type { DateTime } from 'luxon';
import type { Flow, TaskContext, TaskLog } from '../authoring/context.ts';
import { type Connection, MissingConnectionError } from '../core/connections/connection.ts';
import type { JobDetails } from '../core/job-details.ts';
import { isPlainObject, type Json, type JsonObject } from '../core/json.ts';
import { SecretMask } from '../core/secret-mask.ts';
import type { RunType } from '../core/states.ts';
import { toStoredJson } from './stored-json.ts';
import type { Supervision } from './processes/run-program.ts';

/** The part of a context that is data, and so can be sent to a runner. */
export interface Facts {
  dagId: string;
  taskId: string;
  runId: string;
  runType: RunType;
  tryNumber: number;
  logicalDate: number;
  intervalStart: number;
  intervalEnd: number;
  timezone: string;
  params: JsonObject;
  conf: JsonObject;
  dagDir: string;
  /** The secrets that templates have put into the options. */
  renderedSecrets: string[];
}

export interface JobServices {
  saveJob(handle: string): Promise<void>;
  describeJob(details: JobDetails): Promise<void>;
  mayHaveOrphans(): Promise<boolean>;
}

/** The part that needs the database, which only the worker's own process opens. */
export interface Services extends Flow, JobServices {
  connection(connId: string): Promise<Connection | undefined>;
  variable(key: string): Promise<string | undefined>;
  resultOf(taskId: string): Promise<Json>;
  readCheckpoint(key: string): Promise<Json | undefined>;
  writeCheckpoint(key: string, json: string): Promise<void>;
}

function printed(part: unknown): string {
  const isData = isPlainObject(part) || Array.isArray(part);
  return isData ? inspect(part, { depth: 8, breakLength: Infinity }) : format('%s', part);
}

function taskLog(line: (message: string) => void): TaskLog {
  const level =
    (prefix: string) =>
    (...parts: unknown[]) =>
      line(prefix + parts.map(printed).join(' '));
  return Object.assign(level(''), {
    info: level(''),
    warn: level('WARNING: '),
    error: level('ERROR: '),
  });
}

export interface Surroundings extends Supervision {
  line: (message: string) => void;
  /** Called when a date is first read, so that a light runner may never have to load Luxon. */
  luxon: () => { DateTime: typeof DateTime };
}

type Dates = Pick<Facts, 'logicalDate' | 'intervalStart' | 'intervalEnd'>;

function withDates(context: object, dates: Dates, luxon: Surroundings['luxon']): TaskContext {
  for (const [name, millis] of Object.entries(dates)) {
    let date: DateTime | undefined;
    Object.defineProperty(context, name, {
      get: () => (date ??= luxon().DateTime.fromMillis(millis, { zone: 'utc', locale: 'en-US' })),
      set: (value: DateTime) => (date = value),
      enumerable: true,
      configurable: true,
    });
  }
  return context as TaskContext;
}

export function createContext(
  { renderedSecrets, logicalDate, intervalStart, intervalEnd, ...facts }: Facts,
  services: Services,
  { line, luxon, ...supervision }: Surroundings,
): TaskContext {
  let secrets: SecretMask | undefined;
  const context: Omit<TaskContext, keyof Dates> = {
    ...facts,
    ds: new Date(logicalDate).toISOString().slice(0, 10),
    env: supervision.env,
    signal: supervision.signal,
    log: taskLog(line),
    async connection(connId) {
      const connection = await services.connection(connId);
      if (!connection) throw new MissingConnectionError(connId);
      return connection;
    },
    async variable(key) {
      const value = await services.variable(key);
      if (value !== undefined) return value;
      throw new Error(
        `There is no variable "${key}". Set it with: howdah variables set ${key} VALUE`,
      );
    },
    resultOf: (taskId) => services.resultOf(taskId),
    checkpoint: {
      get: (key) => services.readCheckpoint(key),
      set: async (key, value) => services.writeCheckpoint(key, toStoredJson(value, 'checkpoint')),
    },
    async exec(program, args, options = {}) {
      const { runProgram } = await import('./processes/run-program.ts');
      return runProgram(program, args, options, supervision);
    },
    holdsSecret: (text) => (secrets ??= new SecretMask(renderedSecrets)).holds(text),
    job: {
      save: async (handle) => services.saveJob(toStoredJson(handle, 'handle')),
      describe: (details) => services.describeJob(details),
      mayHaveOrphans: () => services.mayHaveOrphans(),
    },
    flow: {
      skip: (taskIds) => services.skip(taskIds),
      follow: (ids) => services.follow(ids),
      downstream: (depth) => services.downstream(depth),
      isLatest: () => services.isLatest(),
      trigger: (request) => services.trigger(request),
      tasksOf: (dagId) => services.tasksOf(dagId),
      findRun: (dagId, key) => services.findRun(dagId, key),
    },
  };
  return withDates(context, { logicalDate, intervalStart, intervalEnd }, luxon);
}

export { z } from 'zod';
export type { TaskContext } from './authoring/context.ts';
export { Dag, type DagOptions } from './authoring/dag.ts';
export { daysAgo } from './authoring/days-ago.ts';
export {
  defineOperator,
  defineSensor,
  type JobOptions,
  type SensorOptions,
  type TaskClass,
  type TaskOptions,
} from './authoring/define.ts';
export type { CheckReply, PollReply } from './authoring/definition.ts';
export { chain } from './authoring/edges.ts';
export type { FunctionContext } from './authoring/function-options.ts';
export { TaskGroup, type TaskGroupOptions } from './authoring/task-group.ts';
export type { Callback, DefaultArgs } from './authoring/task-options.ts';
export type { Task } from './authoring/task.ts';
export type { Connection } from './core/connections/connection.ts';
export { NoRetryError, SkipError } from './core/errors.ts';
export type { Json, JsonObject } from './core/json.ts';

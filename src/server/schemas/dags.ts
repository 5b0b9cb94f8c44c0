import { z } from 'zod';
import {
  AnyObject,
  DateText,
  DryRun,
  Instant,
  Name,
  pageOf,
  Paging,
  Role,
  SearchText,
  TaskState,
} from './basics.ts';
import { PlannedRun, RunBrief } from './runs.ts';

const Seconds = z.number().describe('In seconds.');

export const Dag = z
  .object({
    dagId: z.string(),
    file: z
      .string()
      .describe('Its path in the DAG folder, its absolute path if outside it, or "(editor)".'),
    description: z.string(),
    tags: z.array(z.string()),
    owners: z.array(z.string()),
    schedule: z.string().nullable().describe('A cron expression, "every 3d" or "@once".'),
    timezone: z.string(),
    paused: z.boolean(),
    present: z.boolean().describe('False once its file is gone, or the editor has retired it.'),
    version: z.string(),
    error: z.string().nullable().describe('Why its file does not load now.'),
    nextRun: PlannedRun.nullable(),
    recentRuns: z.array(RunBrief).describe('Up to 10, the latest logical date first.'),
    taskStates: z.partialRecord(TaskState, z.number()).describe('Counts, in the latest run.'),
    failure: z
      .object({ runId: z.string(), taskId: z.string(), note: z.string().nullable() })
      .nullable()
      .describe('The first task to fail, in the latest failed or running of recentRuns.'),
    actsAs: z.array(Role).describe("The caller's role on this DAG, and every lesser one."),
  })
  .meta({ id: 'Dag' });
export type Dag = z.infer<typeof Dag>;

export const DagDetails = z.object({
  ...Dag.shape,
  catchup: z.boolean(),
  maxActiveRuns: z.number(),
  maxActiveTasks: z.number(),
  params: AnyObject,
});
export type DagDetails = z.infer<typeof DagDetails>;

export const DagStatus = z
  .enum(['active', 'paused', 'running', 'failed', 'broken'])
  .describe('running: it has a running run. failed: its latest ended run failed.');
export type DagStatus = z.infer<typeof DagStatus>;

export const DagQuery = Paging.extend({
  q: SearchText.optional().describe('Words in the id, description, tags, owners or file.'),
  status: DagStatus.optional(),
  tag: Name.optional(),
  owner: Name.optional(),
});
export type DagQuery = z.input<typeof DagQuery>;

export const DagPage = pageOf(Dag).extend({
  counts: z
    .record(z.enum(['all', ...DagStatus.options]), z.number())
    .describe('How many match q, tag and owner, by status.'),
  tags: z.array(z.string()).describe('Of every DAG that the caller may see.'),
  owners: z.array(z.string()),
});
export type DagPage = z.infer<typeof DagPage>;

export const LoadError = z.object({
  file: z.string(),
  line: z.number().nullable(),
  message: z.string(),
});
export type LoadError = z.infer<typeof LoadError>;

export const Reloaded = z.object({ errors: z.array(LoadError) });
export type Reloaded = z.infer<typeof Reloaded>;

export const NextRunsQuery = z.strictObject({
  limit: z.coerce.number<number>().int().min(1).max(1000).default(5),
});

export const NextRuns = z.object({ runs: z.array(PlannedRun) });
export type NextRuns = z.infer<typeof NextRuns>;

export const WhyQuery = z.strictObject({ date: DateText.optional() });

export const Why = z.object({ reasons: z.array(z.string()) });
export type Why = z.infer<typeof Why>;

export const Paused = z.object({ dagId: z.string(), paused: z.boolean() });
export type Paused = z.infer<typeof Paused>;

export const Unpause = z.strictObject({
  skipMissed: z.boolean().default(false).describe('Give no run to intervals that have ended.'),
  dryRun: DryRun,
});
export type Unpause = z.input<typeof Unpause>;

export const Unpaused = Paused.extend({
  missed: z.array(PlannedRun).describe('The intervals that run at once, unless skipped.'),
  hasMoreMissed: z.boolean(),
  skipMissed: z.boolean(),
  waitingRunIds: z.array(z.string()).describe('The unfinished runs, which go on.'),
});
export type Unpaused = z.infer<typeof Unpaused>;

export const TaskDefinition = z.object({
  taskId: z.string(),
  type: z.string(),
  upstream: z.array(z.string()),
  groups: z.array(z.string()).describe('The ids of the groups around it, outermost first.'),
  owner: z.string(),
  triggerRule: z.string(),
  dependsOnPast: z.boolean(),
  retries: z.number(),
  retryDelay: Seconds,
  executionTimeout: Seconds.nullable(),
  pool: z.string().nullable(),
  queue: z.string(),
  sensor: z.object({ pokeInterval: Seconds, timeout: Seconds, softFail: z.boolean() }).nullable(),
});
export type TaskDefinition = z.infer<typeof TaskDefinition>;

export const DagVersion = z.object({
  version: z.string(),
  createdAt: Instant,
  tasks: z.array(TaskDefinition).describe('Each comes after its upstream tasks.'),
  files: z
    .array(z.object({ path: z.string(), size: z.number() }))
    .describe("The DAG's own file first. Paths are relative to its folder."),
});
export type DagVersion = z.infer<typeof DagVersion>;

export const SourceQuery = z.strictObject({
  path: z.string().max(4096).optional().describe("Default: the DAG's own file."),
});

export const Source = z.object({
  path: z.string(),
  size: z.number(),
  text: z.string().nullable().describe('Null for a binary file, or one over 2 MB.'),
});
export type Source = z.infer<typeof Source>;

import { z } from 'zod';
import { AnyJson, AnyObject, DryRun, Instant, SearchText, TaskState } from './basics.ts';

export const Job = z
  .object({
    id: z.string().describe('Such as a YARN application id.'),
    state: z.string().optional(),
    url: z.string().optional(),
    queue: z.string().optional(),
    progress: z.number().optional().describe('In percent.'),
    diagnostics: z.string().optional(),
  })
  .meta({ id: 'Job' });
export type Job = z.infer<typeof Job>;

export const Task = z.object({
  taskId: z.string(),
  state: TaskState,
  tries: z.number(),
  result: AnyJson,
  note: z.string().nullable().describe('The cause of a failure or a skip, or what it last saw.'),
  stopping: z.literal(true).optional(),
  job: Job.optional(),
  startedAt: Instant.nullable(),
  endedAt: Instant.nullable(),
});
export type Task = z.infer<typeof Task>;

export const Attempt = z.object({
  tryNumber: z.number(),
  state: z.enum(['running', 'success', 'failed', 'skipped', 'stopped', 'unstoppable', 'lost']),
  host: z.string(),
  startedAt: Instant,
  endedAt: Instant.nullable(),
  error: z.string().nullable(),
  job: Job.nullable(),
  logLength: z.number(),
});
export type Attempt = z.infer<typeof Attempt>;

export const TaskDetails = Task.extend({
  reasons: z.array(z.string()).describe('Why it is where it is, in plain words.'),
  dueAt: Instant.nullable().describe('Its next retry, check or poll.'),
  attempts: z.array(Attempt).describe('The first try first.'),
});
export type TaskDetails = z.infer<typeof TaskDetails>;

export const Rendered = z.object({
  options: AnyObject.describe("The task's options, as they render now."),
  scripts: z.record(z.string(), z.enum(['sql', 'shell'])),
});
export type Rendered = z.infer<typeof Rendered>;

export const RenderWith = z.strictObject({
  conf: AnyObject.describe("In place of the run's own, which stays as it is."),
});
export type RenderWith = z.input<typeof RenderWith>;

const Position = z.coerce.number<number>().int().min(0);

export const TryQuery = z.strictObject({
  try: z.coerce.number<number>().int().min(1).max(1e9).optional().describe('Default: the latest.'),
});

export const LogQuery = TryQuery.extend({
  from: Position.optional().describe('Read on from this position.'),
  before: Position.optional().describe('Without from, read up to here. Default: the end.'),
  limit: z.coerce.number<number>().int().min(2).max(1_000_000).default(100_000),
});

export const LogRange = z.object({
  tryNumber: z.number(),
  text: z.string().describe('Exactly the UTF-16 code units from start to end.'),
  start: z.number().describe('Past from, when the middle of a long log was cut there.'),
  end: z.number().describe('Short of before, when the middle of a long log was cut there.'),
  length: z.number().describe('Where the log ends now.'),
  done: z.boolean().describe('Whether the try has ended.'),
});
export type LogRange = z.infer<typeof LogRange>;

export const LogSearch = TryQuery.extend({
  q: SearchText.min(1).describe('Plain text, in any letter case.'),
  from: Position.default(0),
  limit: z.coerce.number<number>().int().min(1).max(1000).default(1000),
});

export const LogMatches = z.object({
  matches: z.array(
    z.object({ at: z.number(), excerpt: z.string().describe('The line around it, shortened.') }),
  ),
  hasMore: z.boolean(),
});
export type LogMatches = z.infer<typeof LogMatches>;

const flag = (meaning: string): z.ZodOptional<z.ZodBoolean> =>
  z.boolean().optional().describe(meaning);

const reach = {
  upstream: flag('And the tasks before it.'),
  downstream: flag('And the tasks after it.'),
  past: flag('In earlier runs too.'),
  future: flag('In later runs too.'),
  dryRun: DryRun,
};

export const ClearRun = z.strictObject({
  recursive: flag('And the runs that these tasks triggered.'),
  onlyFailed: flag('Only those that are failed or upstream_failed.'),
  latest: flag("Move the runs to the DAG's current version."),
  dryRun: DryRun,
});
export type ClearRun = z.input<typeof ClearRun>;

export const Clear = ClearRun.extend(reach);
export type Clear = z.input<typeof Clear>;

export const Mark = z.strictObject({ state: z.enum(['success', 'failed']), ...reach });
export type Mark = z.input<typeof Mark>;

export const RunTask = ClearRun.pick({ latest: true }).extend({
  conf: AnyObject.optional().describe("It replaces the run's own."),
});
export type RunTask = z.input<typeof RunTask>;

export const Mended = z
  .object({
    tasks: z.array(
      z.object({ dagId: z.string(), runId: z.string(), taskId: z.string(), was: TaskState }),
    ),
    total: z.number(),
    runCount: z.number().describe('How many runs those tasks are in.'),
  })
  .meta({ id: 'Mended' });
export type Mended = z.infer<typeof Mended>;

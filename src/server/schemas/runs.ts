import { z } from 'zod';
import {
  AnyJson,
  AnyObject,
  DateText,
  DryRun,
  Instant,
  Name,
  Paging,
  RunState,
  TaskState,
} from './basics.ts';
import { Attempt, Task } from './tasks.ts';

export const PlannedRun = z
  .object({ logicalDate: Instant, intervalStart: Instant, intervalEnd: Instant, runAfter: Instant })
  .meta({ id: 'PlannedRun' });
export type PlannedRun = z.infer<typeof PlannedRun>;

/** As much of a run as a list or a chart needs. */
export const RunBrief = z.object({
  runId: z.string(),
  runType: z.enum(['scheduled', 'manual', 'backfill']),
  logicalDate: Instant,
  state: RunState,
  version: z.string().describe('The hash of the bundle that it is pinned to.'),
  startedAt: Instant.nullable(),
  endedAt: Instant.nullable(),
});
export type RunBrief = z.infer<typeof RunBrief>;

export const RunSummary = z
  .object({
    dagId: z.string(),
    ...RunBrief.shape,
    intervalStart: Instant,
    intervalEnd: Instant,
    note: z.string().nullable(),
    conf: AnyObject,
  })
  .meta({ id: 'RunSummary' });
export type RunSummary = z.infer<typeof RunSummary>;

export const Run = z
  .object({ ...RunSummary.shape, tasks: z.array(Task.extend({ result: AnyJson.optional() })) })
  .meta({ id: 'Run' });
export type Run = z.infer<typeof Run>;

export const RunQuery = z.strictObject({
  results: z.stringbool().default(true).describe("With false, the tasks' results are left out."),
});

export const RunsQuery = Paging.extend({
  state: RunState.optional(),
  from: DateText.optional().describe('The earliest logical date.'),
  to: DateText.optional().describe('The latest logical date.'),
});

export const RunAttempt = z.object({ taskId: z.string(), ...Attempt.omit({ job: true }).shape });
export type RunAttempt = z.infer<typeof RunAttempt>;

export const RunAttemptsQuery = Paging.extend({
  limit: z.coerce.number<number>().int().min(1).max(20_000).default(5000),
});

export const Trigger = z.strictObject({
  date: DateText.optional().describe('A bare day means the interval that starts on it.'),
  conf: AnyObject.optional(),
  runId: Name.optional(),
});
export type Trigger = z.input<typeof Trigger>;

export const BackfillRange = z.strictObject({ from: DateText, to: DateText, dryRun: DryRun });
export type BackfillRange = z.input<typeof BackfillRange>;

export const Backfill = BackfillRange.extend({
  rerun: z.enum(['failed', 'all']).optional().describe('Which runs that have ended to repeat.'),
  concurrency: z.number().int().min(1).max(1e6).optional(),
  conf: AnyObject.optional(),
});
export type Backfill = z.input<typeof Backfill>;

export const BackfillPlan = z.object({
  steps: z.array(
    z.object({
      ...PlannedRun.shape,
      action: z.enum(['create', 'resume', 'repeat', 'keep', 'too_early']),
      existing: RunState.nullable().describe('The state of the run that the interval had.'),
    }),
  ),
});
export type BackfillPlan = z.infer<typeof BackfillPlan>;

export const CancelledRuns = z.object({ runs: z.array(RunBrief) });
export type CancelledRuns = z.infer<typeof CancelledRuns>;

export const HistoryQuery = z.strictObject({
  limit: z.coerce.number<number>().int().min(1).max(400).default(25),
  before: DateText.optional().describe('Only runs with an earlier logical date.'),
});

export const Grid = z.object({
  taskIds: z.array(z.string()).describe("The current version's, then those of older runs."),
  legend: z.array(TaskState),
  runs: z
    .array(
      RunBrief.extend({
        states: z
          .string()
          .describe(
            'A character for each of taskIds: a base-36 index into legend, or - for no task.',
          ),
      }),
    )
    .describe('The earliest first.'),
  hasEarlier: z.boolean(),
});
export type Grid = z.infer<typeof Grid>;

export const DurationsQuery = HistoryQuery.extend({
  taskId: Name.optional().describe("Left out, the durations are the runs' own."),
});

export const Durations = z.object({
  points: z
    .array(
      z.object({
        ...RunBrief.pick({ runId: true, logicalDate: true, startedAt: true, endedAt: true }).shape,
        state: z.union([RunState, TaskState]),
      }),
    )
    .describe('The earliest first.'),
});
export type Durations = z.infer<typeof Durations>;

import { z } from 'zod';
import type { Json } from '../../core/json.ts';
import { AnyObject, DateText, Name } from './basics.ts';
import { PlannedRun } from './runs.ts';

/** The JSON Schema of an option, or of a set of them, with hints for a form. */
export interface OptionSchema {
  type?: string | string[];
  description?: string;
  default?: Json;
  enum?: Json[];
  const?: Json;
  minimum?: number;
  maximum?: number;
  anyOf?: OptionSchema[];
  items?: OptionSchema;
  properties?: Record<string, OptionSchema>;
  required?: string[];
  additionalProperties?: OptionSchema | boolean;
  'x-kind'?: 'duration' | 'date' | 'timezone' | 'schedule' | 'pool' | 'queue' | 'text' | 'file';
  'x-language'?: 'sql' | 'shell';
  'x-templated'?: true;
  /** It names a connection of one of these types. */
  'x-connection'?: string[];
}

const OptionSchema = AnyObject.describe('A JSON Schema.') as z.ZodType<OptionSchema>;

export const Catalogue = z.object({
  operators: z.array(
    z.object({
      type: z.string(),
      kind: z.enum(['operator', 'sensor']),
      description: z.string(),
      options: OptionSchema,
      shared: z.array(z.enum(['task', 'sensor', 'job'])).describe('What else it takes.'),
    }),
  ),
  options: z.record(z.enum(['dag', 'group', 'task', 'sensor', 'job']), OptionSchema),
});
export type Catalogue = z.infer<typeof Catalogue>;

export const Choices = z.object({
  connections: z.array(z.object({ connId: z.string(), connType: z.string() })),
  pools: z.array(z.string()),
  queues: z.array(z.string()),
});
export type Choices = z.infer<typeof Choices>;

export const ReviewRules = z.strictObject({
  review: z.boolean().describe('Only an approval publishes.'),
  selfApproval: z.boolean().describe('An approver may approve a change that they had a hand in.'),
});
export type ReviewRules = z.infer<typeof ReviewRules>;

export const DagText = z.strictObject({ text: z.string().describe('The DAG, as YAML.') });
export type DagText = z.infer<typeof DagText>;

export const Problem = z
  .object({
    severity: z.enum(['error', 'warning']).describe('An error prevents publishing.'),
    message: z.string(),
    line: z.number().describe('From 1.'),
    column: z.number().describe('From 1.'),
    path: z.array(z.union([z.string(), z.number()])).describe('The keys that lead to it.'),
    taskId: z.string().nullable().describe('With the prefixes of its groups.'),
    option: z.string().nullable().describe("The task's option, or else the DAG's."),
    cycle: z.array(z.string()).optional().describe('Each task is upstream of the next.'),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof Problem>;

export const Checked = z.object({
  problems: z.array(Problem),
  schedule: z
    .object({
      timezone: z.string(),
      runs: z.array(PlannedRun).describe('The next five.'),
    })
    .nullable()
    .describe("Null while the DAG's own options are at fault."),
});
export type Checked = z.infer<typeof Checked>;

export const PreviewRequest = DagText.extend({
  date: DateText.optional().describe('As for a trigger. Default: now.'),
  conf: AnyObject.default({}),
  taskId: Name.optional().describe('Default: every task.'),
});
export type PreviewRequest = z.input<typeof PreviewRequest>;

export const Preview = z.object({
  problems: z.array(Problem),
  run: PlannedRun.omit({ runAfter: true })
    .extend({ ds: z.string() })
    .nullable()
    .describe("Null while the DAG's own options are at fault."),
  tasks: z
    .array(
      z.object({
        taskId: z.string(),
        type: z.string(),
        step: z.number().describe('From 1. Tasks of one step can run side by side.'),
        options: AnyObject.describe('With their templates rendered.'),
        scripts: z.record(z.string(), z.enum(['sql', 'shell'])),
        error: z.string().nullable().describe('Why it would fail before it starts.'),
        standIns: z.array(z.string()).describe('What it reads that was replaced by a stand-in.'),
      }),
    )
    .describe('Those without a problem in their options, each after its upstream tasks.'),
});
export type Preview = z.infer<typeof Preview>;

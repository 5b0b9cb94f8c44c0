import { issueError } from '../authoring/check-options.ts';
import type { Registry } from '../authoring/define.ts';
import type { Connection } from '../core/connections/connection.ts';
import { formatInstant } from '../core/dates.ts';
import { EDITOR_FILE } from '../core/editor-file.ts';
import { messageOf } from '../core/errors.ts';
import { Graph } from '../core/graph.ts';
import type { JsonObject } from '../core/json.ts';
import { SecretMask } from '../core/secret-mask.ts';
import type { DagSpec, TaskSpec } from '../core/spec.ts';
import { runDateOf } from '../scheduler/actions/run-date.ts';
import { runIdFor } from '../scheduler/create-run.ts';
import type { Preview } from '../server/schemas/index.ts';
import { factsOf, type RunFacts } from '../worker/facts.ts';
import { renderOptions } from '../worker/render.ts';
import { templateScope } from '../worker/template-scope.ts';
import type { Findings } from './examine.ts';

const MAX_SHOWN = 4_000_000;

/** What the author may see, with its secrets masked. Null when it is not theirs to see. */
export interface Visible {
  variable(key: string): Promise<string | undefined | null>;
  connection(connId: string): Promise<Connection | undefined | null>;
}

export interface Occasion {
  now: number;
  date?: string;
  conf: JsonObject;
  taskId?: string;
}

type Rendering = Pick<Preview['tasks'][number], 'options' | 'error' | 'standIns'>;

function imagineRun(spec: DagSpec, { now, date, conf }: Occasion): RunFacts {
  const version = { dagId: spec.dagId, graph: new Graph(spec), firstSeenAt: now };
  const { logicalDate, interval } = runDateOf(version, date, now);
  return {
    ...version,
    logicalDate,
    intervalStart: interval.start,
    intervalEnd: interval.end,
    runId: runIdFor('manual', logicalDate),
    type: 'manual',
    conf: JSON.stringify(conf),
    file: EDITOR_FILE,
  };
}

function sourcesFor(
  { graph }: RunFacts,
  visible: Visible,
  standIns: Set<string>,
): Parameters<typeof templateScope>[2] {
  const standIn = (what: string): string => (standIns.add(what), `<${what}>`);
  return {
    resultOf: (id) => Promise.resolve(standIn(`result of ${graph.task(id).taskId}`)),
    async variable(key) {
      const value = await visible.variable(key);
      return value === null ? standIn(`variable ${key}`) : value;
    },
    async connection(connId) {
      const connection = await visible.connection(connId);
      if (connection !== null) return connection;
      const text = standIn(`connection ${connId}`);
      const texts = { connType: text, host: text, schema: text, login: text, password: text };
      return { connId, ...texts, port: null, extra: null };
    },
  };
}

async function render(
  task: TaskSpec,
  { run, visible, builtIns }: { run: RunFacts; visible: Visible; builtIns: Registry },
): Promise<Rendering> {
  const standIns = new Set<string>();
  const facts = factsOf(run, { taskId: task.taskId, tryNumber: 1 }, '/');
  const sources = sourcesFor(run, visible, standIns);
  let options: JsonObject = {};
  try {
    // Paths stay as they are: to locate them would tell what lies on this machine.
    options = await renderOptions(
      { ...task, fields: { ...task.fields, files: [] } },
      {
        scope: () => templateScope(run, facts, sources, new SecretMask()),
        bundle: () => Promise.reject(new Error('A DAG in the editor has no files.')),
        dagDir: '/',
      },
    );
    const [issue] = builtIns.get(task.type)?.options.safeParse(options).error?.issues ?? [];
    if (issue) throw issueError(issue, options, 'After rendering templates');
    return { options, error: null, standIns: [...standIns] };
  } catch (error) {
    const doubt = standIns.size > 0 ? ' A stand-in may be the cause.' : '';
    return { options, error: messageOf(error) + doubt, standIns: [...standIns] };
  }
}

/** What a run would hand to each operator. No operator is called. */
export async function preview(
  { problems, spec, sound }: Findings,
  occasion: Occasion,
  parts: { visible: Visible; builtIns: Registry },
): Promise<Preview> {
  if (!spec) return { problems, run: null, tasks: [] };
  const run = imagineRun(spec, occasion);
  const steps = new Map<string, number>();
  const tasks: Preview['tasks'] = [];
  let room = MAX_SHOWN;
  for (const task of spec.tasks) {
    const { taskId, type, upstream, fields } = task;
    const step = upstream.reduce((last, id) => Math.max(last, steps.get(id) ?? 0), 0) + 1;
    steps.set(taskId, step);
    if (!sound.has(taskId) || (occasion.taskId ?? taskId) !== taskId) continue;
    let rendering = await render(task, { run, ...parts });
    const { length } = JSON.stringify(rendering);
    if (length <= room) room -= length;
    else rendering = { options: {}, error: 'A preview shows 4 MB at most.', standIns: [] };
    tasks.push({ taskId, type, step, scripts: fields.scripts, ...rendering });
  }
  const logicalDate = formatInstant(run.logicalDate);
  const intervalStart = formatInstant(run.intervalStart);
  const intervalEnd = formatInstant(run.intervalEnd);
  const ds = logicalDate.slice(0, 10);
  return { problems, run: { logicalDate, intervalStart, intervalEnd, ds }, tasks };
}

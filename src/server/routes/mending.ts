import { actsAs } from '../../core/access.ts';
import { UsageError } from '../../core/errors.ts';
import { forceTask } from '../../scheduler/actions/force-task.ts';
import {
  clearTasks,
  markTasks,
  mendingDetails,
  runIdsOf,
  type Selected,
  type Selection,
  selectTasks,
  viewMended,
} from '../../scheduler/actions/mend.ts';
import { reconfigureIdleRun } from '../../scheduler/actions/reopen.ts';
import type { Version } from '../../store/dags.ts';
import type { Db } from '../../store/tables.ts';
import { ApiError } from '../errors.ts';
import { dagAt, runAt } from '../lookup.ts';
import { type Call, route } from '../route.ts';
import { Clear, ClearRun, Mark, Mended, RunTask } from '../schemas/index.ts';

/** The change is one transaction, during which the scheduler waits. */
const MOST_CHANGED = 10_000;

type Path = { dagId: string; runId: string; taskId?: string };

interface Mending {
  selection: Selection;
  version?: Version;
  details: object;
  apply: (tx: Db, now: number) => Promise<Selected[]>;
}

async function mend(
  { db, caller, body, change }: Call<Path, unknown, { dryRun?: boolean }>,
  { selection, version, details, apply }: Mending,
): Promise<Mended> {
  // A recursive clear can reach other DAGs.
  function permitted(selected: Selected[]): Selected[] {
    if (selected.every(({ run }) => actsAs(caller.user, 'operator', run.dagId))) return selected;
    throw new ApiError(
      'forbidden',
      'This reaches a DAG on which you are no operator. Leave out "recursive".',
    );
  }
  const preview = viewMended(permitted(await selectTasks(db, selection, version)));
  if (preview.total > MOST_CHANGED) {
    throw new UsageError(
      `This reaches ${preview.total} tasks, and ${MOST_CHANGED} is the most. Do it in parts.`,
    );
  }
  if (body.dryRun) return preview;
  const selected = await change<Selected[]>(
    async (tx, now) => permitted(await apply(tx, now)),
    (done) => ({ details: { ...details, ...mendingDetails(selection, done) } }),
  );
  return viewMended(selected);
}

/** Each run costs several queries, even in a preview, so they are counted before any is read. */
const MOST_RUNS = 5000;

async function selectionOf({
  db,
  params,
  body,
}: Call<Path, unknown, Omit<Selection, 'run' | 'id'>>): Promise<Selection> {
  const selection = { ...body, run: (await runAt(db, params)).id, id: params.taskId };
  const runs = (await runIdsOf(db, selection)).length;
  if (runs <= MOST_RUNS) return selection;
  throw new UsageError(
    `This goes through ${runs} runs, and ${MOST_RUNS} is the most. Use the command: howdah tasks`,
  );
}

async function clear(call: Call<Path, unknown, Clear>): Promise<Mended> {
  const { latest } = call.body;
  const selection = await selectionOf(call);
  const version = latest ? await dagAt(call.db, call.params) : undefined;
  const apply: Mending['apply'] = (tx, now) => clearTasks(tx, { selection, version }, now);
  return mend(call, { selection, version, details: { latest }, apply });
}

export const mendingRoutes = [
  route({
    id: 'run.clear',
    at: 'POST /dags/:dagId/runs/:runId/clear',
    summary: 'Make every task of a run, or those that failed, run again',
    needs: 'operator',
    body: ClearRun,
    returns: Mended,
    handle: clear,
  }),
  route({
    id: 'task.clear',
    at: 'POST /dags/:dagId/runs/:runId/tasks/:taskId/clear',
    summary: 'Make a task, or a group, run again. A running one is stopped first',
    needs: 'operator',
    body: Clear,
    returns: Mended,
    handle: clear,
  }),
  route({
    id: 'task.mark',
    at: 'POST /dags/:dagId/runs/:runId/tasks/:taskId/mark',
    summary: 'Set the state of a task, or a group. A running one is stopped first',
    needs: 'operator',
    body: Mark,
    returns: Mended,
    async handle(call) {
      const { state } = call.body;
      const selection = await selectionOf(call);
      const apply: Mending['apply'] = (tx, now) => markTasks(tx, { selection, state }, now);
      return mend(call, { selection, details: { state }, apply });
    },
  }),
  route({
    id: 'task.run',
    at: 'POST /dags/:dagId/runs/:runId/tasks/:taskId/run',
    summary: 'Run a task whatever its upstream tasks say. It waits while the DAG is paused',
    needs: 'operator',
    body: RunTask,
    returns: Mended,
    handle: ({ params, body: { latest, conf }, change }) =>
      change<Mended>(
        async (tx, now) => {
          const run = await runAt(tx, params);
          const version = latest ? await dagAt(tx, params) : undefined;
          if (conf) await reconfigureIdleRun(tx, run, conf);
          const task = await forceTask(tx, run, { taskId: params.taskId, version }, now);
          return viewMended([{ run, tasks: [task] }]);
        },
        () => ({ details: { taskId: params.taskId, latest } }),
      ),
  }),
];

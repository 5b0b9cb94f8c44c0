import { messageOf, UsageError } from '../../core/errors.ts';
import { instantOrNull, viewAttempt, viewTask } from '../../scheduler/actions/run-view.ts';
import { whyTask } from '../../scheduler/actions/why.ts';
import { listAttempts } from '../../store/attempts.ts';
import { taskAt } from '../lookup.ts';
import { type Call, route } from '../route.ts';
import { Rendered, RenderWith, TaskDetails } from '../schemas/index.ts';

async function render(
  { backend, db, params }: Call<Parameters<typeof taskAt>[1]>,
  conf?: RenderWith['conf'],
): Promise<Rendered> {
  const { run, task } = await taskAt(db, params);
  const asked = conf ? { ...run, conf: JSON.stringify(conf) } : run;
  const options = await backend.render(asked, task.taskId).catch((cause: unknown) => {
    throw new UsageError(messageOf(cause), { cause });
  });
  return { options, scripts: run.graph.task(task.taskId).fields.scripts };
}

export const taskRoutes = [
  route({
    id: 'task.show',
    at: 'GET /dags/:dagId/runs/:runId/tasks/:taskId',
    summary: 'Show a task, its tries, and why it is or is not running',
    needs: 'viewer',
    returns: TaskDetails,
    async handle({ backend, db, params, now }) {
      const { run, task } = await taskAt(db, params);
      const attempts = (await listAttempts(db, task.id)).map(viewAttempt);
      return {
        ...viewTask(task),
        job: attempts.at(-1)?.job ?? undefined,
        reasons: await whyTask(db, { run, task, members: await backend.liveMembers() }, now),
        dueAt: instantOrNull(task.dueAt),
        attempts,
      };
    },
  }),
  route({
    id: 'task.render',
    at: 'GET /dags/:dagId/runs/:runId/tasks/:taskId/rendered',
    summary: "A task's options, with their templates rendered and secrets masked",
    needs: 'viewer',
    returns: Rendered,
    handle: (call) => render(call),
  }),
  route({
    id: 'task.renderWith',
    at: 'POST /dags/:dagId/runs/:runId/tasks/:taskId/rendered',
    summary: "A task's options, as they would render with another conf",
    // A conf can choose which variable a template reads.
    needs: 'operator',
    body: RenderWith,
    returns: Rendered,
    handle: (call) => render(call, call.body.conf),
  }),
];

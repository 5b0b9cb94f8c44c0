import { isFailure, isFinished, STOP_MESSAGES, type TaskState } from '../core/states.ts';
import { resolveStartDate } from '../core/timing.ts';
import { decide } from '../core/trigger-rules.ts';
import { reviewSchedule } from '../store/dags.ts';
import { type Run, updateRun } from '../store/runs.ts';
import type { Db, TaskRow } from '../store/tables.ts';
import {
  hasUnfinishedTasks,
  listTasks,
  shiftTallies,
  tallyOf,
  type TaskValues,
  updateTask,
} from '../store/tasks.ts';
import { announceRun } from './announce.ts';
import { withdrawn } from './offers.ts';

/** A change of state, with whatever else changes with it. A move to `none` is decided afresh. */
export interface Move {
  task: TaskRow;
  to: TaskState;
  values?: TaskValues;
}

function reasonToSkip(run: Run, task: TaskRow): string | undefined {
  if (task.skippedBy !== null) return `Skipped by "${task.skippedBy}".`;
  const { startDate, endDate } = run.graph.task(task.taskId);
  const start = resolveStartDate(startDate, run.graph.dag.timezone, run.firstSeenAt);
  if (start !== null && run.logicalDate < start) return "The run is before the task's startDate.";
  if (endDate !== null && run.logicalDate > endDate) return "The run is after the task's endDate.";
  return undefined;
}

function nextMove(run: Run, task: TaskRow): Move {
  if (task.forced) return { task, to: 'scheduled' };
  const note = reasonToSkip(run, task);
  if (note) return { task, to: 'skipped', values: { note } };
  const { triggerRule, upstream } = run.graph.task(task.taskId);
  const decision = decide(triggerRule, tallyOf(task), upstream.length);
  if (decision === 'wait') return { task, to: 'none' };
  return { task, to: decision === 'run' ? 'scheduled' : decision };
}

/** The moves that are due among these tasks. Only a running run decides anything. */
export function dueMoves(run: Run, tasks: Iterable<TaskRow>): Move[] {
  if (run.state !== 'running') return [];
  return [...tasks]
    .filter(({ state }) => state === 'none' || state === 'scheduled')
    .map((task) => nextMove(run, task))
    .filter(({ task, to }) => to !== task.state);
}

/** Skipped only because its run was stopped. Mending other tasks leaves its work undone. */
function wasDropped({ state, note }: TaskRow): boolean {
  const notes: unknown[] = [STOP_MESSAGES.cancel, STOP_MESSAGES.run_timeout];
  return state === 'skipped' && notes.includes(note);
}

/** As in Airflow, the last tasks of the graph decide a run's state. */
async function endRun(tx: Db, run: Run, now: number): Promise<void> {
  const tasks = await listTasks(tx, run.id);
  const dropped = tasks.find(wasDropped);
  const failed =
    run.stopReason !== null ||
    dropped !== undefined ||
    tasks.some(
      ({ taskId, state }) => isFailure(state) && run.graph.downstream(taskId).length === 0,
    );
  const wasRunning = run.state === 'running';
  const cause = tasks.find(({ state }) => state === 'failed');
  const undone = dropped ? `Task "${dropped.taskId}" never ran. ${dropped.note}` : null;
  const blame = cause ? `Task "${cause.taskId}" failed.` : undone;
  await updateRun(tx, run, {
    state: failed ? 'failed' : 'success',
    note: run.stopReason ? STOP_MESSAGES[run.stopReason] : failed ? blame : null,
    endedAt: now,
    timeoutAt: null,
    deadlineAt: null,
  });
  await reviewSchedule(tx, run.dagId, now);
  if (wasRunning) await announceRun(tx, run, now);
}

/**
 * The one way in which a task's state changes, apart from being handed to a worker. It follows
 * the change downstream, wave by wave, touching only tasks that it can affect, and ends the run
 * when nothing is left. All of a wave's tallies shift before anything is decided from them.
 */
export async function moveTasks(tx: Db, run: Run, first: Move[], now: number): Promise<void> {
  let somethingWaits = false;
  for (let moves = first; moves.length > 0;) {
    const affected = new Map<number, TaskRow>();
    for (const { task, to, values } of moves) {
      const ending = isFinished(to) ? { endedAt: now, forced: 0 as const } : { endedAt: null };
      const moved = await updateTask(tx, task, {
        ...ending,
        ...withdrawn(task),
        ...values,
        state: to,
      });
      if (to === 'none') affected.set(task.id, moved);
    }
    for (const { task, to } of moves) {
      const downstream = run.graph.downstream(task.taskId);
      const shifted = await shiftTallies(tx, run.id, downstream, { from: task.state, to });
      for (const row of shifted) affected.set(row.id, row);
    }
    const settling = dueMoves(run, affected.values());
    const states = [...moves.map(({ to }) => to), ...[...affected.values()].map((it) => it.state)];
    somethingWaits = settling.length === 0 && !states.every(isFinished);
    moves = settling;
  }
  if (!somethingWaits && !(await hasUnfinishedTasks(tx, run.id))) await endRun(tx, run, now);
}

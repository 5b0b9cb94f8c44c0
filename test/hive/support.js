import { expect } from 'vitest';
import { dagFile, project } from '../support.js';

export const DATE = ['--date', '2026-01-05'];

export const hostOf = ({ env }) => new URL(env.HOWDAH_CONN_HIVE_DEFAULT).host;

/** A table of the numbers below `count`, as `id`, in words that both servers know. */
export const numbers = (count) =>
  `(SELECT posexplode(split(space(${count - 1}), ' ')) AS (id, blank)) numbers`;

/** Takes as many milliseconds as the variable `pause` says, and on Hive takes them in Tez. */
export const SLOW_QUERY = `SET hive.fetch.task.conversion=none;
  SELECT reflect('java.lang.Thread', 'sleep', {{ var.value.pause }}L + id) FROM ${numbers(1)}`;
const SLOWLY = { env: { HOWDAH_VAR_PAUSE: '600000' } };
export const QUICKLY = { env: { HOWDAH_VAR_PAUSE: '0' } };

/** A project whose DAG `d` has one task of this type for each entry, with no edges between them. */
export function projectOf(type, tasks, env) {
  const body = Object.entries(tasks).map(
    ([taskId, options]) => `new ${type}({ dag, ...${JSON.stringify({ taskId, ...options })} });`,
  );
  return project({ 'dags/d.js': dagFile('d', body.join('\n')) }, env);
}

/** Starts the task `slow`, and waits until the server is at work on its query. */
export async function startSlowTask(work, { isRunning }) {
  const running = work.howdah(['run', 'd', ...DATE, '--json'], SLOWLY);
  const log = async (...args) =>
    (await work.howdah(['tasks', 'logs', 'd', 'slow', ...DATE, ...args])).stdout;
  let logSoFar;
  await expect.poll(async () => isRunning((logSoFar = await log()))).toBe(true);
  return { running, log, isRunning: () => isRunning(logSoFar) };
}

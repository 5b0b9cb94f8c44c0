import { connect, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listen } from '../loopback.js';
import { DATE, hostOf, projectOf, QUICKLY, SLOW_QUERY, startSlowTask } from './support.js';

/** Stands for a machine that vanishes: the server is never told that its client has gone. */
async function silentRelay(host) {
  const { hostname, port } = new URL(`tcp://${host}`);
  const upstreams = [];
  onTestFinished(() => upstreams.forEach((socket) => socket.destroy()));
  const relay = createServer((client) => {
    const upstream = connect(port, hostname).on('error', () => {});
    upstreams.push(upstream);
    client.pipe(upstream, { end: false });
    upstream.on('data', (bytes) => client.write(bytes));
  });
  return `127.0.0.1:${await listen(relay)}`;
}

/** Kills the worker during a query that then lives on, and runs the task again. */
export async function expectLeftoverEnded(work, server) {
  const { running, log, isRunning } = await startSlowTask(work, server);
  running.kill('SIGKILL');
  await running;
  expect(await isRunning()).toBe(true);

  const run = await work.run('d', DATE, QUICKLY);
  expect(run.state, run.stderr).toBe('success');
  expect(await log('--try', '1')).toContain('Closed the session that was left on HiveServer2');
  await expect.poll(isRunning).toBe(false);
}

/** What becomes of a query whose task ends early, on whichever server `server()` gives. */
export function describeStops(server) {
  const slowProject = (env) =>
    projectOf('HiveOperator', { slow: { hql: SLOW_QUERY } }, { ...server().env, ...env });

  describe('a running query', () => {
    test("shows the server's log, and is cancelled on the server by Ctrl-C", async () => {
      const { running, log, isRunning } = await startSlowTask(slowProject(), server());
      running.kill('SIGINT');

      expect((await running).exitCode).not.toBe(0);
      expect(await log()).toContain('Cancelled the statement on the server.');
      await expect.poll(isRunning).toBe(false);
    });

    test('whose worker vanished is ended before the task starts again', async () => {
      const uri = `hiveserver2://${await silentRelay(hostOf(server()))}`;
      await expectLeftoverEnded(slowProject({ HOWDAH_CONN_HIVE_DEFAULT: uri }), server());
    });
  });
}

import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { beforeAll, inject } from 'vitest';
import { CLI } from '../support.js';
import { hostOf } from './support.js';

/** The shared sandbox's Thrift server, as the suite asks for it. `service` is its status. */
export function useSparkServer() {
  const { home, env } = inject('sandbox');
  const server = { env, secured: hostOf({ env }), product: 'Spark SQL', doAs: false };
  beforeAll(async () => {
    const args = [CLI, 'sandbox', 'status', '--json'];
    const { stdout } = await execa(process.execPath, args, { env: { HOWDAH_HOME: home } });
    server.service = JSON.parse(stdout).services.find(({ name }) => name === 'hiveserver2');
  });
  server.isRunning = (taskLog) => {
    if (!taskLog.includes('Starting job')) return false;
    const [line] = [...taskLog.matchAll(/Running query with \S+/g)].at(-1);
    const [, since = ''] = readFileSync(server.service.logFile, 'utf8').split(line);
    // Two of Spark's threads race to cancel a job, and only one of them names the query.
    const job = /Got job (\d+)/.exec(since)?.[1];
    if (job === undefined) throw new Error(`The server's log has no job after "${line}".`);
    return !since.includes(`Job ${job} cancelled`);
  };
  return server;
}

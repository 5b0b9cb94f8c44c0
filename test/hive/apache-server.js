import { afterAll, beforeAll, inject } from 'vitest';
import { startApacheHive } from '../servers/apache-hive/index.js';

/** Starts an Apache Hive on the sandbox's HDFS for the enclosing tests, as the suite asks for it. */
export function useApacheServer({ version = '4.0', doAs = false, ...options } = {}) {
  const server = { product: 'Apache Hive', version, doAs };
  beforeAll(async () => {
    const { env } = inject('sandbox');
    const hive = (server.hive = await startApacheHive({ env, version, doAs, ...options }));
    server.env = { ...env, HOWDAH_CONN_HIVE_DEFAULT: hive.uri };
    server.secured = `127.0.0.1:${hive.ports.ldap}`;
  });
  afterAll(() => server.hive?.stop());
  server.isRunning = (taskLog) => {
    const id = /Dag ID: \[(\w+)/.exec(taskLog)?.[1];
    const ended = `[DAG:${id}][Event:DAG_FINISHED]`;
    return taskLog.includes('Status: Running') && !server.hive.log().includes(ended);
  };
  return server;
}

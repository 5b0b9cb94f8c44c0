import { randomUUID } from 'node:crypto';
import { runStatement, withHive } from '../../dist/src/clients/hive/index.js';
import { independentClient } from '../hdfs-dags.js';

export const newTableName = (prefix) => `${prefix}_${randomUUID().slice(0, 8)}`;

export const hdfsOf = ({ env }) => independentClient(new URL(env.HOWDAH_CONN_HDFS_DEFAULT));

export function connectionOf({ env }) {
  const { hostname, port, username } = new URL(env.HOWDAH_CONN_HIVE_DEFAULT);
  const address = { host: hostname, port: Number(port), login: username };
  return { connId: 'test', connType: 'hiveserver2', ...address, extra: {} };
}

/** Lends a session in this process, and `sql`, which sends a statement as it is and gives its rows. */
export const inSession = (server, use) =>
  withHive(connectionOf(server), {}, (session) =>
    use(async (text) => (await runStatement(session, text, { wantRows: true })).rows, session),
  );

import { type Connection, SERVICES } from '../../core/connections/connection.ts';
import { formatDuration } from '../../core/duration.ts';
import { NoRetryError } from '../../core/errors.ts';
import { runHiveScript } from '../hive/index.ts';
import { describeFault } from '../network-faults.ts';
import type { FirstRow } from './driver.ts';
import { ensureFreshData } from './fresh-data.ts';
import { bindParameters, hiveLiteral, type Parameters } from './parameters.ts';
import { driverFor, withSession } from './session.ts';

export interface Query {
  sql: string;
  parameters?: Parameters | undefined;
  /** For connecting and answering together, in milliseconds. Default: no limit. */
  timeout?: number;
  env: NodeJS.ProcessEnv;
  /** Aborting cancels the query on the server, as the timeout does. */
  signal: AbortSignal;
}

/** The first row of a query's answer, from MySQL, PostgreSQL or Hive. */
export async function firstRow(
  connection: Connection,
  query: Query,
): Promise<FirstRow | undefined> {
  const ask = SERVICES.hiveserver2.types.includes(connection.connType) ? askHive : askDatabase;
  const { timeout } = query;
  if (timeout === undefined) return ask(connection, query);
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeout);
  try {
    const signal = AbortSignal.any([query.signal, deadline.signal]);
    return await ask(connection, { ...query, signal });
  } catch (error) {
    if (!deadline.signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
  }
  throw new Error(`The query gave no answer in ${formatDuration(timeout)}.`);
}

async function askDatabase(connection: Connection, query: Query): Promise<FirstRow | undefined> {
  const { sql, parameters, signal } = query;
  const driver = await driverFor(connection);
  const { text, values } = bindParameters(sql, parameters, (at) => driver.placeholder(at));
  return withSession(connection, { driver, signal }, (session) =>
    session.firstRow(text, values).catch((cause: unknown) => {
      if (cause instanceof NoRetryError) throw cause;
      throw new Error(`The query failed on ${driver.name}: ${describeFault(cause)}`, { cause });
    }),
  );
}

async function askHive(connection: Connection, query: Query): Promise<FirstRow | undefined> {
  const { sql, parameters, env, signal } = query;
  const { text } = bindParameters(sql, parameters, (_at, value) => hiveLiteral(value));
  const { columns, rows, truncated } = await runHiveScript(connection, text, {
    env,
    signal,
    prepare: (session, statement) => ensureFreshData(session, statement, signal),
  });
  if (truncated && !rows[0]) throw new Error("The query's first row is too large to read.");
  return rows[0] && { columns, row: rows[0] };
}

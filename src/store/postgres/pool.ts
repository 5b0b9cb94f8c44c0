import pg from 'pg';
import { breakWhenSilent } from './silence.ts';

const CONNECT_MS = 10_000;
const KEEPALIVE_MS = 5000;

// The keepalives are how the server notices a writer that was cut off in mid-statement.
const SESSION = `
  set search_path = howdah, pg_catalog;
  set default_transaction_isolation = 'read committed';
  set jit = off;
  set tcp_keepalives_idle = 5; set tcp_keepalives_interval = 2; set tcp_keepalives_count = 30`;

/** A connection that breaks also fails its next statement, which is where that is dealt with. */
const ignore = (): void => undefined;

export interface PoolOptions {
  size: number;
  /** More statements for each new connection. */
  session?: string;
  types?: pg.CustomTypesConfig;
  /** Sends a statement without waiting for the answer to the one before. */
  pipeline?: boolean;
}

export function createPool(
  url: string,
  { size, session = '', types, pipeline }: PoolOptions,
): pg.Pool {
  const config: pg.ClientConfig = {
    connectionString: url,
    fallback_application_name: 'howdah',
    connectionTimeoutMillis: CONNECT_MS,
  };
  const brief = { query_timeout: CONNECT_MS };
  const pool = new pg.Pool({
    ...config,
    max: size,
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEPALIVE_MS,
    allowExitOnIdle: true,
    types,
    pipeline,
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- The pool does await it.
    async onConnect(client) {
      client.on('error', ignore);
      const text = `select pg_backend_pid() as pid; ${SESSION}; ${session}`;
      const answers = await client.query({ text, ...brief });
      const [{ rows }] = answers as unknown as [{ rows: [{ pid: number }] }];
      breakWhenSilent(client as pg.Client, rows[0].pid, { ...config, ...brief });
    },
  });
  // Graphile prints a warning about a pool that lacks either listener.
  return pool.on('error', ignore).on('connect', ignore);
}

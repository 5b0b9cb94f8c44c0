import { once } from 'node:events';
import pg from 'pg';
import Cursor from 'pg-cursor';
import { messageOf, NoRetryError } from '../../core/errors.ts';
import type { Cell, Driver, FirstRow, Route, Row } from './driver.ts';

const CANCEL_REQUEST = 80_877_102;

const { BOOL, INT2, INT4, FLOAT4, FLOAT8 } = pg.types.builtins;
const NUMBER_TYPES = new Set<number>([INT2, INT4, FLOAT4, FLOAT8]);

/** All but booleans and numbers stay as the server prints them, so no digit or zone is lost. */
function getTypeParser(type: number): (text: string) => Cell {
  if (type === Number(BOOL)) return (text) => text === 't';
  return (text) => (NUMBER_TYPES.has(type) && Number.isFinite(Number(text)) ? Number(text) : text);
}

export const postgres: Driver = {
  name: 'PostgreSQL',
  defaultPort: 5432,
  versionQuery: "SELECT 'PostgreSQL ' || current_setting('server_version')",
  placeholder: (position) => `$${position}`,
  lacksTls: (error) => messageOf(error).includes('does not support SSL'),

  async open(route, { user, password, database }) {
    const { server, tls } = route;
    const client = new pg.Client({
      ...server,
      user,
      password,
      database,
      application_name: 'howdah',
      stream: () => route.newSocket(),
      ssl: tls
        ? {
            host: server.host,
            ca: tls.ca,
            rejectUnauthorized: tls.verify !== 'none',
            ...(tls.verify === 'issuer' && { checkServerIdentity: () => undefined }),
          }
        : false,
    });
    // A fault also rejects the call in flight, which is where it is reported.
    client.on('error', () => {});
    await client.connect();
    return {
      async firstRow(sql, values) {
        refuseEscapedQuote(sql);
        const cursor = new Cursor<Row>(sql, values, { rowMode: 'array', types: { getTypeParser } });
        const first = await readFirstRow(client.query(cursor));
        await cursor.close();
        return first;
      },
      cancel: () => requestCancel(route, client as unknown as BackendKey),
      close: () => client.end(),
    };
  },
};

/** Only the callback is given the columns. */
function readFirstRow(cursor: Cursor<Row>): Promise<FirstRow | undefined> {
  return new Promise((resolve, reject) => {
    cursor.read(1, (error, rows, result) => {
      if (error) reject(error);
      else resolve(rows[0] && { columns: result.fields.map(({ name }) => name), row: rows[0] });
    });
  });
}

/** `sql_string` writes a quote as `\'`, which here ends the text and makes the rest of it SQL. */
function refuseEscapedQuote(sql: string): void {
  if (!sql.includes("\\'")) return;
  throw new NoRetryError(
    "The query has \\' in it, which PostgreSQL does not read as a quote within text. " +
      'Pass the value in "parameters", or write \'\' for a quote and chr(92) for a backslash.',
  );
}

interface BackendKey {
  processID: number;
  secretKey: number;
}

/** The protocol's own request needs no login, and finds the right query through a pooler too. */
async function requestCancel(route: Route, { processID, secretKey }: BackendKey): Promise<void> {
  const request = Buffer.alloc(16);
  [request.length, CANCEL_REQUEST, processID, secretKey].forEach((word, at) =>
    request.writeInt32BE(word, at * 4),
  );
  const socket = route.newSocket().connect(route.server).resume();
  socket.write(request);
  await once(socket, 'close');
}

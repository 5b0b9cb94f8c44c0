import { isIP } from 'node:net';
import { promisify } from 'node:util';
import mysql2, { type Connection } from 'mysql2';
import { codeOf } from '../network-faults.ts';
import type { Cell, Driver, FirstRow, Route } from './driver.ts';
import type { SqlSettings } from './settings.ts';

/** The server stops at one row, and `sql_string`'s backslashes always escape. */
const SET_UP =
  "SET sql_select_limit = 1, sql_mode = TRIM(BOTH ',' FROM " +
  "REPLACE(CONCAT(',', @@sql_mode, ','), ',NO_BACKSLASH_ESCAPES,', ','))";

export const mysql: Driver = {
  name: 'MySQL',
  defaultPort: 3306,
  versionQuery: "SELECT CONCAT('MySQL ', VERSION())",
  placeholder: () => '?',
  lacksTls: (error) => codeOf(error) === 'HANDSHAKE_NO_SSL_SUPPORT',

  async open(route, settings) {
    const connection = await logIn(route, settings);
    await readFirstRow(connection, SET_UP);
    return {
      firstRow: (sql, values) => readFirstRow(connection, sql, values),
      async cancel() {
        const second = await logIn(route, settings);
        await readFirstRow(second, `KILL QUERY ${connection.threadId}`);
        await logOut(second);
      },
      close: () => logOut(connection),
    };
  },
};

async function logIn(route: Route, { user, password, database }: SqlSettings): Promise<Connection> {
  const { server, tls } = route;
  // Given an address, the driver would accept any certificate made out to `localhost`.
  if (tls?.verify === 'identity' && isIP(server.host)) {
    throw new Error('an IP address does not match a certificate. Give the host name, or verify-ca');
  }
  const connection = mysql2.createConnection({
    ...server,
    user,
    password,
    database,
    stream: route.newSocket().connect(server),
    connectTimeout: 0,
    ssl: tls && {
      ca: tls.ca,
      rejectUnauthorized: tls.verify !== 'none',
      verifyIdentity: tls.verify === 'identity',
    },
    rowsAsArray: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true,
  });
  // A fault also rejects the call in flight, which is where it is reported.
  connection.on('error', () => {});
  await promisify(connection.connect.bind(connection))();
  return connection;
}

function logOut(connection: Connection): Promise<void> {
  return new Promise((resolve) => connection.end(() => resolve()));
}

/** Rows come as events, since a callback would collect every row of a query with its own LIMIT. */
function readFirstRow(
  connection: Connection,
  sql: string,
  values: Cell[] = [],
): Promise<FirstRow | undefined> {
  return new Promise((resolve, reject) => {
    connection.once('error', reject);
    const query = values.length > 0 ? connection.execute(sql, values) : connection.query(sql);
    let columns: string[] = [];
    query.on('fields', (fields?: { name: string }[]) => {
      columns = fields?.map(({ name }) => name) ?? [];
    });
    query.on('error', reject);
    query.on('end', () => resolve(undefined));
    query.once('result', (row: unknown) => {
      if (Array.isArray(row)) resolve({ columns, row: row.map(toCell) });
    });
  });
}

/** A flag of type BIT(1) arrives as one byte. */
function toCell(value: unknown): Cell {
  if (Buffer.isBuffer(value)) {
    return value.length === 1 ? value.readUInt8() : value.toString('base64');
  }
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : (value as Cell);
}

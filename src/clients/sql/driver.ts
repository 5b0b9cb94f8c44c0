import type { Socket } from 'node:net';
import type { Address } from '../addresses.ts';
import type { Cell, Row } from '../hive/rows.ts';
import type { SqlSettings, Tls } from './settings.ts';

export type { Cell, Row };

/** One way to reach a server. */
export interface Route {
  server: Address;
  tls: Tls | undefined;
  /** Makes an unconnected socket, which is destroyed with the session whatever the driver does. */
  newSocket(): Socket;
}

export interface FirstRow {
  /** The server's names for the columns. */
  columns: string[];
  row: Row;
}

export interface Session {
  /** Reads no more than the first row. A session runs one query. */
  firstRow(sql: string, values: Cell[]): Promise<FirstRow | undefined>;
  /** Asks the server, over a second socket, to end the query. */
  cancel(): Promise<void>;
  /** Says goodbye, so that the server does not log a lost client. */
  close(): Promise<void>;
}

/** What differs between databases. */
export interface Driver {
  name: string;
  defaultPort: number;
  /** Gives the product and version as its first cell. */
  versionQuery: string;
  /** Marks the place of a bound value, counting from 1. */
  placeholder(position: number): string;
  open(route: Route, settings: SqlSettings): Promise<Session>;
  /** Whether `open` failed because the server offers no TLS. */
  lacksTls(error: unknown): boolean;
}

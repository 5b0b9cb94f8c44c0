import type { HiveDriver } from 'hive-driver';
import type { SessionHandle, Status } from 'hive-driver/dist/hive/Types/index.js';
import { describeFault } from '../network-faults.ts';
import type { Channel } from './channel.ts';
import type { Discovered } from './discovery.ts';
import { serverMessage } from './server-message.ts';

/** For calls that do no work of their own. A server in a long pause still meets it. */
const BOOKKEEPING_DEADLINE = 5 * 60_000;
/** Hive stops the session's own Tez application before it answers. */
export const CLOSE_DEADLINE = 20_000;

/** TStatusCode: those below this one are kinds of success. */
const ERROR_STATUS = 3;
/** TGetInfoType. */
const DBMS_NAME = 17;
const DBMS_VERSION = 18;

/** The server understood a request and said no. The session is still usable. */
export class RefusalError extends Error {
  override name = 'RefusalError';
}

export function assertAccepted({ statusCode, errorMessage, infoMessages }: Status): void {
  if (statusCode < ERROR_STATUS) return;
  throw new RefusalError(
    serverMessage(errorMessage || infoMessages?.[0] || 'The server gave no reason.'),
  );
}

export class Session {
  readonly #channel: Channel;
  /** As `host:port`. */
  readonly server: string;
  readonly handle: SessionHandle;
  /** Set when the server was found through ZooKeeper. */
  readonly discovered: Discovered | undefined;
  #hasEnded = false;

  constructor(channel: Channel, server: string, handle: SessionHandle, discovered?: Discovered) {
    this.#channel = channel;
    this.server = server;
    this.handle = handle;
    this.discovered = discovered;
  }

  /** Resolves only with a reply that reports success. */
  async call<Reply extends { status: Status }>(
    send: (driver: HiveDriver) => Promise<Reply>,
    deadline = BOOKKEEPING_DEADLINE,
  ): Promise<Reply> {
    const reply = await this.#channel.call(deadline, send).catch((cause: unknown) => {
      throw new Error(`Lost HiveServer2 at ${this.server}: ${describeFault(cause)}.`, { cause });
    });
    assertAccepted(reply.status);
    return reply;
  }

  /** Such as `Apache Hive 4.1.0`. */
  async product(): Promise<string> {
    const ask = async (infoType: number): Promise<string> => {
      const request = { sessionHandle: this.handle, infoType };
      return (await this.call((driver) => driver.getInfo(request))).infoValue.stringValue;
    };
    return `${await ask(DBMS_NAME)} ${await ask(DBMS_VERSION)}`;
  }

  /** Whether the server confirmed the session's end, and so that of its statements. */
  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Ends every call in flight. */
  disconnect(reason: Error): void {
    this.#channel.close(reason);
  }

  /** Never rejects: the outcome of the work is already known. */
  async close(): Promise<void> {
    const request = { sessionHandle: this.handle };
    const closing = this.call((driver) => driver.closeSession(request), CLOSE_DEADLINE);
    this.#hasEnded = await closing.then(Boolean, () => false);
    this.#channel.close();
  }
}

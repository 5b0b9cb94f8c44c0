import { setTimeout as sleep } from 'node:timers/promises';
import type { OperationHandle } from 'hive-driver/dist/hive/Types/index.js';
import { messageOf } from '../../core/errors.ts';
import {
  collectRows,
  decodeRows,
  NO_RESULT,
  type QueryResult,
  type ResultSet,
  type Row,
} from './rows.ts';
import { isStackFrame, serverMessage } from './server-message.ts';
import { RefusalError, type Session } from './session.ts';
import { ReplyTooLargeError } from './transport.ts';

/** TOperationState. */
const STATE = { finished: 2, cancelled: 3, closed: 4, error: 5, unknown: 6, timedOut: 8 };
const ENDED_BY_SERVER = new Map([
  [STATE.cancelled, 'The statement was cancelled on the server.'],
  [STATE.closed, 'The statement was closed on the server.'],
  [STATE.unknown, 'The server lost track of the statement.'],
  [STATE.timedOut, "The statement exceeded the server's query timeout."],
]);
const FETCH_NEXT = 0;
const FETCH_TYPE = { rows: 0, log: 1 };
const LOG_PAGE_LINES = 1000;

/** Hive compiles a statement before it answers, and runs a simple SELECT as its rows are fetched. */
const WORK_DEADLINE = 60 * 60_000;
const POLL_PAUSE = { first: 10, longest: 1000 };

export interface StatementOptions {
  /** Without it, the statement's rows stay on the server. */
  wantRows?: boolean;
  signal?: AbortSignal | undefined;
  /** Receives the server's log as the statement runs. */
  log?: ((line: string) => void) | undefined;
  /** Called about once a second while the statement runs. It may use the session. */
  whileRunning?: (() => Promise<void>) | undefined;
}

/** Runs one statement to its end, once. When `signal` aborts, it cancels it and then rejects. */
export function runStatement(
  session: Session,
  statement: string,
  options: StatementOptions,
): Promise<QueryResult> {
  return withOperation(session, statement, options, async (operation) =>
    options.wantRows ? collectRows(await operation.resultSet(options.signal)) : NO_RESULT,
  );
}

/** As `runStatement`, but hands the rows to `read`, however many there are. */
export function readStatement<T>(
  session: Session,
  statement: string,
  options: StatementOptions,
  read: (result: ResultSet) => Promise<T>,
): Promise<T> {
  return withOperation(session, statement, options, async (operation) =>
    read(await operation.resultSet(options.signal)),
  );
}

async function withOperation<T>(
  session: Session,
  statement: string,
  { signal, log, whileRunning }: StatementOptions,
  whenFinished: (operation: Operation) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const { operationHandle } = await session.call(
    (driver) =>
      driver.executeStatement({ sessionHandle: session.handle, statement, runAsync: true }),
    WORK_DEADLINE,
  );
  const operation = new Operation(session, operationHandle, log);
  try {
    await operation.finish(signal, whileRunning);
    return await whenFinished(operation);
  } catch (error) {
    if (signal?.aborted) await operation.cancel();
    throw error;
  } finally {
    await operation.close();
  }
}

/** A statement that the server has accepted. */
class Operation {
  readonly #session: Session;
  readonly #request: { operationHandle: OperationHandle };
  readonly #log: StatementOptions['log'];
  #serverKeepsLog = true;

  constructor(session: Session, operationHandle: OperationHandle, log: StatementOptions['log']) {
    this.#session = session;
    this.#request = { operationHandle };
    this.#log = log;
  }

  async finish(signal: AbortSignal | undefined, whileRunning?: () => Promise<void>): Promise<void> {
    for (let pause = POLL_PAUSE.first; ; pause = Math.min(pause * 2, POLL_PAUSE.longest)) {
      const { state, errorMessage } = await this.#status();
      await this.#relayLog();
      if (state === STATE.finished) return;
      // Spark sets the state a moment before the message.
      if (state === STATE.error) throw new RefusalError(errorMessage || (await this.#lateError()));
      if (ENDED_BY_SERVER.has(state)) throw new RefusalError(ENDED_BY_SERVER.get(state));
      await whileRunning?.();
      await sleep(pause, undefined, { signal });
    }
  }

  async resultSet(signal: AbortSignal | undefined): Promise<ResultSet> {
    const metadata = this.#request.operationHandle.hasResultSet
      ? await this.#session.call((driver) => driver.getResultSetMetadata(this.#request))
      : undefined;
    return {
      columns: metadata?.schema?.columns.map((column) => column.columnName) ?? [],
      fetchPage: async (maxRows) => {
        signal?.throwIfAborted();
        return this.#fetch(FETCH_TYPE.rows, maxRows).catch((error: unknown) => {
          const isTooLarge = error instanceof Error && error.cause instanceof ReplyTooLargeError;
          if (isTooLarge) return 'too large' as const;
          throw error;
        });
      },
    };
  }

  /** Cancels this statement alone: a Tez session or Spark application that it ran in lives on. */
  async cancel(): Promise<void> {
    try {
      await this.#session.call((driver) => driver.cancelOperation(this.#request));
      this.#log?.('Cancelled the statement on the server.');
    } catch (error) {
      this.#log?.(`The statement may still be running, as cancelling failed: ${messageOf(error)}`);
    }
  }

  /** Never rejects: closing the session frees whatever this could not. */
  async close(): Promise<void> {
    await this.#session.call((driver) => driver.closeOperation(this.#request)).catch(() => {});
  }

  async #status(): Promise<{ state: number; errorMessage: string }> {
    const reply = await this.#session.call((driver) => driver.getOperationStatus(this.#request));
    return {
      state: reply.operationState ?? STATE.unknown,
      errorMessage: serverMessage(reply.errorMessage ?? ''),
    };
  }

  async #lateError(): Promise<string> {
    await sleep(250);
    return (await this.#status()).errorMessage || 'The server gave no reason.';
  }

  async #relayLog(): Promise<void> {
    while (this.#log && this.#serverKeepsLog) {
      const rows = await this.#fetch(FETCH_TYPE.log, LOG_PAGE_LINES).catch((error: unknown) => {
        if (!(error instanceof RefusalError)) throw error;
        this.#serverKeepsLog = false;
        return [];
      });
      for (const [line] of rows) {
        if (typeof line === 'string' && line.trim() !== '' && !isStackFrame(line)) this.#log(line);
      }
      if (rows.length < LOG_PAGE_LINES) return;
    }
  }

  async #fetch(fetchType: number, maxRows: number): Promise<Row[]> {
    const request = { ...this.#request, orientation: FETCH_NEXT, fetchType, maxRows };
    const { results } = await this.#session.call(
      (driver) => driver.fetchResults(request),
      WORK_DEADLINE,
    );
    return decodeRows(results?.columns ?? []);
  }
}

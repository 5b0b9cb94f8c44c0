import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import hive from 'hive-driver';
import { listen } from '../../loopback.js';

const thrift = createRequire(createRequire(import.meta.url).resolve('hive-driver'))('thrift');

export const STATE = { running: 1, finished: 2, cancelled: 3, error: 5 };
export const refusal = (errorMessage) => ({ status: { statusCode: 3, errorMessage } });

export function page(values) {
  const columns = [{ stringVal: { values, nulls: Buffer.alloc(0) } }];
  return { hasMoreRows: false, results: { startRowOffset: 0, rows: [], columns } };
}

export function saslReply(status, text = '') {
  return Buffer.from([status, 0, 0, 0, text.length, ...Buffer.from(text)]);
}

const id = { guid: Buffer.alloc(16), secret: Buffer.alloc(16) };
const USUAL = {
  OpenSession: () => ({ serverProtocolVersion: 7, sessionHandle: { sessionId: id } }),
  ExecuteStatement: () => ({
    operationHandle: { operationId: id, operationType: 0, hasResultSet: true },
  }),
  GetOperationStatus: () => ({ operationState: STATE.finished }),
  GetResultSetMetadata: () => ({
    schema: { columns: [{ columnName: 'c', typeDesc: { types: [] }, position: 1 }] },
  }),
  FetchResults: () => page([]),
  GetInfo: () => ({ infoValue: { stringValue: 'Apache Hive' } }),
  CancelOperation: () => ({}),
  CloseOperation: () => ({}),
  CloseSession: () => ({}),
};

/**
 * Answers Thrift calls. An override gets the request and the socket, and returns the reply, or
 * nothing for the usual one.
 */
export function thriftService(overrides = {}) {
  const calls = [];
  function receiver(write, socket, Transport = thrift.TBufferedTransport) {
    const handlers = Object.entries(USUAL).map(([name, usual]) => [
      name,
      async (request) => {
        calls.push({ name, request });
        const reply = (await overrides[name]?.(request, socket)) ?? usual();
        return { status: { statusCode: 0 }, ...reply };
      },
    ]);
    const processor = new hive.thrift.TCLIService.Processor(Object.fromEntries(handlers));
    return Transport.receiver((input) => {
      const output = new Transport(undefined, write);
      processor.process(new thrift.TBinaryProtocol(input), new thrift.TBinaryProtocol(output));
      input.commitPosition();
    });
  }
  const requests = (name) => calls.filter((call) => call.name === name).map((call) => call.request);
  return { receiver, requests };
}

/** A HiveServer2 for faults that the real one cannot be made to show. */
export async function hiveStub({ sasl = saslReply(5), ...overrides } = {}) {
  const { receiver, requests } = thriftService(overrides);
  const sockets = [];
  const server = createServer({ noDelay: true }, async (socket) => {
    sockets.push(socket);
    if (sasl) await answerLogin(socket, sasl);
    const Transport = sasl ? thrift.TFramedTransport : thrift.TBufferedTransport;
    socket.on(
      'data',
      receiver((bytes) => socket.write(bytes), socket, Transport),
    );
  });
  const port = await listen(server);
  const connection = { connId: 'stub', host: '127.0.0.1', port, login: 'etl' };
  return { port, sockets, connection, requests };
}

/** A byte at a time, with pauses that keep the bytes in separate reads. */
async function answerLogin(socket, reply) {
  await once(socket, 'data');
  for (const byte of reply) {
    await sleep(2);
    socket.write(Buffer.of(byte));
  }
}

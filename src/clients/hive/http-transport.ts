import { Agent, type IncomingMessage, request } from 'node:http';
import type { Address } from '../addresses.ts';
import type { Login } from './login.ts';
import {
  excessOf,
  HttpStatusError,
  type Line,
  type Receiver,
  type Transport,
} from './transport.ts';

const THRIFT = 'application/x-thrift';
/** Shorter than gateways keep an idle socket, so that no call is sent on one as it closes. */
const IDLE_SOCKET_LIFE = 4000;

type Target = Address & { path: string; headers: Record<string, string> };

/** Each call is a POST. The session lives on the server until it is closed, whatever sockets do. */
export class HttpTransport implements Transport {
  readonly greets = false;
  readonly #agent = new Agent({ keepAlive: true, timeout: IDLE_SOCKET_LIFE });
  readonly #target: Target;
  readonly #login: Login;
  readonly #receiver: Receiver;
  /** The server's spares it a password check per call; a balancer's keeps us on one server. */
  readonly #cookies = new Map<string, string>();
  #closed = false;

  constructor(line: Line, target: Target, login: Login, receiver: Receiver) {
    this.#target = target;
    this.#login = login;
    this.#receiver = receiver;
    const unused = [line.socket];
    this.#agent.createConnection = () => {
      const socket = unused.pop();
      return socket?.writable ? socket : line.redial();
    };
  }

  /** Every request carries the login, so a cookie that expires costs no second request. */
  async logIn(): Promise<void> {}

  send(message: Buffer): void {
    this.#post(message).then(this.#receiver.receive).catch(this.#receiver.fail);
  }

  close(): void {
    this.#closed = true;
    this.#agent.destroy();
  }

  async #post(body: Buffer): Promise<Buffer> {
    const { cookie: given, ...others } = this.#target.headers;
    const cookie = [given ?? [], ...this.#cookies.values()].flat().join('; ');
    const headers = {
      authorization: await this.#login.authorization(),
      'content-type': THRIFT,
      accept: THRIFT,
      // A server that filters cross-site requests wants these, with any value.
      'x-xsrf-header': 'true',
      'x-csrf-token': 'true',
      ...others,
      ...(cookie && { cookie }),
    };
    if (this.#closed) throw new Error('the connection was closed');
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { ...this.#target, method: 'POST', agent: this.#agent, headers };
      request(options, resolve).on('error', reject).end(body);
    });
    this.#assertThrift(response);
    for (const header of response.headers['set-cookie'] ?? []) {
      const [pair = ''] = header.split(';', 1);
      this.#cookies.set(pair.split('=', 1).join(), pair);
    }
    return readBody(response);
  }

  #assertThrift({ statusCode = 0, headers }: IncomingMessage): void {
    if (statusCode === 401) {
      const wantsKerberos = /^negotiate$/i.test(headers['www-authenticate'] ?? '');
      throw this.#login.refusal('HTTP 401', wantsKerberos);
    }
    if (statusCode === 200 && headers['content-type']?.includes('thrift')) return;
    throw new HttpStatusError(statusCode, this.#target.path);
  }
}

async function readBody(response: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    const excess = excessOf((bytes += chunk.length));
    if (excess) throw excess;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

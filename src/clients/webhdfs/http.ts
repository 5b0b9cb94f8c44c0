import { once } from 'node:events';
import type { Agent, ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
import type { Readable } from 'node:stream';
import type { Agent as Downloader } from 'undici';
import { formatDuration } from '../../core/duration.ts';
import type { WebHdfsSettings } from './settings.ts';

export interface HttpRequest {
  method: string;
  headers?: Record<string, string>;
  body?: AsyncIterable<Buffer>;
  /** Hand over the body of a 200 as `content`, unread. */
  download?: boolean;
  signal?: AbortSignal | undefined;
}

export interface HttpResponse {
  status: number;
  location: string | undefined;
  /** The WWW-Authenticate header. */
  challenge?: string | undefined;
  text: string;
  content?: AsyncIterable<Buffer>;
}

interface Protocol {
  agent: Agent;
  request: (url: URL, options: RequestOptions) => ClientRequest;
}

const CONNECT_DEADLINE = 10_000;
const MAX_BODY_BYTES = 32 * 1024 * 1024;

/**
 * Whole exchanges, with deadlines, over kept-alive sockets. It uses Node's own client because a
 * DataNode answers every upload with an unrequested "100 Continue", on which undici hangs up.
 * Downloads do use undici, since Node's client copies every byte and cannot keep up with a DataNode.
 *
 * A deadline runs only while it is the server's turn, so our end of a stream may pause at will.
 */
export class Http {
  readonly #plain: Protocol;
  readonly #secure: Protocol;
  readonly #tls: WebHdfsSettings['tls'];
  readonly #timeout: number;
  #downloader: Downloader | undefined;

  private constructor(plain: Protocol, secure: Protocol, { tls, timeout }: WebHdfsSettings) {
    this.#plain = plain;
    this.#secure = secure;
    this.#tls = tls;
    this.#timeout = timeout;
  }

  static async open(settings: WebHdfsSettings): Promise<Http> {
    const [http, https] = await Promise.all([import('node:http'), import('node:https')]);
    return new Http(
      { agent: new http.Agent({ keepAlive: true }), request: http.request },
      { agent: new https.Agent({ keepAlive: true, ...settings.tls }), request: https.request },
      settings,
    );
  }

  async exchange(url: URL, { body, download, ...options }: HttpRequest): Promise<HttpResponse> {
    if (download) return this.#download(url, options);
    const { agent, request: start } = url.protocol === 'https:' ? this.#secure : this.#plain;
    const request = start(url, { ...options, agent });
    const answered = new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', reject);
    });
    try {
      const deadline = Math.min(this.#timeout, CONNECT_DEADLINE);
      await unlessSilent(deadline, Promise.race([connected(request), answered]));
      const sent = this.#send(request, body);
      // A server may refuse an upload before it has all been sent.
      const response = await Promise.race([
        answered,
        sent.then(() => unlessSilent(this.#timeout, answered)),
      ]);
      const status = response.statusCode ?? 0;
      const { location, 'www-authenticate': challenge } = response.headers;
      // The server has its bytes before their source has had the last word on them.
      if (status < 300) await sent;
      const text = await textOf(this.#receive(response));
      if (!request.writableEnded) request.destroy();
      return { status, location, challenge, text };
    } catch (error) {
      request.destroy();
      throw error;
    }
  }

  close(): void {
    this.#plain.agent.destroy();
    this.#secure.agent.destroy();
    void this.#downloader?.destroy();
  }

  async #download(url: URL, { method, headers, signal }: HttpRequest): Promise<HttpResponse> {
    const { Agent, request } = await import('undici');
    const timeout = Math.min(this.#timeout, CONNECT_DEADLINE);
    const dispatcher = (this.#downloader ??= new Agent({
      connect: { ...this.#tls, timeout },
      headersTimeout: 0,
      bodyTimeout: 0,
    }));
    const answered = request(url, { method, headers, signal, dispatcher });
    const { statusCode: status, body, ...reply } = await unlessSilent(this.#timeout, answered);
    // A fault comes out where the content is read.
    body.on('error', () => undefined);
    const [location] = [reply.headers.location].flat();
    const challenge = reply.headers['www-authenticate']?.toString();
    const content = this.#receive(body);
    if (status === 200) return { status, location, text: '', content };
    return { status, location, challenge, text: await textOf(content) };
  }

  async #send(request: ClientRequest, body: AsyncIterable<Buffer> | undefined): Promise<void> {
    for await (const chunk of body ?? []) {
      await unlessSilent(this.#timeout, flushed(request, chunk));
      if (request.destroyed) return;
    }
    request.end();
  }

  async *#receive(response: Readable): AsyncGenerator<Buffer> {
    const chunks = (response as AsyncIterable<Buffer>)[Symbol.asyncIterator]();
    try {
      for (;;) {
        const next = await unlessSilent(this.#timeout, chunks.next());
        if (next.done) return;
        yield next.value;
      }
    } finally {
      if (!response.readableEnded) response.destroy();
    }
  }
}

async function connected(request: ClientRequest): Promise<void> {
  const [socket] = (await once(request, 'socket')) as [NonNullable<ClientRequest['socket']>];
  if (socket.connecting) await once(socket, 'connect');
}

/** Resolves once the chunk has left its buffer, or the request has closed. */
async function flushed(request: ClientRequest, chunk: Buffer): Promise<void> {
  if (request.destroyed) return;
  await new Promise<void>((resolve) => {
    const done = (): void => {
      request.off('close', done);
      resolve();
    };
    request.on('close', done).write(chunk, done);
  });
}

export class SilenceError extends Error {}

function unlessSilent<T>(limit: number, pending: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void =>
      reject(new SilenceError(`no answer within ${formatDuration(limit)}`));
    const timer = setTimeout(giveUp, limit);
    void pending.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

async function textOf(content: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of content) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw new Error('its reply is larger than 32 MiB');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

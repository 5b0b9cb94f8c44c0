import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import type { HiveDriver } from 'hive-driver';
import { formatDuration } from '../../core/duration.ts';
import type { Address } from '../addresses.ts';
import { BinaryTransport } from './binary-transport.ts';
import { createDriver } from './driver.ts';
import { loginTo } from './login.ts';
import type { HiveSettings } from './settings.ts';
import { hungUp, type Line, type Receiver, type Transport } from './transport.ts';

/**
 * The calls to one server. hive-driver leaves a call pending for ever when the socket goes, so
 * here every wait also ends with the channel, for the reason that the channel ended.
 */
export class Channel {
  readonly #server: Address;
  readonly #settings: HiveSettings;
  readonly #ended = new AbortController();
  #socket: Socket | undefined;
  #transport: Transport | undefined;
  #driver: HiveDriver | undefined;

  constructor(server: Address, settings: HiveSettings) {
    this.#server = server;
    this.#settings = settings;
  }

  /** Resolves once the server has accepted the connection. */
  async dial(): Promise<Line> {
    const { tls: trust, timeout } = this.#settings;
    const { host, port } = this.#server;
    const tls = trust && (await import('node:tls'));
    const servername = isIP(host) ? undefined : host;
    const redial = (): Socket =>
      (tls ? tls.connect({ host, port, servername, ...trust }) : connect(port, host))
        .setNoDelay()
        .setKeepAlive(true, 30_000);
    this.#ended.signal.throwIfAborted();
    const socket = (this.#socket = redial());
    // From the login on, the transport judges what the loss of a socket means.
    socket.on('error', (error) => this.#transport ?? this.close(error));
    socket.on('close', () => this.#transport ?? this.close(hungUp()));
    await this.#wait(timeout, (signal) => once(socket, 'connect', { signal }));
    return { socket, redial };
  }

  /** Verifies the server's certificate, and only then sends it anything. */
  async logIn(line: Line): Promise<Transport> {
    const { tls, httpPath, httpHeaders: headers, timeout } = this.#settings;
    if (tls) await this.#wait(timeout, (signal) => once(line.socket, 'secureConnect', { signal }));

    const fail = (reason: unknown): void => this.close(reason);
    const { driver, receive } = await createDriver((bytes) => this.#transport?.send(bytes), fail);
    const receiver: Receiver = { receive, fail };
    const login = loginTo(this.#server.host, this.#settings);
    const http = httpPath !== undefined && (await import('./http-transport.ts'));
    this.#ended.signal.throwIfAborted();
    const transport = (this.#transport = http
      ? new http.HttpTransport(line, { ...this.#server, path: httpPath, headers }, login, receiver)
      : new BinaryTransport(line.socket, login, receiver));
    await this.#wait(timeout, (signal) => transport.logIn(signal));
    this.#driver = driver;
    return transport;
  }

  call<Reply>(deadline: number, send: (driver: HiveDriver) => Promise<Reply>): Promise<Reply> {
    return this.#wait(deadline, () => {
      if (!this.#driver) throw new Error('The channel has not logged in.');
      return send(this.#driver);
    });
  }

  close(reason: unknown = new Error('the connection was closed')): void {
    this.#ended.abort(reason);
    this.#transport?.close();
    this.#socket?.destroy();
  }

  async #wait<T>(deadline: number, start: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { signal } = this.#ended;
    signal.throwIfAborted();
    const timer = setTimeout(() => {
      this.close(new Error(`no answer within ${formatDuration(deadline)}`));
    }, deadline);
    let onEnd = (): void => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        onEnd = () => reject(signal.reason as Error);
        signal.addEventListener('abort', onEnd);
        start(signal).then(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', onEnd);
    }
  }
}

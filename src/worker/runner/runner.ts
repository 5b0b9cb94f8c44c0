import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { type BirpcReturn, createBirpc } from 'birpc';
import { execa } from 'execa';
import { within } from '../../core/abort.ts';
import { failureOf, type Settled } from '../../core/failure.ts';
import type { Services } from '../context.ts';
import { endFamily, type Family, marksFor, signalProcess } from '../processes/family.ts';
import { capture, drain, nextSerial, type Sink } from '../processes/run-program.ts';
import type { Controls } from './protocol.ts';

/** How long code gets to clean up after an abort, if it listens for one and if it does not. */
const CLEAN_UP_MS = 20_000;
const NOTICE_MS = 1000;

export interface RunnerSetup {
  /** The program that calls `serveWorker`. */
  script: string;
  starter: string;
  env: NodeJS.ProcessEnv;
}

/** The worker's side of a runner process. */
export class Runner<Api extends Controls> {
  /** Resolves once it has started, or has failed to. */
  readonly ready: Promise<void>;
  isAlive = true;
  readonly #family: Family;
  readonly #rpc: BirpcReturn<Controls, Partial<Services>>;
  readonly #services: Partial<Services> = {};
  readonly #streams: Readable[];
  readonly #captured: Promise<unknown>;
  readonly #exited: Promise<Settled<never>>;
  #sinks: Sink[] = [];

  constructor({ script, starter, env }: RunnerSetup) {
    const family = { starter, serial: nextSerial() };
    const child = execa(process.execPath, [script], {
      env: { ...env, ...marksFor(family) },
      extendEnv: false,
      stdin: 'ignore',
      ipc: true,
      detached: true,
      buffer: false,
      reject: false,
    });
    this.#family = { ...family, group: child.pid };
    this.#streams = [child.stdout, child.stderr];
    this.#captured = Promise.all(
      this.#streams.map((stream, at) =>
        capture(stream, {
          write: (text) => this.#sinks[at]?.write(text),
          end: () => this.#sinks[at]?.end(),
        }),
      ),
    );
    const exit = child.pid === undefined ? child.then(() => ['none']) : once(child, 'exit');
    this.#exited = exit.then(
      ([code, signal]) => {
        const how = signal ? `was ended by ${signal}` : `exited with ${code}`;
        return { failure: failureOf(`Its process ${how} before the code had finished.`) };
      },
      (error: unknown) => ({ failure: failureOf(error) }),
    );
    void this.#exited.then(() => (this.isAlive = false));
    this.#rpc = createBirpc(this.#services, {
      // A message that cannot be sent means that the process is gone, which `#exited` reports.
      post: (message: object) => child.send(message, () => undefined),
      // birpc awaits what this returns, and execa's child is a promise of its own end.
      on: (listener) => void child.on('message', listener),
      timeout: -1,
    });
    this.ready = this.call(async () => ({ value: await this.#rpc.ping() })).then(() => undefined);
  }

  /** Gives it a task's services, and a log for its output. */
  attach(services: Services, openSink: () => Sink): void {
    Object.assign(this.#services, services);
    this.#sinks = this.#streams.map(openSink);
  }

  /** A call whose answer is a failure when the process ends first. */
  call<T>(request: (api: BirpcReturn<Api>) => Promise<Settled<T>>): Promise<Settled<T>> {
    const api = this.#rpc as unknown as BirpcReturn<Api>;
    return Promise.race([request(api).catch(() => this.#exited), this.#exited]);
  }

  /** Tells the code to stop, and gives `pending` a while to be answered. */
  async abort<T>(message: string, pending: Promise<T>): Promise<T | undefined> {
    const asked = this.call(async () => ({ value: await this.#rpc.abort(message) }));
    const answer = await within(NOTICE_MS, asked);
    return within(answer && 'value' in answer && answer.value ? CLEAN_UP_MS : NOTICE_MS, pending);
  }

  /** Ends it and all that it started. */
  async end(): Promise<void> {
    const { group } = this.#family;
    if (this.isAlive && group !== undefined) signalProcess(group, 'SIGKILL');
    await this.#exited;
    await endFamily(this.#family);
    await drain(this.#streams, this.#captured);
  }
}

import type { Controls } from './protocol.ts';
import { Runner, type RunnerSetup } from './runner.ts';

const IDLE_MS = 30_000;

/** Keeps one runner started while user code is about, so that a task need not wait for Node. */
export class Spares<Api extends Controls> {
  #spare: Runner<Api> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly setup: RunnerSetup) {}

  warm(): void {
    this.#spare ??= new Runner(this.setup);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.close().catch(() => undefined), IDLE_MS);
  }

  /** A runner for one use. The caller ends it. */
  take(): Runner<Api> {
    const runner = this.#spare?.isAlive ? this.#spare : new Runner<Api>(this.setup);
    this.#spare = undefined;
    this.warm();
    return runner;
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    const spare = this.#spare;
    this.#spare = undefined;
    await spare?.end();
  }
}

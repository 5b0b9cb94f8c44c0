import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { unlessAborted } from '../../core/abort.ts';
import type { Store } from '../store.ts';
import { CHANNEL } from './writer.ts';

const RECONNECT_MS = 1000;

type Watcher = Parameters<Store['watch']>[0];

/** Hears of other writers' commits, on one connection, for as long as anybody watches. */
export class Listener {
  readonly #watchers = new Set<Watcher>();
  #listening: AbortController | undefined;

  constructor(
    private readonly pool: pg.Pool,
    private readonly ownWriter: string,
  ) {}

  readonly watch: Store['watch'] = (watcher) => {
    this.#watchers.add(watcher);
    if (!this.#listening)
      void this.#keepListening((this.#listening = new AbortController()).signal);
    return () => {
      this.#watchers.delete(watcher);
      if (this.#watchers.size === 0) this.close();
    };
  };

  close(): void {
    this.#listening?.abort();
    this.#listening = undefined;
  }

  async #keepListening(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      // Whoever reads or writes reports an outage.
      await this.#listen(signal).catch(() => sleep(RECONNECT_MS, undefined, { ref: false }));
    }
  }

  async #listen(signal: AbortSignal): Promise<void> {
    const client = await this.pool.connect();
    try {
      client.on('notification', ({ payload: writer }) => {
        if (writer !== this.ownWriter) this.#tell();
      });
      await client.query(`listen ${CHANNEL}`);
      // Anything may have happened while nobody was listening.
      this.#tell();
      await unlessAborted(new Promise((_resolve, reject) => client.on('error', reject)), signal);
    } finally {
      client.release(true);
    }
  }

  #tell(): void {
    for (const watcher of this.#watchers) watcher();
  }
}

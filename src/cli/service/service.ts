import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { within } from '../../core/abort.ts';
import { isPublished } from '../../core/editor-file.ts';
import type { Health } from '../../server/backend.ts';
import { listDags } from '../../store/dags.ts';
import { UnreachableError } from '../../store/store.ts';
import type { Role } from '../../store/workers.ts';
import { isServiceLive } from '../engine/liveness.ts';
import { DEFAULT_SLOTS } from '../engine/own-runs.ts';
import type { Home } from '../home.ts';
import { say, sayError } from './service-log.ts';
import { Tenure, type Terms } from './tenure.ts';

const HEALTH_MS = 3000;
const REJOIN_MS = 1000;

export interface WorkOptions {
  slots?: number;
  queues?: string[];
  drainTimeout: number;
  awaitSpark?: boolean;
}

/** Schedules, runs tasks or both, under one lease after another. */
export class Service {
  #tenure: Tenure | undefined;
  #draining = false;
  readonly #dismissed = new AbortController();

  constructor(
    private readonly home: Home,
    private readonly options: WorkOptions & { roles: Role[]; leavesWhenDrained: boolean },
    private readonly signals: Terms['signals'],
  ) {}

  async health(): Promise<Health> {
    if (this.#tenure?.isFailing)
      return { healthy: false, problem: 'The database cannot be written.' };
    const health = await within(HEALTH_MS, this.#examine().catch(sayError));
    return health ?? { healthy: false, problem: 'The database does not answer.' };
  }

  wake(): void {
    this.#tenure?.wake();
  }

  /** Resolves once it has been told to stop, and has. */
  async run(): Promise<void> {
    const {
      roles,
      queues = null,
      slots = DEFAULT_SLOTS,
      drainTimeout,
      awaitSpark = false,
    } = this.options;
    // On a large machine V8 lets the heap reach four times what is live. A tighter bound than this
    // has it collect all through a download.
    setFlagsFromString('--heap-growing-percent=150');
    const first = AbortSignal.any([this.signals.first, this.#dismissed.signal]);
    while (!first.aborted) {
      this.#tenure = new Tenure(this.home, {
        roles,
        queues,
        drainTimeout,
        awaitSpark,
        draining: this.#draining,
        slots: roles.includes('worker') ? slots : 0,
        signals: { first, second: this.signals.second },
        onDrain: () => this.#onDrain(),
      });
      await this.#tenure.serve().catch(async (error: unknown) => {
        if (!(error instanceof UnreachableError) || first.aborted) throw error;
        sayError(error);
        await sleep(REJOIN_MS);
      });
    }
  }

  #onDrain(): void {
    if (this.#draining) return;
    this.#draining = true;
    say('Drained on request: this process takes no more tasks.');
    if (this.options.leavesWhenDrained) this.#dismissed.abort();
  }

  async #examine(): Promise<Health> {
    const { settings, store } = this.home;
    const lacksFolder = this.options.roles.includes('scheduler') && !existsSync(settings.dagFolder);
    if (
      lacksFolder &&
      (await listDags(store.db)).some((dag) => dag.inFolder && !dag.paused && !isPublished(dag))
    ) {
      return { healthy: false, problem: 'The DAG folder is missing.' };
    }
    const healthy = await isServiceLive(store.db);
    return healthy ? { healthy } : { healthy, problem: 'No scheduler is running.' };
  }
}

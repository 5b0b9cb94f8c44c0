import { setTimeout as sleep } from 'node:timers/promises';
import { aborted, unlessAborted, within } from '../../core/abort.ts';
import { formatDuration } from '../../core/duration.ts';
import { UsageError } from '../../core/errors.ts';
import { tryToLead } from '../../scheduler/leadership.ts';
import type { Standing } from '../../scheduler/round.ts';
import { holdSchedules } from '../../store/dags.ts';
import { NewerFormatError } from '../../store/migrations/index.ts';
import { type Role, updateMember } from '../../store/workers.ts';
import { thisMachine } from '../../worker/processes/machine.ts';
import { createEngine, type Engine } from '../engine/engine.ts';
import type { Home } from '../home.ts';
import { plural } from '../output.ts';
import { hasSpark, sharedKeyId, SPARK_TASKS } from './fitness.ts';
import { FolderKeeper } from './folder-keeper.ts';
import { say, sayEnded, sayError } from './service-log.ts';

const CHECK_MS = 2000;

export interface Terms {
  roles: Role[];
  queues: string[] | null;
  slots: number;
  drainTimeout: number;
  awaitSpark: boolean;
  /** It was drained under an earlier lease. */
  draining: boolean;
  /** Asks for a drain, and then for none. */
  signals: { first: AbortSignal; second: AbortSignal };
  /** Somebody has run `workers drain` on it. */
  onDrain: () => void;
}

/** The service's time under one lease: from joining the others until it leaves or is given up. */
export class Tenure {
  readonly #engine: Engine;
  readonly #folder: FolderKeeper;
  readonly #leaseLost = new AbortController();
  /** Its reason is why this node must not go on. */
  readonly #unfit = new AbortController();
  readonly #over = new AbortController();
  #isStandby = false;

  constructor(
    private readonly home: Home,
    private readonly terms: Terms,
  ) {
    const { roles, queues, slots } = terms;
    this.#engine = createEngine(home, {
      roles,
      queues,
      slots,
      say,
      onRound: (ended, standing) => {
        ended.forEach(sayEnded);
        this.#follow(standing);
      },
      onError: (error) => {
        if (error instanceof NewerFormatError) this.#unfit.abort(error);
        else sayError(error);
      },
      onLeaseLost: () => {
        say(
          'This process was out of touch past its lease, so it stops its tasks and joins afresh.',
        );
        this.#leaseLost.abort();
      },
    });
    this.#folder = new FolderKeeper(home, this.#engine);
  }

  get isFailing(): boolean {
    return this.#engine.loop.isFailing;
  }

  /** For after a write by this same process, of which the store gives no news. */
  wake(): void {
    this.#engine.loop.sweep();
    this.#folder.takeReloads();
  }

  /** Serves until it is told to stop, or until its lease is lost. */
  async serve(): Promise<void> {
    const { signals } = this.terms;
    const [leaseLost, unfit] = [this.#leaseLost.signal, this.#unfit.signal];
    try {
      await this.#join();
      void this.#keepChecking();
      await aborted(AbortSignal.any([signals.first, leaseLost, unfit]));
      if (!leaseLost.aborted && !(unfit.reason instanceof NewerFormatError)) await this.#drain();
    } finally {
      this.#over.abort();
      await this.#folder.stop();
      // The outcomes of tasks that finished during an outage are worth waiting for.
      await this.#engine.close({ persistsUntil: signals.first });
    }
    unfit.throwIfAborted();
  }

  async #join(): Promise<void> {
    const { home, terms } = this;
    const { loop, member } = this.#engine;
    if (home.store.queue) member.keyId = await sharedKeyId(home);
    if (terms.awaitSpark && !(await hasSpark(home))) member.refuses = SPARK_TASKS;
    const schedules = terms.roles.includes('scheduler');
    const leads = await loop.start(async (tx, now) => {
      if (terms.draining) await updateMember(tx, member.id, { draining: 1 });
      if (!schedules || !(await tryToLead(tx, { member, machine: thisMachine }, now))) return false;
      await holdSchedules(tx);
      return true;
    });
    if (leads) this.#folder.start({ takesOver: false });
    this.#isStandby = schedules && !leads;
    const capacity = member.slots > 0 ? `, with ${plural(member.slots, 'slot')}` : '';
    say(`Started as ${terms.roles.join(' and ')}${capacity}.`);
    if (this.#isStandby) say('Another scheduler leads, so this one stands by.');
    if (member.refuses.length > 0)
      say('There is no Spark client yet, so Spark tasks go elsewhere or wait.');
  }

  #follow({ leading, draining }: Standing): void {
    if (this.#over.signal.aborted) return;
    const { admitting } = this.#engine.loop;
    if (draining && admitting) this.terms.onDrain();
    if (leading && this.#isStandby) {
      say('This scheduler now leads.');
      this.#isStandby = false;
      this.#folder.start({ takesOver: true });
    } else if (!leading && this.#folder.isKeeping) {
      if (admitting) say('Another scheduler has taken the lead, so this one stands by.');
      this.#isStandby = true;
      this.#folder.stop().catch(sayError);
    }
  }

  /** A first secret may be stored, or Spark installed, long after the start. */
  async #keepChecking(): Promise<void> {
    const { home } = this;
    const { member, loop } = this.#engine;
    while (home.store.queue || member.refuses.length > 0) {
      await sleep(CHECK_MS, undefined, { ref: false });
      if (this.#over.signal.aborted) return;
      if (home.store.queue) {
        await home.vault.checkedKeyId().catch((error: unknown) => {
          if (error instanceof UsageError) this.#unfit.abort(error);
        });
      }
      if (member.refuses.length === 0 || !(await hasSpark(home).catch(sayError))) continue;
      say('The Spark client is here, so this worker now takes Spark tasks.');
      member.refuses = [];
      loop.sweep();
    }
  }

  /** Lets running tasks finish. Waiting sensors and outside jobs are rows, and need nothing. */
  async #drain(): Promise<void> {
    const { loop, worker } = this.#engine;
    const { drainTimeout, signals } = this.terms;
    loop.admitting = false;
    loop.wake();
    if (worker.load === 0) return;
    const limit = formatDuration(drainTimeout);
    say(`Waiting up to ${limit} for running tasks. Signal again to stop them now.`);
    await within(drainTimeout, unlessAborted(worker.idle(), signals.second));
  }
}

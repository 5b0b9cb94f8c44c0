import { setTimeout as sleep } from 'node:timers/promises';
import type { StopReason } from '../core/states.ts';
import type { Assignment, Report } from '../store/handover.ts';
import type { JobQueue } from '../store/job-queue.ts';
import type { Notice } from '../store/notices.ts';
import { type Store, UnreachableError } from '../store/store.ts';
import type { Db } from '../store/tables.ts';
import { addMember, type Member } from '../store/workers.ts';
import { Inbox } from './inbox.ts';
import { Lease, type LeaseListeners } from './lease.ts';
import { type Ended, recordOutcomes } from './record-outcome.ts';
import { type Machine, recoverLostWork, releaseMember, releaseRuns } from './recover.ts';
import { type Agenda, holdRound, isRoutine, type Round, type Standing, SWEEP_MS } from './round.ts';
import type { Scope } from './scope.ts';

/** The worker, as the loop sees it. */
export interface Hands {
  /** What it could take on if every report so far were stored. */
  capacity(): Agenda['capacity'];
  /** Outcomes that are not stored yet, oldest first. The loop removes those it has stored. */
  readonly reports: Report[];
  start(assignment: Assignment): void;
  stop(task: number, reason: StopReason): void;
  deliver(notice: Notice): void;
}

/** After `onError`, a round is tried again, with the same reports, a second later. */
export interface LoopParts extends LeaseListeners {
  store: Store;
  member: Member;
  scope: Scope;
  hands: Hands;
  machine: Machine;
  /** After each stored round. */
  onRound: (ended: Ended[], standing: Standing) => void;
}

/**
 * The heart of the engine: it holds one round after another, each in one transaction. Events start
 * a round at once; a sweep, which also looks at the clock and at other processes' writes, backs
 * them up.
 */
export class Loop {
  /** While false, only what is already under way is seen to. */
  admitting = true;
  readonly #lease: Lease;
  readonly #inbox: Inbox;
  /** A foreground process runs its own tasks, wherever the state is kept. */
  readonly #queue: JobQueue | undefined;
  #running: Promise<void> = Promise.resolve();
  #closed = false;
  #roundFailed = false;
  #wake: (() => void) | undefined;
  #woken = false;
  #mustSweep = true;
  #sweepAt = 0;
  #nextDueAt = 0;
  #recovery: Promise<void> | undefined;

  constructor(private readonly parts: LoopParts) {
    this.#lease = new Lease(parts.store, parts.member, parts);
    this.#inbox = new Inbox(parts.member);
    this.#queue = parts.scope.owner === null ? parts.store.queue : undefined;
  }

  /** Whether the database has stopped taking this member's writes. */
  get isFailing(): boolean {
    return this.#roundFailed || this.#lease.isFailing;
  }

  /** Takes a lease, in one transaction with whatever `alongside` writes, and starts. */
  async start<T>(alongside: (tx: Db, now: number) => Promise<T>): Promise<T> {
    const { store, member, machine } = this.parts;
    await this.#queue?.prepare();
    await recoverLostWork(store, machine, { trustsSilence: () => !this.#queue });
    if (this.#queue && member.slots > 0) {
      member.subscription = await this.#inbox.open(this.#queue, () => this.wake());
    }
    let takenAt = 0;
    const result = await store.write(async (tx, now) => {
      takenAt = performance.now();
      await addMember(tx, member, now);
      return alongside(tx, now);
    });
    this.#lease.keep(takenAt);
    this.#running = this.#run();
    return result;
  }

  /** Asks for a round, because the worker has something to report. */
  wake(): void {
    this.#woken = true;
    this.#wake?.();
  }

  /** Asks for a round that looks at everything, because something else has written. */
  sweep(): void {
    this.#mustSweep = true;
    this.wake();
  }

  /** Ends the rounds, so that the worker is handed nothing more. */
  async halt(): Promise<void> {
    this.#closed = true;
    this.wake();
    await this.#running;
    await this.#recovery;
    await this.#inbox.close();
  }

  /** Stores the last reports and gives up the lease. The worker must be idle by now. */
  async leave(): Promise<void> {
    const { store, member, hands } = this.parts;
    this.#lease.drop();
    await store.write(async (tx, now) => {
      await recordOutcomes(tx, hands.reports, now);
      await releaseMember(tx, member.id, now);
      await releaseRuns(tx, member.id);
    });
  }

  async #run(): Promise<void> {
    const unwatch = this.parts.store.watch(() => this.sweep());
    while (!this.#closed && !this.#lease.isLost) {
      this.#woken = false;
      try {
        await this.#round();
      } catch (error) {
        this.#roundFailed = this.#mustSweep = true;
        // The round may be stored all the same, and then nobody would start what it handed out.
        if (error instanceof UnreachableError) this.#lease.lose();
        this.parts.onError(error);
        await sleep(SWEEP_MS);
      }
      await this.#rest();
    }
    unwatch();
  }

  /** Always yields to the event loop, so that outcomes which arrive together share a commit. */
  async #rest(): Promise<void> {
    const now = this.parts.store.now();
    const until = Math.min(this.#sweepAt, this.#nextDueAt > now ? this.#nextDueAt : Infinity);
    let timer: NodeJS.Timeout | undefined;
    if (!this.#woken) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        timer = setTimeout(resolve, Math.min(until - now, SWEEP_MS));
      });
    }
    clearTimeout(timer);
    await new Promise(setImmediate);
  }

  async #round(): Promise<void> {
    const { store, member, scope, machine, hands } = this.parts;
    if (this.#mustSweep) this.#sweepAt = 0;
    this.#mustSweep = false;
    // Taken before the round reads the clock, so that no task is stored as ending before it did.
    const [reports, capacity] = [hands.reports.slice(), hands.capacity()];
    const agenda = (): Agenda => ({
      member,
      scope,
      machine,
      reports,
      queue: this.#queue,
      admitting: this.admitting,
      offers: this.#inbox.offers,
      capacity: { ...capacity },
      sweepAt: this.#sweepAt,
      nextDueAt: this.#nextDueAt,
    });
    const round = await store.write((tx, now) => holdRound(tx, agenda(), now), { isRoutine });
    this.#roundFailed = false;
    if (!round) return this.#lease.lose();
    hands.reports.splice(0, round.reports.length);
    if (!this.#lease.isLost) this.#act(round);
  }

  #act(round: Round): void {
    const { hands } = this.parts;
    const { sweep, standing } = round;
    this.#nextDueAt = round.nextDueAt;
    for (const assignment of round.assignments) hands.start(assignment);
    for (const notice of round.notices) hands.deliver(notice);
    if (standing.draining) this.#inbox.stop();
    this.#inbox.settle(round);
    if (sweep) {
      this.#sweepAt = sweep.nextAt;
      for (const { id, stopReason } of sweep.stops) hands.stop(id, stopReason as StopReason);
      this.#inbox.lookAt(sweep.queuesOnOffer);
      this.#recover();
    }
    this.parts.onRound(round.ended, standing);
  }

  /** Ending orphans can take seconds, so it goes on beside the rounds. */
  #recover(): void {
    const { store, machine, member, onError } = this.parts;
    // It is asked at the moment of judging, which an outage can put off.
    const judge = { selfId: member.id, trustsSilence: () => this.#lease.trustsSilence };
    this.#recovery ??= recoverLostWork(store, machine, judge)
      .then((lost) => (lost.length > 0 ? this.sweep() : undefined), onError)
      .finally(() => (this.#recovery = undefined));
  }
}

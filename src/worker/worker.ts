import { messageOf } from '../core/errors.ts';
import { SecretMask } from '../core/secret-mask.ts';
import { STOP_MESSAGES, type StopReason } from '../core/states.ts';
import type { Assignment, Capacity, Report } from '../store/handover.ts';
import type { Notice } from '../store/notices.ts';
import { UnreachableError } from '../store/store.ts';
import { RightOfWay } from './right-of-way.ts';
import { Turn, type Workbench } from './turn.ts';

const MAX_LOOKS = 64;
const MAX_USER_LOOKS = 4;
const MAX_NOTICES = 4;

export interface WorkerParts {
  bench: Workbench;
  slots: number;
  /** Delivers a callback or an alert, and records how that went. Never rejects. */
  carry(notice: Notice, tools: { mask: SecretMask; signal: AbortSignal }): Promise<void>;
  /** Something has finished, so there is a report to store or room for more. */
  onProgress(): void;
}

/** Does the work that it is handed, within its slots, and keeps the outcomes for collection. */
export class Worker {
  readonly reports: Report[] = [];
  readonly #turns = new Map<AbortController, Assignment>();
  readonly #deliveries = new Set<AbortController>();
  readonly #pending = new Set<Promise<void>>();
  readonly #rightOfWay = new RightOfWay(() => this.parts.onProgress());
  #mask = { secrets: [] as readonly string[], mask: new SecretMask() };

  constructor(private readonly parts: WorkerParts) {}

  /** How many tasks and deliveries are under way. */
  get load(): number {
    return this.#pending.size;
  }

  capacity(): Capacity & { notices: number } {
    const { slots } = this.parts;
    if (slots === 0) return { slots, looks: 0, userLooks: 0, notices: 0 };
    const looks = [...this.#turns.values()].filter(({ phase }) => phase !== 'execute');
    return {
      slots: slots - (this.#turns.size - looks.length),
      looks: Math.min(MAX_LOOKS - looks.length, this.#rightOfWay.allowance),
      userLooks: MAX_USER_LOOKS - looks.filter(({ task }) => task.userCode).length,
      notices: MAX_NOTICES - this.#deliveries.size,
    };
  }

  start(assignment: Assignment): void {
    const { bench } = this.parts;
    const { run, task } = assignment;
    const controller = new AbortController();
    this.#turns.set(controller, assignment);
    const executes = assignment.phase === 'execute';
    if (executes) this.#rightOfWay.noteOperator();
    else this.#rightOfWay.noteLook();
    for (const next of executes ? run.graph.downstream(task.taskId) : []) {
      if (bench.sketches.maySuit(run, next)) bench.sketchers.warm();
      else if (run.graph.task(next).userCode) bench.runners.warm();
    }
    this.#track(async () => {
      const report = await this.#currentMask().then(
        (mask) => new Turn(bench, assignment, mask).take(controller),
        (error: unknown): Report | undefined =>
          // An outage has cost the lease by now, and the task goes back with that.
          error instanceof UnreachableError
            ? undefined
            : {
                task,
                outcome: { kind: 'failed', error: messageOf(error), mayRetry: true },
                log: [],
              },
      );
      this.#turns.delete(controller);
      if (executes) this.#rightOfWay.noteOperator();
      if (report) this.reports.push(report);
    });
  }

  stop(taskKey: number, reason: StopReason): void {
    for (const [controller, { task }] of this.#turns) {
      if (task.id === taskKey) controller.abort(new Error(STOP_MESSAGES[reason]));
    }
  }

  deliver(notice: Notice): void {
    const controller = new AbortController();
    this.#deliveries.add(controller);
    this.#track(async () => {
      const mask = await this.#currentMask().catch(() => this.#mask.mask);
      await this.parts.carry(notice, { mask, signal: controller.signal });
      this.#deliveries.delete(controller);
    });
  }

  /** Cuts everything short. Tasks start again later, and outside jobs are left running. */
  abortAll(message: string): void {
    for (const controller of [...this.#turns.keys(), ...this.#deliveries]) {
      controller.abort(new Error(message));
    }
  }

  async idle(): Promise<void> {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }

  #track(work: () => Promise<void>): void {
    const pending = work().then(() => {
      this.#pending.delete(pending);
      this.parts.onProgress();
    });
    this.#pending.add(pending);
  }

  /** Every known secret is masked, not only those a task asks for: it can print its environment. */
  async #currentMask(): Promise<SecretMask> {
    const secrets = await this.parts.bench.vault.secrets();
    if (secrets !== this.#mask.secrets) this.#mask = { secrets, mask: new SecretMask(secrets) };
    return this.#mask.mask;
  }
}

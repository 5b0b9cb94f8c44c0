import * as luxon from 'luxon';
import type { Registry } from '../authoring/define.ts';
import { MAX_TIMER_MS, unlessAborted, within } from '../core/abort.ts';
import { messageOf, UnstoppableError } from '../core/errors.ts';
import { type Failure, failureOf, settle, type Settled } from '../core/failure.ts';
import type { Json } from '../core/json.ts';
import { maskJson } from '../core/mask-json.ts';
import type { SecretMask } from '../core/secret-mask.ts';
import type { TaskSpec } from '../core/spec.ts';
import { STOP_MESSAGES } from '../core/states.ts';
import { readAttempt } from '../store/attempts.ts';
import type { Assignment, Outcome, Phase, Report } from '../store/handover.ts';
import { saveLogChunks } from '../store/logs.ts';
import { findTaskAtEpoch, updateTask } from '../store/tasks.ts';
import { AttemptLog } from './attempt-log.ts';
import { createContext, type Services } from './context.ts';
import { factsOf } from './facts.ts';
import { inLightRunner, inRunner, type RunnerSupply } from './in-runner.ts';
import { JobRecord } from './job-record.ts';
import {
  giveUpWaiting,
  outcomeOfFailure,
  type TimeLimit,
  timeLimitOf,
  waitOrTimeOut,
} from './outcome.ts';
import { perform, type Progress } from './perform.ts';
import { renderOptions, type RenderSources } from './render.ts';
import { type Backing, createServices } from './services.ts';
import { templateScope } from './template-scope.ts';

/** How long a built-in operator gets to return after an abort, and an outside job to stop. */
const CLEAN_UP_MS = 90_000;
const MAX_NOTE_LENGTH = 4000;

export interface Workbench extends Backing, RunnerSupply {
  builtIns: Registry;
  starter: string;
  dagFolder: string;
  env: NodeJS.ProcessEnv;
}

/** One turn of work on an attempt: an execution, or one check, poll or stop. */
export class Turn {
  readonly #spec: TaskSpec;
  readonly #log: AttemptLog;
  readonly #services: Services;
  readonly #skipped: Set<string>;
  readonly #job: JobRecord;

  constructor(
    private readonly bench: Workbench,
    private readonly assignment: Assignment,
    private readonly mask: SecretMask,
  ) {
    const { run, task, attempt } = assignment;
    this.#spec = run.graph.task(task.taskId);
    this.#log = new AttemptLog(mask, {
      length: attempt.logLength,
      save: (chunks) =>
        bench.store.write(
          async (tx) => {
            if (await findTaskAtEpoch(tx, task)) await saveLogChunks(tx, attempt.id, chunks);
          },
          { isRoutine: () => true },
        ),
    });
    const made = createServices(bench, { run, task, mask });
    this.#services = made.services;
    this.#skipped = made.skipped;
    this.#job = new JobRecord(bench.store, { task, attempt }, mask);
  }

  /** Never rejects. Aborting `controller` asks the work to stop. */
  async take(controller: AbortController): Promise<Report> {
    const { task, attempt } = this.assignment;
    if (attempt.logLength === 0) {
      this.#log.line(`Try ${attempt.tryNumber} of ${this.#spec.type} on ${attempt.host}.`);
    }
    const outcome = await this.#decide(controller).catch((error: unknown) =>
      this.#failed(failureOf(error)),
    );
    if (outcome.kind === 'success') this.#log.line('Succeeded.');
    if (outcome.kind === 'skipped') this.#log.line(`Skipped: ${outcome.note}`);
    if (outcome.kind === 'stopped') this.#log.line('Stopped.');
    if (outcome.kind === 'lost') this.#log.line('The task starts again, and spends no retry.');
    if ('error' in outcome) this.#log.line(`Failed: ${outcome.error}`);
    return { task, outcome, log: await this.#log.close() };
  }

  async #decide(controller: AbortController): Promise<Outcome> {
    const { phase, task } = this.assignment;
    const job = this.#job;
    if (phase === 'stop') {
      if (task.stopReason) this.#log.line(`${STOP_MESSAGES[task.stopReason]} Stopping its job.`);
      return this.#afterStoppingJob({ kind: 'stopped' });
    }
    if (phase === 'execute' && task.unstopped !== null) await this.#stopEarlierJob(task.unstopped);

    const { settled, expired } = await this.#performInTime(controller);
    const progress = 'value' in settled ? settled.value : undefined;
    const handle = progress?.done === false ? progress.handle : undefined;
    job.handle = handle ?? job.handle;
    if ('failure' in settled && settled.failure.name === 'UnstoppableError') {
      return this.#failed(settled.failure);
    }

    // A user's function may return merely because it was told to stop, which is no success.
    const isDone = progress?.done === true && (phase !== 'execute' || !this.#spec.userCode);
    if (isDone || !controller.signal.aborted) {
      const outcome =
        'value' in settled ? await this.#outcomeOf(settled.value) : this.#failed(settled.failure);
      // A try can fail while its job is alive and well, and no other may start beside that.
      const isInOrder = outcome.kind === 'success' || outcome.kind === 'waiting';
      return isInOrder ? outcome : this.#afterStoppingJob(outcome);
    }
    if (expired) return this.#afterStoppingJob(expired.outcome);
    if (phase === 'execute' && job.handle === null) {
      this.#log.line(messageOf(controller.signal.reason));
      return { kind: 'stopped' };
    }
    // The job or the wait goes on, for whoever looks next: the scheduler knows if it must stop.
    return { kind: 'waiting', dueAt: this.bench.store.now(), note: task.note, handle };
  }

  async #performInTime(
    controller: AbortController,
  ): Promise<{ settled: Settled<Progress>; expired?: TimeLimit }> {
    const { store } = this.bench;
    const limit = timeLimitOf(this.assignment, store.now());
    let expired: TimeLimit | undefined;
    let timer: NodeJS.Timeout | undefined;
    (function watch(): void {
      if (!limit || controller.signal.aborted) return;
      const left = limit.at - store.now();
      if (left > 0) return void (timer = setTimeout(watch, Math.min(left, MAX_TIMER_MS)));
      expired = limit;
      controller.abort(new Error('The task timed out.'));
    })();
    const settled = await this.#perform(this.assignment.phase, controller.signal);
    clearTimeout(timer);
    return { settled, expired };
  }

  async #perform(phase: Phase, signal: AbortSignal, job = this.#job): Promise<Settled<Progress>> {
    const { bench, assignment } = this;
    const { run, task, attempt } = assignment;
    const facts = factsOf(
      run,
      { taskId: task.taskId, tryNumber: attempt.tryNumber },
      bench.dagFolder,
    );
    const { dagDir } = facts;
    const sources: RenderSources = {
      scope: () => templateScope(run, facts, this.#services, this.mask),
      bundle: () => bench.bundles.open(run.bundle),
      dagDir,
    };
    // Built-in operators stop a job from its handle, so a template that fails cannot orphan it.
    const needsOptions = phase !== 'stop' || this.#spec.userCode;
    const rendered = await settle(async () =>
      needsOptions ? renderOptions(this.#spec, sources) : null,
    );
    if ('failure' in rendered) return rendered;
    if (signal.aborted) return { failure: failureOf(signal.reason) };
    const step = { phase, options: rendered.value, handle: job.handle };
    const services = { ...this.#services, ...job.services };
    const { openSink } = this.#log;
    if (this.#spec.userCode) {
      const request = { run, dagDir, services, openSink, signal };
      const isLight = phase === 'execute' && bench.sketches.maySuit(run, task.taskId);
      return (isLight ? inLightRunner : inRunner)(bench, request, (api) =>
        api.perform(step, facts),
      );
    }
    const definition = bench.builtIns.get(this.#spec.type);
    if (!definition) return { failure: failureOf(`This Howdah has no ${this.#spec.type}.`) };
    const line = (message: string): void => this.#log.line(message);
    const supervision = { starter: bench.starter, env: bench.env, signal, openSink, line };
    const context = createContext(facts, services, { ...supervision, luxon: () => luxon });
    const pending = settle(() => perform(definition, step, context));
    const settled = (await unlessAborted(pending, signal)) ?? (await within(CLEAN_UP_MS, pending));
    return (
      settled ?? { failure: failureOf(new UnstoppableError('The task did not stop in time.')) }
    );
  }

  /** The outcome once the job, if there is one, has ended. It may turn out to have succeeded. */
  async #afterStoppingJob(outcome: Outcome): Promise<Outcome> {
    if (this.#job.handle === null) return outcome;
    const stopped = await this.#perform('stop', AbortSignal.timeout(CLEAN_UP_MS));
    const cause = 'error' in outcome ? `${outcome.error} ` : '';
    if ('value' in stopped) {
      const reply = stopped.value;
      const isFinal = outcome.kind === 'failed' && !outcome.mayRetry;
      if (outcome.kind === 'skipped') return outcome;
      if (reply.done) return this.#outcomeOf(reply);
      if (!reply.failed || isFinal) return outcome;
      const error = `${cause}${reply.note ?? 'The outcome of its job is unknown.'}`;
      return { kind: 'failed', error: this.#shown(error), mayRetry: false };
    }
    const error = `${cause}Its job could not be stopped, and may still be running: ${stopped.failure.message}`;
    return { kind: 'unstoppable', error: this.#shown(error) };
  }

  /** Rejects unless the job that an earlier try could not stop has now ended. */
  async #stopEarlierJob(attemptKey: number): Promise<void> {
    const { store } = this.bench;
    const { task } = this.assignment;
    const attempt = await readAttempt(store.db, attemptKey);
    if (attempt.handle !== null) {
      this.#log.line(`Stopping the job of try ${attempt.tryNumber} first.`);
      const job = new JobRecord(store, { task, attempt }, this.mask);
      const stopped = await this.#perform('stop', AbortSignal.timeout(CLEAN_UP_MS), job);
      if ('failure' in stopped) {
        throw new UnstoppableError(
          `The job of try ${attempt.tryNumber} may still be running, so no other was started: ` +
            `${stopped.failure.message} If you know that it has ended, mark the task as failed ` +
            'and then clear it.',
        );
      }
    }
    await store.write(async (tx) => {
      if (await findTaskAtEpoch(tx, task)) await updateTask(tx, task, { unstopped: null });
    });
  }

  async #outcomeOf(progress: Progress): Promise<Outcome> {
    const note = progress.note === undefined ? null : this.#shown(progress.note);
    if (!progress.done && progress.failed) return giveUpWaiting(this.assignment, note);
    if (note !== null && note !== this.assignment.task.note) this.#log.line(note);
    if (!progress.done && progress.restart) return { kind: 'lost' };
    if (!progress.done)
      return waitOrTimeOut(this.assignment, { ...progress, note }, this.bench.store.now());
    // Everyone sees the masked result, while downstream tasks get the true one.
    const result = JSON.stringify(maskJson(JSON.parse(progress.result) as Json, this.mask));
    const sealedResult =
      result === progress.result ? null : await this.bench.vault.seal(progress.result);
    return { kind: 'success', result, sealedResult, skip: [...this.#skipped] };
  }

  #failed({ name, message, frames }: Failure): Outcome {
    const outcome = outcomeOfFailure(name, this.#shown(message));
    if (this.#spec.userCode && outcome.kind === 'failed' && frames.length > 0) {
      this.#log.line([`${name}: ${message}`, ...frames.map(({ text }) => text)].join('\n'));
    }
    return outcome;
  }

  #shown(text: string): string {
    const masked = this.mask.mask(text);
    return masked.length > MAX_NOTE_LENGTH ? `${masked.slice(0, MAX_NOTE_LENGTH)}…` : masked;
  }
}

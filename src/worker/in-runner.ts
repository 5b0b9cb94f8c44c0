import type { BirpcReturn } from 'birpc';
import type { BundleCache } from '../bundles/cache.ts';
import { unlessAborted } from '../core/abort.ts';
import { messageOf } from '../core/errors.ts';
import { failureOf, type Settled } from '../core/failure.ts';
import { specDifference } from '../core/spec-difference.ts';
import type { Run } from '../store/runs.ts';
import type { Services } from './context.ts';
import type { Sink } from './processes/run-program.ts';
import type { Controls, Performer, RunnerApi, SketcherApi } from './runner/protocol.ts';
import type { Runner } from './runner/runner.ts';
import type { Spares } from './runner/spares.ts';
import { redirectImports } from './sketch/redirect.ts';
import type { Sketches } from './sketch/sketches.ts';

export interface RunnerSupply {
  bundles: BundleCache;
  runners: Spares<RunnerApi>;
  sketchers: Spares<SketcherApi>;
  sketches: Sketches;
}

export interface RunnerJob {
  run: Run;
  dagDir: string;
  services: Services;
  openSink: () => Sink;
  signal: AbortSignal;
}

type Request<Api extends Controls, T> = (api: BirpcReturn<Api>) => Promise<Settled<T>>;

/** Gives `use` a fresh runner until it has answered or the job is stopped, and then ends that. */
async function useOnce<Api extends Controls, Answer>(
  spares: Spares<Api>,
  { services, openSink, signal }: RunnerJob,
  use: (runner: Runner<Api>) => Promise<Answer>,
): Promise<Answer | Settled<never>> {
  const runner = spares.take();
  runner.attach(services, openSink);
  try {
    const pending = use(runner).catch((error: unknown) => ({ failure: failureOf(error) }));
    const answer =
      (await unlessAborted(pending, signal)) ??
      (await runner.abort(messageOf(signal.reason), pending));
    return answer ?? { failure: failureOf(signal.reason) };
  } finally {
    await runner.end();
  }
}

/** Loads a run's pinned code in a runner, and makes one request of it. */
export function inRunner<T>(
  { runners, bundles }: RunnerSupply,
  job: RunnerJob,
  request: Request<RunnerApi, T>,
): Promise<Settled<T>> {
  const { run, dagDir, signal } = job;
  return useOnce(runners, job, async (runner) => {
    const file = await bundles.compiled(run.bundle, dagDir);
    const loaded = await runner.call((api) => api.describe(file));
    if ('failure' in loaded) return loaded;
    const spec = loaded.value.find(({ dagId }) => dagId === run.dagId);
    const difference = spec ? specDifference(run.graph.dag, spec) : 'the DAG is not there';
    if (difference) {
      throw new Error(
        `The DAG file gives a different DAG here than when the run began: ${difference}. ` +
          'Its top-level code must not depend on the time, on chance or on the node.',
      );
    }
    signal.throwIfAborted();
    return runner.call(request);
  });
}

/**
 * As `inRunner`, but in a light runner if the file's sketch shows the run's DAG. Otherwise the
 * function has not been called, and a full runner decides whether something is wrong.
 */
export async function inLightRunner<T>(
  supply: RunnerSupply,
  job: RunnerJob,
  request: Request<Performer, T>,
): Promise<Settled<T>> {
  const { sketchers, sketches, bundles } = supply;
  const { run, dagDir, signal } = job;
  const answer = await useOnce(sketchers, job, async (runner) => {
    const file = await bundles.rewritten(run.bundle, dagDir, redirectImports);
    signal.throwIfAborted();
    if (file === undefined) return 'unsuited';
    const sketch = await runner.call((api) => api.sketch(file));
    const isSuited = 'value' in sketch && (await sketches.showsDagOf(run, sketch.value));
    signal.throwIfAborted();
    return isSuited ? runner.call(request) : 'unsuited';
  });
  if (answer !== 'unsuited') return answer;
  sketches.giveUp(run);
  return inRunner(supply, job, request);
}

import { join } from 'node:path';
import { Loader } from '../../bundles/loader.ts';
import { orAbort } from '../../core/abort.ts';
import { packageRoot } from '../../core/package-root.ts';
import { type Family, killFamily } from '../../worker/processes/family.ts';
import { identify } from '../../worker/processes/machine.ts';
import type { RunnerApi } from '../../worker/runner/protocol.ts';
import { Runner, type RunnerSetup } from '../../worker/runner/runner.ts';
import type { Settings } from '../settings.ts';

export function runnerSetup(
  program: 'runner' | 'sketcher',
  { env }: Settings,
  starter: string,
): RunnerSetup {
  return { script: join(packageRoot, `dist/lib/${program}.js`), starter, env };
}

/** `starter` ties its children to a member, so that they are ended if that member is lost. */
export function openLoader(settings: Settings, starter: string): Loader {
  return new Loader(() => {
    const runner = new Runner<RunnerApi>(runnerSetup('runner', settings, starter));
    return {
      ready: runner.ready,
      describe: (file) => runner.call((api) => api.describe(file)),
      end: () => runner.end(),
    };
  }, settings.loadTimeout);
}

export async function withLoader<T>(
  settings: Settings,
  work: (loader: Loader) => Promise<T>,
  { signal }: { signal?: AbortSignal } = {},
): Promise<T> {
  const starter = identify().id;
  const loader = openLoader(settings, starter);
  const stopGuarding = killOnExit({ starter });
  try {
    return await (signal ? orAbort(work(loader), signal) : work(loader));
  } finally {
    await loader.close();
    stopGuarding();
  }
}

/** Children lead their own process groups, so nothing else would end them if this process left. */
export function killOnExit(family: Family): () => void {
  const kill = (): void => killFamily(family);
  process.on('exit', kill);
  return () => void process.off('exit', kill);
}

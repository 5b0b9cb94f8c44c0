import { createRequire } from 'node:module';
import type { BuildOptions, BuildResult, SameShape } from 'esbuild';
import pLimit from 'p-limit';

const IDLE_MS = 2000;

const limit = pLimit(8);
let idleTimer: NodeJS.Timeout | undefined;

/** Builds a few at a time, and ends esbuild's own process when there is nothing more to build. */
export async function withEsbuild<Options extends BuildOptions>(
  options: SameShape<BuildOptions, Options>,
): Promise<BuildResult<Options>> {
  // To import it, Node would first scan all its text for the names that it exports.
  const { build, stop } = createRequire(import.meta.url)('esbuild') as typeof import('esbuild');
  try {
    return await limit(() => build<Options>(options));
  } finally {
    clearTimeout(idleTimer);
    idleTimer = setTimeout(() => void (limit.activeCount === 0 && stop()), IDLE_MS).unref();
  }
}

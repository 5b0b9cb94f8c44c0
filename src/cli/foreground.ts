import { formatInstant } from '../core/dates.ts';
import type { JsonObject } from '../core/json.ts';
import type { SecretMask } from '../core/secret-mask.ts';
import { requirePools } from '../scheduler/actions/pools.ts';
import { runDateOf } from '../scheduler/actions/run-date.ts';
import { type RunView, summarizeRun, viewRun } from '../scheduler/actions/run-view.ts';
import { type Taken, takeRun } from '../scheduler/actions/take-run.ts';
import { readRun } from '../store/runs.ts';
import { identify } from '../worker/processes/machine.ts';
import { Spawner } from '../worker/processes/spawner.ts';
import { loadVersion } from './engine/find-dag.ts';
import { runOwnRuns } from './engine/own-runs.ts';
import { explainFailures } from './explain-failures.ts';
import { type Home, maskOf, withHome } from './home.ts';
import { say } from './output.ts';
import { showProgress } from './progress.ts';
import { runHeading } from './run-text.ts';
import type { Settings } from './settings.ts';

export interface ForegroundOptions {
  date?: string;
  conf?: JsonObject;
  slots?: number;
  /** Start an unfinished run over, rather than resuming it. */
  restart?: boolean;
  /** Print nothing. */
  quiet?: boolean;
  signal: AbortSignal;
}

function introduce({ run, how }: Taken, currentBundle: string, mask: SecretMask): void {
  say(runHeading(summarizeRun(run, mask)));
  if (how === 'repeated') say('This date has run before. Running it again from the start.');
  if (how === 'resumed') say('Resuming: tasks that have finished do not run again.');
  if (run.bundle !== currentBundle) {
    say('The run keeps the version that it began with. Add --restart to use the edited one.');
  }
  if (run.logicalDate === run.intervalStart && run.intervalEnd > Date.now()) {
    say(
      `This interval lasts until ${formatInstant(run.intervalEnd)}. The schedule will not repeat it.`,
    );
  }
  say('');
}

async function runAtHome(
  home: Home,
  idOrFile: string,
  options: ForegroundOptions,
): Promise<RunView> {
  const { db } = home.store;
  const { date, conf, restart, slots, quiet, signal } = options;
  const identity = identify();
  // It starts while the DAG loads, so that the first task need not wait for it.
  Spawner.of(identity.id);
  const version = await loadVersion(home, idOrFile, signal);
  const runDate = runDateOf(version, date, Date.now());
  const mask = await maskOf(home);
  const taken = await runOwnRuns(home, {
    async take(tx, owner, now) {
      const result = await takeRun(tx, { version, ...runDate, conf, restart, owner }, now);
      // The service would wait for a pool to be created, but a command should not hang for that.
      await requirePools(tx, result.run.graph.dag.tasks);
      return result;
    },
    watch(result) {
      if (quiet) return () => Promise.resolve();
      introduce(result, version.bundle, mask);
      return showProgress(db, result.run.id);
    },
    say: quiet ? () => undefined : say,
    identity,
    slots,
    signal,
  });
  const run = await readRun(db, taken.run.id);
  if (!quiet) await explainFailures(db, run);
  if (!quiet && run.state === 'interrupted') {
    say(
      `Interrupted. Resume with: howdah run ${idOrFile} --date ${formatInstant(run.logicalDate)}`,
    );
  }
  return viewRun(db, run, mask);
}

/** Runs one run to its end in this process, with progress and failures on standard error. */
export function runInForeground(
  settings: Settings,
  idOrFile: string,
  options: ForegroundOptions,
): Promise<RunView> {
  return withHome((home) => runAtHome(home, idOrFile, options), settings);
}

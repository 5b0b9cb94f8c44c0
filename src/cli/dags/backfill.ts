import { setTimeout as sleep } from 'node:timers/promises';
import {
  type BackfillRange,
  type BackfillRequest,
  type BackfillStep,
  backfillDetails,
  cancelBackfill,
  planBackfill,
  requestBackfill,
  startBackfill,
  unfinishedRuns,
  viewStep,
} from '../../scheduler/actions/backfill.ts';
import { requirePools } from '../../scheduler/actions/pools.ts';
import { summarizeRun } from '../../scheduler/actions/run-view.ts';
import { whyQueued } from '../../scheduler/actions/why.ts';
import { readRun } from '../../store/runs.ts';
import type { Db, RunRow } from '../../store/tables.ts';
import { listTasks } from '../../store/tasks.ts';
import { record, recordCommand } from '../audit.ts';
import { awaitStops } from '../await-stops.ts';
import { currentVersion } from '../engine/find-dag.ts';
import { isServiceLive, recoverFirst } from '../engine/liveness.ts';
import { runOwnRuns } from '../engine/own-runs.ts';
import { explainFailures } from '../explain-failures.ts';
import { type Home, maskOf, withHome } from '../home.ts';
import { interruptSignal } from '../interrupt.ts';
import { formatTable, plural, report, say } from '../output.ts';
import { keepRefreshing, stallWatch } from '../progress.ts';
import { countStates, symbolOf } from '../run-text.ts';
import { intervalText } from './interval-text.ts';

interface BackfillOptions extends Omit<BackfillRange, 'version'> {
  slots?: number;
  cancel?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

type Started = Awaited<ReturnType<typeof startBackfill>>;

const start: typeof startBackfill = async (tx, request, now) => {
  const { dagId } = request.version;
  const deed = { action: 'backfill.start', dagId, details: backfillDetails(request) };
  await recordCommand(tx, deed, now);
  return startBackfill(tx, request, now);
};

function stepText({ action, existing }: BackfillStep): string {
  if (action === 'too_early') return 'left out: it has not ended yet';
  return existing ? `${action} (${existing.state})` : action;
}

/** Every run in the range, whether this backfill queued it or found it there. */
function runsOf(db: Db, dagId: string, steps: BackfillStep[]): Promise<RunRow[]> {
  const dates = steps
    .filter(({ action }) => action !== 'too_early')
    .map(({ interval }) => interval.start);
  const query = db.selectFrom('runs').selectAll().where('dagId', '=', dagId);
  return query.where('logicalDate', 'in', dates).orderBy('logicalDate').execute();
}

function showProgress(db: Db, dagId: string, { id, steps }: Started): () => Promise<void> {
  const kept = steps.filter(({ action }) => action === 'keep').length;
  const early = steps.filter(({ action }) => action === 'too_early').length;
  const total = steps.length - kept - early;
  say(`Backfilling ${plural(total, 'run')} of "${dagId}".`);
  if (kept > 0) say(`Leaving ${plural(kept, 'existing run')} alone. See --rerun.`);
  if (early > 0) say(`Leaving out ${plural(early, 'interval')} whose end is still to come.`);
  const said = new Set<number>();
  let obstacle: string | undefined;
  const whyStalled = stallWatch(db);
  return keepRefreshing(async () => {
    const runs = (await runsOf(db, dagId, steps)).filter(({ backfill }) => backfill === id);
    const first =
      runs.find(({ state }) => state === 'running') ?? runs.find(({ state }) => state === 'queued');
    if (first) {
      const run = await readRun(db, first.id);
      const reason =
        run.state === 'queued'
          ? await whyQueued(db, run)
          : await whyStalled(run, await listTasks(db, run.id));
      if (reason !== undefined && reason !== obstacle) say(`${run.runId}: ${(obstacle = reason)}`);
    }
    for (const run of runs) {
      if (run.endedAt === null || said.has(run.id)) continue;
      said.add(run.id);
      say(
        `${symbolOf(run.state, process.stderr)} [${said.size}/${total}] ${run.runId} ${run.state}`,
      );
    }
  });
}

async function followService(
  home: Home,
  request: BackfillRequest,
  signal: AbortSignal,
): Promise<Started> {
  const { store } = home;
  const { dagId } = request.version;
  const started = await store.write((tx, now) => start(tx, { ...request, owner: null }, now));
  const stop = showProgress(store.db, dagId, started);
  const unfinished = store.db
    .selectFrom('runs')
    .select('id')
    .where('state', 'in', ['queued', 'running'])
    .where('backfill', '=', started.id)
    .limit(1);
  let wasLive = true;
  while (!signal.aborted && (await unfinished.executeTakeFirst())) {
    const isLive = await isServiceLive(store.db);
    if (wasLive && !isLive) say('The service has stopped. The backfill goes on when it is back.');
    wasLive = isLive;
    await sleep(200);
  }
  await stop();
  if (signal.aborted)
    say('The service goes on with the backfill. To stop it, repeat this with --cancel.');
  return started;
}

async function cancelRange(
  home: Home,
  request: BackfillRequest,
  { json, dryRun }: BackfillOptions,
): Promise<void> {
  const { store } = home;
  const { dagId } = request.version;
  if (!dryRun) await recoverFirst(home);
  const steps = await planBackfill(store.db, request, Date.now());
  const chosen = unfinishedRuns(steps);
  if (!dryRun) {
    await cancelBackfill(store, chosen);
    await record(home, { action: 'backfill.cancel', dagId, details: backfillDetails(request) });
    await awaitStops(home, chosen);
  }
  const ids = new Set(chosen.map(({ id }) => id));
  const runs = (await runsOf(store.db, dagId, steps)).filter(({ id }) => ids.has(id));
  const mask = await maskOf(home);
  const text = `${dryRun ? 'Would cancel' : 'Cancelled'} ${plural(runs.length, 'run')} of "${dagId}".`;
  report(
    json,
    runs.map((run) => summarizeRun(run, mask)),
    text,
  );
}

export function backfill(idOrFile: string, options: BackfillOptions): Promise<void> {
  const signal = interruptSignal();
  const { json, dryRun, cancel, slots, ...range } = options;
  return withHome(async (home) => {
    const { db } = home.store;
    const version = await currentVersion(home, idOrFile);
    const request = await requestBackfill({ ...range, version });
    if (cancel) return cancelRange(home, request, options);
    if (dryRun) {
      const steps = await planBackfill(db, request, Date.now());
      return report(
        json,
        steps.map(viewStep),
        formatTable(steps.map((step) => [intervalText(step.interval), stepText(step)])),
      );
    }
    await requirePools(db, version.graph.dag.tasks);
    const { id, steps } = (await isServiceLive(db))
      ? await followService(home, request, signal)
      : await runOwnRuns(home, {
          take: (tx, owner, now) => start(tx, { ...request, owner }, now),
          watch: (started) => showProgress(db, version.dagId, started),
          say,
          slots,
          signal,
        });
    const runs = await runsOf(db, version.dagId, steps);
    const failed = runs.find(({ state, backfill }) => state === 'failed' && backfill === id);
    if (failed) await explainFailures(db, await readRun(db, failed.id));
    const mask = await maskOf(home);
    const summaries = runs.map((run) => summarizeRun(run, mask));
    report(json, summaries, `${version.dagId}: ${countStates(runs) || 'no runs'}.`);
    if (runs.some(({ state }) => state !== 'success')) process.exitCode = 1;
  });
}

import { UsageError } from '../../core/errors.ts';
import {
  clearTasks,
  markTasks,
  mendingDetails,
  type Selected,
  type Selection,
  selectTasks,
  stoppedBy,
  viewMended,
} from '../../scheduler/actions/mend.ts';
import type { Deed } from '../../store/audit.ts';
import { findDag, type Version } from '../../store/dags.ts';
import type { Db } from '../../store/tables.ts';
import { ask, canAsk } from '../ask.ts';
import { audited } from '../audit.ts';
import { awaitStops } from '../await-stops.ts';
import { currentVersion } from '../engine/find-dag.ts';
import { recoverFirst } from '../engine/liveness.ts';
import { type Home, withHome } from '../home.ts';
import { formatTable, plural, report, say } from '../output.ts';
import { sayIfHeld } from '../say-if-held.ts';
import { type RunChoice, selectRun } from '../select.ts';

type Mark = 'success' | 'failed';

interface MendOptions extends RunChoice, Omit<Selection, 'run' | 'id'> {
  latest?: boolean;
  state?: Mark;
  dryRun?: boolean;
  yes?: boolean;
  json?: boolean;
}

interface Mending {
  verb: [present: string, past: string];
  selection: Selection;
  version?: Version;
  deed: Deed;
  apply: (tx: Db, now: number) => Promise<Selected[]>;
}

function textOf(verb: string, selected: Selected[]): string {
  const rows = viewMended(selected).tasks.map(({ dagId, runId, taskId, was }) => [
    dagId,
    runId,
    taskId,
    `was ${was}`,
  ]);
  const total = `${verb} ${plural(rows.length, 'task')} in ${plural(selected.length, 'run')}.`;
  return rows.length > 0 ? `${formatTable(rows)}\n${total}` : total;
}

async function mend(home: Home, mending: Mending, options: MendOptions): Promise<Selected[]> {
  const { store } = home;
  const { deed } = mending;
  const [present, past] = mending.verb;
  const preview = await selectTasks(store.db, mending.selection, mending.version);
  if (options.dryRun) {
    report(options.json, viewMended(preview), textOf(`Would ${present}`, preview));
    return [];
  }
  if (preview.length > 1 && !options.yes && canAsk()) {
    say(textOf(`About to ${present}`, preview));
    if ((await ask('Go on? [y/N]')) !== 'y') throw new Error('Nothing was changed.');
  }
  await recoverFirst(home);
  const selected = await audited<Selected[]>(
    home,
    (done) => ({
      ...deed,
      details: { ...deed.details, ...mendingDetails(mending.selection, done) },
    }),
    mending.apply,
  );
  const runs = selected.map(({ run }) => run);
  await awaitStops(home, runs);
  report(options.json, viewMended(selected), textOf(past, selected));
  const waiting = selected.filter(({ run }) => run.state === 'queued' && run.owner === null);
  for (const dagId of new Set(waiting.map(({ run }) => run.dagId))) {
    const isBackfill = waiting.every(({ run }) => run.dagId !== dagId || run.backfill !== null);
    await sayIfHeld(home, dagId, { isBackfill });
  }
  return selected;
}

export function clear(dag: string, id: string, options: MendOptions): Promise<void> {
  return withHome(async (home) => {
    const run = await selectRun(home, dag, options);
    const version = options.latest ? await currentVersion(home, dag) : undefined;
    const selection = { ...options, run: run.id, id };
    const apply: Mending['apply'] = (tx, now) => clearTasks(tx, { selection, version }, now);
    const details = { latest: options.latest };
    const deed = { action: 'task.clear', dagId: run.dagId, target: run.runId, details };
    const cleared = await mend(
      home,
      { verb: ['clear', 'Cleared'], selection, version, deed, apply },
      options,
    );
    const left = await Promise.all(cleared.map((selected) => stoppedBy(home.store.db, selected)));
    if (left.flat().length > 0) {
      say('Tasks after it stay upstream_failed. Add --downstream to run those too.');
    }
    const current = await findDag(home.store.db, run.dagId);
    if (!version && cleared.length > 0 && current?.bundle !== run.bundle) {
      say('The run keeps the version that it began with. Add --latest to use the edited one.');
    }
  });
}

export function mark(
  dag: string,
  id: string,
  given: Mark | undefined,
  options: MendOptions,
): Promise<void> {
  const state = given ?? options.state;
  if (!state) throw new UsageError(`Name the state: howdah tasks mark ${dag} ${id} success|failed`);
  return withHome(async (home) => {
    const run = await selectRun(home, dag, options);
    const selection = { ...options, run: run.id, id };
    const deed = { action: 'task.mark', dagId: run.dagId, target: run.runId, details: { state } };
    const apply: Mending['apply'] = (tx, now) => markTasks(tx, { selection, state }, now);
    await mend(
      home,
      { verb: [`mark as ${state}`, `Marked as ${state}`], selection, deed, apply },
      options,
    );
  });
}

import { existsSync } from 'node:fs';
import { DateTime } from 'luxon';
import { Catalogue } from '../../bundles/catalogue.ts';
import { listDagFiles } from '../../bundles/dag-files.ts';
import { EDITOR_FILE } from '../../core/editor-file.ts';
import { UsageError } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import { maskJson } from '../../core/mask-json.ts';
import { type DagSummary, plannedRuns, summarizeDag } from '../../scheduler/actions/dag-view.ts';
import { readGraph } from '../../store/bundles.ts';
import { listDags, readDag } from '../../store/dags.ts';
import { listLoadErrors } from '../../store/load-errors.ts';
import { withLoader } from '../engine/children.ts';
import { currentVersion } from '../engine/find-dag.ts';
import { isServiceLive } from '../engine/liveness.ts';
import { type Home, maskOf, withHome } from '../home.ts';
import { interruptSignal } from '../interrupt.ts';
import { formatTable, oneLine, report, say } from '../output.ts';

const MOST_NEXT_RUNS = 10_000;

interface Options {
  json?: boolean;
}

/** Does once what the service does all the time. */
async function readFolder(home: Home): Promise<void> {
  const { settings, store } = home;
  // A worker node has no DAG files, which is no sign that the DAGs were deleted.
  if (store.queue && !existsSync(settings.dagFolder)) return;
  const { files } = await listDagFiles(settings.dagFolder);
  if (store.queue && files.length === 0) return;
  const loaded = await withLoader(
    settings,
    (loader) => Promise.all(files.map((file) => loader.load(file))),
    { signal: interruptSignal() },
  );
  const mask = await maskOf(home);
  const catalogue = new Catalogue(settings.dagFolder);
  await store.write((tx, now) => catalogue.apply(tx, { files: new Set(files), loaded }, mask, now));
}

function statusOf({ file, present, paused, error }: DagSummary): string {
  if (!present) return file === EDITOR_FILE ? 'out of service' : 'not in folder';
  return (paused ? 'paused' : 'active') + (error === null ? '' : ', file broken');
}

export function list({ json }: Options): Promise<void> {
  return withHome(async (home) => {
    const { db } = home.store;
    if (!(await isServiceLive(db))) await readFolder(home);
    const errors = new Map((await listLoadErrors(db)).map(({ file, message }) => [file, message]));
    const dags: DagSummary[] = [];
    for (const dag of await listDags(db)) {
      const spec = (await readGraph(db, dag.bundle)).dag;
      dags.push(await summarizeDag(db, { dag, spec, error: errors.get(dag.file) }, Date.now()));
    }
    const rows = dags.map((dag) => [
      dag.dagId,
      statusOf(dag),
      dag.schedule ?? 'none',
      dag.nextRun?.runAfter ?? '',
      dag.file,
    ]);
    const table = formatTable([['DAG', 'STATUS', 'SCHEDULE', 'NEXT RUN', 'FILE'], ...rows]);
    report(
      json,
      dags,
      dags.length > 0 ? table : `There are no DAGs in ${home.settings.dagFolder}.`,
    );
    for (const message of errors.values()) say(`✗ ${oneLine(message)}`);
  });
}

export function show(idOrFile: string, { json }: Options): Promise<void> {
  return withHome(async (home) => {
    const { db } = home.store;
    const { graph, ...version } = await currentVersion(home, idOrFile);
    const spec = graph.dag;
    const dag = { ...(await readDag(db, version.dagId)), ...version };
    const error = (await listLoadErrors(db)).find(({ file }) => file === dag.file)?.message;
    const summary = await summarizeDag(db, { dag, spec, error }, Date.now());
    const tasks = spec.tasks.map((task) => {
      const { taskId, type, upstream, triggerRule, retries, pool, queue, owner, options } = task;
      return { taskId, type, upstream, triggerRule, retries, pool, queue, owner, options };
    });
    const { catchup, maxActiveRuns, maxActiveTasks, params } = spec;
    const view = { ...summary, catchup, maxActiveRuns, maxActiveTasks, params, tasks };
    const settings = formatTable([
      ['Status', statusOf(summary)],
      ['File', `${summary.file}, version ${summary.version.slice(0, 8)}`],
      ...(error === undefined ? [] : [['Error', error]]),
      ['Schedule', `${summary.schedule ?? 'none'} (${summary.timezone}), catchup ${catchup}`],
      ['Next run', summary.nextRun?.runAfter ?? 'none'],
      ['Limits', `maxActiveRuns ${maxActiveRuns}, maxActiveTasks ${maxActiveTasks}`],
    ]);
    const rows = tasks.map((task) => [task.taskId, task.type, task.upstream.join(', ')]);
    const heading = oneLine([summary.dagId, summary.description].filter(Boolean).join(': '));
    const text = [heading, settings, formatTable([['TASK', 'TYPE', 'AFTER'], ...rows])].join(
      '\n\n',
    );
    report(json, maskJson(view as unknown as Json, await maskOf(home)), text);
  });
}

export function next(
  idOrFile: string,
  { json, limit }: Options & { limit: number },
): Promise<void> {
  if (limit > MOST_NEXT_RUNS) throw new UsageError(`--limit can be ${MOST_NEXT_RUNS} at most.`);
  return withHome(async (home) => {
    const { db } = home.store;
    const { dagId, graph } = await currentVersion(home, idOrFile);
    const dag = await readDag(db, dagId);
    const zone = graph.dag.timezone;
    const runs = await plannedRuns(db, { dag, spec: graph.dag, limit }, Date.now());
    const local = (iso: string): string =>
      DateTime.fromISO(iso, { zone }).toFormat('yyyy-MM-dd HH:mm:ss');
    const rows = runs.map((run) => [
      local(run.runAfter),
      `${run.intervalStart} → ${run.intervalEnd}`,
      run.logicalDate.slice(0, 10),
      Date.parse(run.runAfter) <= Date.now() ? 'already due' : '',
    ]);
    const table = formatTable([[`STARTS (${zone})`, 'INTERVAL', 'DS'], ...rows]);
    report(json, runs, runs.length > 0 ? table : `DAG "${dagId}" has no more scheduled runs.`);
    if (dag.paused && runs.length > 0)
      say('The DAG is paused, so these wait until it is unpaused.');
  });
}

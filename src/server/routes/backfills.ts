import {
  backfillDetails,
  cancelBackfill,
  planBackfill,
  requestBackfill,
  startBackfill,
  unfinishedRuns,
  viewStep,
} from '../../scheduler/actions/backfill.ts';
import { requirePools } from '../../scheduler/actions/pools.ts';
import { dagAt, servedDagAt } from '../lookup.ts';
import { route } from '../route.ts';
import { Backfill, BackfillPlan, BackfillRange, CancelledRuns } from '../schemas/index.ts';
import { briefOf } from '../views/last-runs.ts';

export const backfillRoutes = [
  route({
    id: 'backfill.start',
    at: 'POST /dags/:dagId/backfill',
    summary: 'Run every interval that starts in a range, even if the DAG is paused',
    needs: 'operator',
    body: Backfill,
    returns: BackfillPlan,
    async handle({ db, params, body: { dryRun, ...range }, now, change }) {
      const request = await requestBackfill({ ...range, version: await servedDagAt(db, params) });
      if (dryRun) return { steps: (await planBackfill(db, request, now)).map(viewStep) };
      await requirePools(db, request.version.graph.dag.tasks);
      const { steps } = await change(
        (tx, at) => startBackfill(tx, { ...request, owner: null }, at),
        () => ({ details: backfillDetails(request) }),
      );
      return { steps: steps.map(viewStep) };
    },
  }),
  route({
    id: 'backfill.cancel',
    at: 'POST /dags/:dagId/backfill/cancel',
    summary: 'Cancel the unfinished backfill runs in a range, and list them as they were',
    needs: 'operator',
    body: BackfillRange,
    returns: CancelledRuns,
    async handle({ backend, db, params, body: { dryRun, ...range }, now, record }) {
      const request = await requestBackfill({ ...range, version: await dagAt(db, params) });
      const runs = unfinishedRuns(await planBackfill(db, request, now));
      if (!dryRun) {
        await cancelBackfill(backend.store, runs);
        await record({ details: backfillDetails(request) });
      }
      return { runs: runs.map(briefOf) };
    },
  }),
];

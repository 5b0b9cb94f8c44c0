import { offerLife } from '../core/leases.ts';
import type { StopReason } from '../core/states.ts';
import type { Assignment, Capacity, Report } from '../store/handover.ts';
import type { JobQueue, Offer } from '../store/job-queue.ts';
import type { Notice } from '../store/notices.ts';
import { runReader } from '../store/runs.ts';
import type { Db } from '../store/tables.ts';
import { type Member, readStanding, updateMember } from '../store/workers.ts';
import { enforceTimeLimits } from './deadlines.ts';
import { Dispatch } from './dispatch.ts';
import { tryToLead } from './leadership.ts';
import { claimNotices } from './notices.ts';
import { expireOffers, queuesOfOffers } from './offers.ts';
import { readProspects } from './prospects.ts';
import { type Ended, recordOutcomes } from './record-outcome.ts';
import type { Machine } from './recover.ts';
import { createDueRuns } from './schedule.ts';
import type { Scope } from './scope.ts';
import { startRuns } from './start-runs.ts';

export const SWEEP_MS = 1000;

export interface Standing {
  /** It creates and starts the service's runs. */
  leading: boolean;
  /** It takes no more tasks. */
  draining: boolean;
}

/** Who holds a round, and what has come in since the last. */
export interface Agenda {
  member: Member;
  scope: Scope;
  machine: Machine;
  /** Given when tasks reach workers through it, rather than straight from the round. */
  queue: JobQueue | undefined;
  admitting: boolean;
  reports: Report[];
  offers: Offer[];
  capacity: Capacity & { notices: number };
  sweepAt: number;
  nextDueAt: number;
}

export interface Round extends Pick<Agenda, 'reports' | 'offers' | 'nextDueAt'> {
  standing: Standing;
  ended: Ended[];
  assignments: Assignment[];
  notices: Notice[];
  sweep?: Sweep;
}

interface Sweep {
  nextAt: number;
  runsStarted: number;
  stops: { id: number; stopReason: StopReason | null }[];
  queuesOnOffer: string[];
}

/** Brings the member's row and the member into agreement. Undefined when it has lost its lease. */
async function checkIn(tx: Db, { member, admitting }: Agenda): Promise<Standing | undefined> {
  const row = await readStanding(tx, member.id);
  if (!row) return undefined;
  const refuses = JSON.stringify(member.refuses);
  if (row.refuses !== refuses) await updateMember(tx, member.id, { refuses });
  if (admitting) return { leading: row.leading === 1, draining: row.draining === 1 };
  if (row.leading || !row.draining) await updateMember(tx, member.id, { leading: 0, draining: 1 });
  return { leading: false, draining: true };
}

async function sweep(tx: Db, agenda: Agenda, standing: Standing, now: number): Promise<Sweep> {
  const { member, scope, admitting, queue } = agenda;
  let nextAt = now + SWEEP_MS;
  let runsStarted = 0;
  if (admitting && member.roles.includes('scheduler')) {
    standing.leading ||= await tryToLead(tx, agenda, now);
  }
  if (standing.leading) nextAt = Math.min(nextAt, await createDueRuns(tx, now));
  if (standing.leading || (admitting && scope.owner !== null)) {
    await enforceTimeLimits(tx, scope, now);
    runsStarted = await startRuns(tx, scope, now);
  }
  await expireOffers(tx, now - offerLife(member.lease));
  const stops = await tx
    .selectFrom('tasks')
    .select(['id', 'stopReason'])
    .where('worker', '=', member.id)
    .where('stopReason', 'is not', null)
    .execute();
  return { nextAt, runsStarted, stops, queuesOnOffer: queue ? await queuesOfOffers(tx) : [] };
}

const endsRun = ({ run }: Ended): boolean => run.endedAt !== null;

/** Whether the round leaves other processes nothing to do that cannot wait for their next sweep. */
export function isRoutine(round: Round | undefined): boolean {
  return !round?.ended.some(endsRun) && !round?.sweep?.runsStarted;
}

/**
 * Stores the outcomes that have come in, and hands out what they made ready. Undefined when the
 * member has lost its lease.
 */
export async function holdRound(tx: Db, agenda: Agenda, now: number): Promise<Round | undefined> {
  const { member, scope, queue, reports, offers, capacity, sweepAt } = agenda;
  const standing = await checkIn(tx, agenda);
  if (!standing) return undefined;

  let readRun = runReader(tx);
  const ended = await recordOutcomes(tx, reports, now, readRun);
  const clockWentBack = now < sweepAt - 2 * SWEEP_MS;
  const sweeping = now >= sweepAt || clockWentBack || ended.some(endsRun);
  const swept = sweeping ? await sweep(tx, agenda, standing, now) : undefined;
  if (swept) readRun = runReader(tx);

  const dispatch = new Dispatch(tx, { member, scope, capacity, readRun }, now);
  for (const offer of offers) await dispatch.claim(offer, { declines: standing.draining });
  const { assignments } = dispatch;
  const round = { reports, offers, standing, ended, assignments, sweep: swept };
  const allSucceeded = reports.every(({ outcome }) => outcome.kind === 'success');
  let { nextDueAt } = agenda;
  const mayBeDue = sweeping || !allSucceeded || now >= nextDueAt;
  // Claims make nothing ready and free nothing, and on many nodes they are half of all rounds.
  const onlyClaims =
    reports.length === 0 && offers.length > 0 && assignments.length === offers.length;
  if (onlyClaims && !mayBeDue) return { ...round, notices: [], nextDueAt };

  if (mayBeDue) await dispatch.releaseRetries();
  const prospects = await readProspects(tx);
  // First checks go first: later ones keep falling due, and on a busy worker would never let them.
  if (prospects.sensors && !standing.draining) await dispatch.startSensors();
  if (mayBeDue) {
    await dispatch.resumeWaits({ onlyStops: standing.draining });
    nextDueAt = await dispatch.nextDueAt();
  }
  const limit = capacity.notices;
  const notices = prospects.notices ? await claimNotices(tx, { member, scope, limit }, now) : [];
  if (prospects.operators) {
    if (queue) await queue.send(tx, await dispatch.offerOperators());
    else if (!standing.draining) await dispatch.startOperators();
  }
  return { ...round, notices, nextDueAt };
}

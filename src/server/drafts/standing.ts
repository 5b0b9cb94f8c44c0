import { actsAs, type Rights, type UserRole } from '../../core/access.ts';
import { EDITOR_FILE } from '../../core/editor-file.ts';
import { NotFoundError } from '../../core/errors.ts';
import { findDag } from '../../store/dags.ts';
import {
  type DraftRow,
  type EventRow,
  findDraft,
  findVersion,
  listEvents,
  type VersionRow,
} from '../../store/drafts.ts';
import { readReviewRules, type ReviewRules } from '../../store/review-rules.ts';
import type { DagRow, Db } from '../../store/tables.ts';
import { ApiError } from '../errors.ts';
import type { DraftAction } from '../schemas/index.ts';
import { authorsOf } from './authors.ts';

export type Person = Rights & { username: string };

/** All that decides what can be done with a draft. */
export interface Standing extends DraftRow {
  rules: ReviewRules;
  /** The file that holds its id. */
  file: string | null;
  events: EventRow[];
  /** Of the submitted version. */
  authors: Set<string>;
}

export function fileHolding(dag: DagRow | undefined): string | null {
  return dag?.inFolder && dag.file !== EDITOR_FILE ? dag.file : null;
}

export function heldByFile(dagId: string, file: string): ApiError {
  const message = `The file ${file} defines DAG "${dagId}", so the editor cannot change it.`;
  return new ApiError('conflict', message);
}

export async function draftAt(db: Db, dagId: string): Promise<DraftRow> {
  const draft = await findDraft(db, dagId);
  if (draft && !draft.discarded) return draft;
  throw new NotFoundError(`The editor has no DAG "${dagId}".`);
}

export async function versionAt(db: Db, dagId: string, version: number): Promise<VersionRow> {
  const { latest } = await draftAt(db, dagId);
  const isKnown = Number.isInteger(version) && version >= 1 && version <= latest;
  if (isKnown) return (await findVersion(db, dagId, version)) as VersionRow;
  throw new NotFoundError(`DAG "${dagId}" has only versions 1 to ${latest}.`);
}

export async function standingOf(db: Db, dagId: string): Promise<Standing> {
  const draft = await draftAt(db, dagId);
  const events = await listEvents(db, dagId);
  const version = draft.submitted;
  return {
    ...draft,
    events,
    rules: await readReviewRules(db),
    file: fileHolding(await findDag(db, dagId)),
    authors: version === null ? new Set() : await authorsOf(db, { dagId, version }, events),
  };
}

type Refusal = ApiError | false;

const forbidden = (message: string): ApiError => new ApiError('forbidden', message);
const conflict = (message: string): ApiError => new ApiError('conflict', message);

function roleFor(action: DraftAction, { review }: ReviewRules): UserRole {
  const isVerdict = action === 'approve' || action === 'reject';
  return isVerdict || (action === 'retire' && review) ? 'approver' : 'editor';
}

function obstacles(action: DraftAction, standing: Standing, username: string): Refusal[] {
  const { dagId, latest, live, submitted, rules, file, authors } = standing;
  const isHeld = file !== null && heldByFile(dagId, file);
  const isLive = live === latest && conflict(`Version ${live} is in service already.`);
  const isUnsubmitted = submitted === null && conflict('No version awaits review.');
  switch (action) {
    case 'save':
      return [isHeld];
    case 'publish':
      return [rules.review && forbidden('Review is on: submit it for approval.'), isHeld, isLive];
    case 'submit':
      return [
        !rules.review && conflict('Review is off: publish it instead.'),
        isHeld,
        isLive,
        submitted === latest && conflict(`Version ${latest} awaits review already.`),
      ];
    case 'approve':
      return [
        isUnsubmitted,
        !rules.selfApproval &&
          authors.has(username) &&
          forbidden('You had a hand in this change, so someone else must approve it.'),
        isHeld,
      ];
    case 'withdraw':
    case 'reject':
      return [isUnsubmitted];
    case 'retire':
      return [live === null && conflict('It is not in service.')];
    case 'discard':
      return [live !== null && conflict('Take it out of service first.')];
  }
}

/** Why someone cannot do this now, if they cannot. The routes and the UI both go by it. */
export function refusalOf(action: DraftAction, standing: Standing, who: Person): ApiError | null {
  const role = roleFor(action, standing.rules);
  if (!actsAs(who, role, standing.dagId)) {
    return forbidden(`This takes the role ${role} on DAG "${standing.dagId}".`);
  }
  return obstacles(action, standing, who.username).find((refusal) => refusal !== false) ?? null;
}

import { actsAs } from '../../core/access.ts';
import { formatInstant } from '../../core/dates.ts';
import type { SecretMask } from '../../core/secret-mask.ts';
import type { DraftRow, VersionHead, VersionRow } from '../../store/drafts.ts';
import type { Call } from '../route.ts';
import { type Draft, DraftAction, type DraftDetails, type DraftVersion } from '../schemas/index.ts';
import { refusalOf, standingOf, versionAt } from './standing.ts';

const EVENTS_SHOWN = 100;

export function viewVersion(row: VersionHead, mask: SecretMask): DraftVersion {
  const { version, author, restoredFrom } = row;
  const [savedAt, message] = [formatInstant(row.savedAt), mask.mask(row.message)];
  return { version, author, savedAt, message, restoredFrom };
}

/** Editors get it as it was typed: they save it back, and approve exactly what they see. */
export async function viewText(
  { caller, mask }: Call,
  { dagId, yaml }: VersionRow,
): Promise<string> {
  return actsAs(caller.user, 'editor', dagId) ? yaml : (await mask()).mask(yaml);
}

export function viewDraft(
  { dagId, live, submitted, file }: DraftRow & { file: string | null },
  latest: DraftVersion,
): Draft {
  return { dagId, latest, liveVersion: live, submittedVersion: submitted, file };
}

export async function viewDetails(call: Call<{ dagId: string }>): Promise<DraftDetails> {
  const { db, params, caller } = call;
  const [standing, mask] = [await standingOf(db, params.dagId), await call.mask()];
  const latest = await versionAt(db, params.dagId, standing.latest);
  const refusals = DraftAction.options.map((action) => [
    action,
    refusalOf(action, standing, caller.user)?.message ?? null,
  ]);
  return {
    ...viewDraft(standing, viewVersion(latest, mask)),
    text: await viewText(call, latest),
    events: standing.events.slice(0, EVENTS_SHOWN).map(({ kind, version, actor, at, comment }) => ({
      kind,
      version,
      actor,
      at: formatInstant(at),
      comment: mask.mask(comment),
    })),
    refusals: Object.fromEntries(refusals) as DraftDetails['refusals'],
  };
}

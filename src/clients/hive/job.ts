import { killTagged, newTag } from '../yarn/index.ts';
import { type Discovered, findServerAgain } from './discovery.ts';
import { endSession } from './end-session.ts';
import type { Session } from './session.ts';
import { readSetting, trySetting } from './session-settings.ts';
import { hiveSettings } from './settings.ts';

/** Hive 4 makes the other two from the first, and older servers read them as they are. */
const TAG_SETTINGS = ['hive.query.tag', 'tez.application.tags', 'mapreduce.job.tags'];

/** All that any worker needs in order to end a script's work. */
export interface HiveJob {
  hiveConnId: string;
  /** As `host:port`. */
  server: string;
  discovered?: Discovered | undefined;
  /** The session's handle, in base64. Null once the server has confirmed the session's end. */
  session: { guid: string; secret: string } | null;
  yarn?: { tag: string; yarnConnId: string } | undefined;
}

export interface JobKeeper {
  save(job: HiveJob): Promise<void>;
  /** The cluster on which the server runs its queries, if that is known. */
  yarnConnId?: string | undefined;
}

/** Call it before the session's first statement. */
export async function saveJob(
  session: Session,
  hiveConnId: string,
  keeper: JobKeeper,
): Promise<HiveJob> {
  const { yarnConnId } = keeper;
  const tag = yarnConnId === undefined ? undefined : await tagApplications(session);
  const { guid, secret } = session.handle.sessionId;
  const job = {
    hiveConnId,
    server: session.server,
    discovered: session.discovered,
    session: { guid: guid.toString('base64'), secret: secret.toString('base64') },
    yarn: tag && yarnConnId ? { tag, yarnConnId } : undefined,
  };
  await keeper.save(job);
  return job;
}

/** The tag that the session's YARN applications will have, if the server takes one. */
async function tagApplications(session: Session): Promise<string | undefined> {
  // Spark runs every session's queries in its own application.
  if ((await session.product()).startsWith('Spark')) return undefined;
  const tag = newTag();
  let isTagged = false;
  for (const name of TAG_SETTINGS) {
    if (await readSetting(session, name)) continue;
    if (await trySetting(session, name, tag)) isTagged = true;
  }
  return isTagged ? tag : undefined;
}

/**
 * An operator's `stop`. A server that closes a session ends its work, and knows which applications
 * are shared. Only when the session went without a word are its applications killed by their tag.
 */
export async function stopHiveJob(
  job: HiveJob,
  context: Parameters<typeof killTagged>[1],
): Promise<void> {
  if (!job.session) return;
  const settings = await hiveSettings(await context.connection(job.hiveConnId), context.env);
  const target = await findServerAgain(settings, job);
  if (!target) {
    throw new Error(
      `It ran on ${job.server}, which connection "${job.hiveConnId}" no longer lists.`,
    );
  }
  const { guid, secret } = job.session;
  const sessionId = { guid: Buffer.from(guid, 'base64'), secret: Buffer.from(secret, 'base64') };
  const found = await endSession(target.server, target.settings, { sessionId });
  context.log.warn(
    found
      ? `Closed the session that was left on HiveServer2 at ${job.server}.`
      : `The session on HiveServer2 at ${job.server} is gone.`,
  );
  if (!found && job.yarn) await killTagged(job.yarn, context);
}

import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { killIfWaiting, killTagged, newTag } from '../yarn/index.ts';
import { type Discovered, findServerAgain } from './discovery.ts';
import { endSession } from './end-session.ts';
import type { Session } from './session.ts';
import { readSetting, trySetting } from './session-settings.ts';
import { hiveSettings } from './settings.ts';

/** Hive 4 makes the other two from the first, and older servers read them as they are. */
const TAG_SETTINGS = ['hive.query.tag', 'tez.application.tags', 'mapreduce.job.tags'];

/** Hive 2 replaces a killed application twice, within moments, even for a cancelled query. */
const SUBMISSIONS = 3;
const RESUBMISSION_DELAY = 3000;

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

type StopContext = Parameters<typeof killTagged>[1];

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
export async function stopHiveJob(job: HiveJob, context: StopContext): Promise<void> {
  const { session, yarn } = job;
  // Hive 2 cannot close a session while its application waits in the queue.
  if (yarn) await clearQueue(yarn, context);
  if (!session) return;
  const found = await closeSession(job, session, context);
  if (yarn) await (found ? clearQueue(yarn, context) : killTagged(yarn, context));
}

/**
 * Kills an application that still waits in YARN's queue, which Hive does not do when it cancels the
 * query. No result can come of it, so the next try need not wait for a YARN that does not answer.
 */
async function clearQueue(yarn: NonNullable<HiveJob['yarn']>, context: StopContext): Promise<void> {
  try {
    for (let round = 0; round < SUBMISSIONS && (await killIfWaiting(yarn, context)); round++) {
      await sleep(RESUBMISSION_DELAY);
    }
  } catch (error) {
    context.log.warn(`An application may be left in YARN's queue: ${messageOf(error)}`);
  }
}

/** Says whether the server still had the session. */
async function closeSession(
  job: HiveJob,
  { guid, secret }: NonNullable<HiveJob['session']>,
  context: StopContext,
): Promise<boolean> {
  const settings = await hiveSettings(await context.connection(job.hiveConnId), context.env);
  const target = await findServerAgain(settings, job);
  if (!target) {
    throw new Error(
      `It ran on ${job.server}, which connection "${job.hiveConnId}" no longer lists.`,
    );
  }
  const sessionId = { guid: Buffer.from(guid, 'base64'), secret: Buffer.from(secret, 'base64') };
  const found = await endSession(target.server, target.settings, { sessionId });
  context.log.warn(
    found
      ? `Closed the session that was left on HiveServer2 at ${job.server}.`
      : `The session on HiveServer2 at ${job.server} is gone.`,
  );
  return found;
}

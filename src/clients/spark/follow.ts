import { messageOf, NoRetryError } from '../../core/errors.ts';
import {
  detailsOf,
  foremost,
  hasEnded,
  hasSucceeded,
  killAndConfirm,
  killByCommand,
  localCommand,
  loginVariables,
  type ResourceManager,
  type YarnCommand,
} from '../yarn/index.ts';
import { type EdgeOnly, edgeYarnCommand, endEdgeCommand } from './edge.ts';
import { doubtOfAbsence, findApplication, type Followed, unknownOutcome } from './find.ts';
import type { Follower } from './host.ts';
import {
  expectedUntil,
  type Finished,
  managerOf,
  type Submission,
  submitterMayBeAlive,
} from './submission.ts';
import { failureOf } from './verdict.ts';

type Handle = Submission | EdgeOnly | Finished;
type Succeeded = Finished & { done: true };
/** Nothing of the job is running, but it may have done its work. */
type InDoubt = { done: false; failed: true; note: string };

/** An operator's `poll`. It is also how a job is adopted after its worker was lost. */
export async function pollJob(
  handle: Handle,
  follower: Follower,
): Promise<Succeeded | { done: false; note?: string; restart?: boolean }> {
  if ('result' in handle) return { done: true, ...handle };
  if (!('tag' in handle)) return { done: false, restart: true };
  const { yarn, inCluster } = handle;
  if (!yarn) return restartUnseen(handle, follower);

  const sighting = await findApplication(follower, { ...handle, yarn });
  if (sighting.kind === 'unsure') return { done: false, note: sighting.note };
  if (!inCluster) return { done: false, restart: true, note: 'The driver went with its worker.' };
  if (sighting.kind === 'absent') {
    return { done: false, restart: true, note: 'The job never reached YARN.' };
  }
  const { app, manager } = sighting;
  if (!hasEnded(app)) {
    const where = app.trackingUrl ? `: ${app.trackingUrl}` : '.';
    return { done: false, note: `${app.id} is ${app.state}${where}` };
  }
  const failure = await failureOf(follower, manager, app);
  if (failure) throw new Error(failure);
  return { done: true, result: { applicationId: app.id } };
}

/** With no yarn connection, only a job that had not finished is safe to run again. */
async function restartUnseen(
  submission: Submission,
  follower: Follower,
): Promise<{ done: false; restart: true }> {
  if (submission.inCluster) await endEdgeCommand(follower, submission);
  if (!submission.inCluster || (await killWithoutRest(submission, follower))) {
    return { done: false, restart: true };
  }
  throw new NoRetryError(unseen(submission));
}

function unseen({ tag }: Submission): string {
  return unknownOutcome(
    `No live application is tagged ${tag}, and it takes a yarn connection to ask about one that ` +
      'has ended.',
  );
}

/** An operator's `stop`. Only applications with the submission's own tag are killed. */
export async function stopJob(
  handle: Handle,
  follower: Follower,
): Promise<Succeeded | InDoubt | undefined> {
  if ('result' in handle) return { done: true, ...handle };
  const unended = await endEdgeCommand(follower, handle);
  const reply = 'tag' in handle ? await stopOnYarn(handle, follower) : undefined;
  // A submitter can do no more once YARN has its job, but a driver can.
  if (unended && !('tag' in handle && handle.inCluster)) throw new Error(unended);
  return reply;
}

async function stopOnYarn(
  handle: Submission,
  follower: Follower,
): Promise<Succeeded | InDoubt | undefined> {
  if (handle.isOver) return undefined;
  try {
    if (handle.yarn) return await killWithRest({ ...handle, yarn: handle.yarn }, follower);
    const wasLive = await killWithoutRest(handle, follower);
    if (handle.inCluster && !wasLive) return { done: false, failed: true, note: unseen(handle) };
  } catch (error) {
    const reason = `Its YARN tag is ${handle.tag}. ${messageOf(error)}`;
    if (handle.inCluster || (await submitterMayBeAlive(follower, handle))) {
      throw new Error(reason, { cause: error });
    }
    follower.log.warn(
      `Could not confirm the end of the job, which should follow that of its driver. ${reason}`,
    );
  }
  return undefined;
}

async function killWithRest(
  submission: Followed,
  follower: Follower,
): Promise<Succeeded | InDoubt | undefined> {
  const manager = await managerOf(follower, submission.yarn);
  const expectUntil = await expectedUntil(follower, submission);
  const command = yarnCommandFor(submission, follower, manager);
  const app = foremost(
    await killAndConfirm(manager, submission.tag, { log: follower.log, command, expectUntil }),
  );
  if (!app) {
    const note = await doubtOfAbsence(follower, manager, submission);
    return note === undefined ? undefined : { done: false, failed: true, note };
  }
  await follower.job.describe(detailsOf(app));
  // YARN lists a client-mode application as a success even when its driver was killed.
  if (!submission.inCluster || !hasSucceeded(app)) return undefined;
  follower.log.info(`The YARN application ${app.id} had already succeeded.`);
  return { done: true, result: { applicationId: app.id } };
}

/** The command of the machine that submitted the job, logged in as the job's owner if possible. */
function yarnCommandFor(
  { login, edge }: Submission,
  follower: Follower,
  manager?: ResourceManager,
): YarnCommand {
  // The yarn connection's keytab is a path on the worker, which means nothing to an edge node.
  if (edge) return edgeYarnCommand(follower, edge, loginVariables(login));
  return localCommand({ ...follower.env, ...loginVariables(login ?? manager?.settings.kerberos) });
}

/** Whether there was a live application to kill. */
async function killWithoutRest(submission: Submission, follower: Follower): Promise<boolean> {
  const askedAt = Date.now();
  const killed = await killByCommand(yarnCommandFor(submission, follower), submission.tag);
  for (const id of killed) follower.log.warn(`Killed the YARN application ${id}.`);
  if (killed.length > 0) {
    await follower.job.save({ ...submission, isOver: true });
    return true;
  }
  const mayBeAlive = await submitterMayBeAlive(follower, submission);
  if (mayBeAlive && askedAt < (await expectedUntil(follower, submission))) {
    throw new Error('No live application has the tag, but its submitter may still be running.');
  }
  return false;
}

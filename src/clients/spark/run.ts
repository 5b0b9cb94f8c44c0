import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, NoRetryError } from '../../core/errors.ts';
import { BRIEF_RETRIES } from '../network-faults.ts';
import {
  type Application,
  detailsOf,
  foremost,
  hasEnded,
  newTag,
  presentMoment,
  RefusedError,
  ResourceManager,
} from '../yarn/index.ts';
import type { SparkCluster } from './cluster.ts';
import { findApplication, type Followed, type Sighting } from './find.ts';
import type { Host } from './host.ts';
import { type Ending, type Launch, launch } from './launch.ts';
import { reachYarn } from './reach-yarn.ts';
import { managerOf, type Submission } from './submission.ts';
import { failureOf } from './verdict.ts';

const WATCH_MS = 5000;

/** `pending` is a job that runs on without its command, and has yet to be followed to its end. */
export type Launched = Ending & { pending?: Submission };

/** Runs a Spark command. On YARN its job is tagged, and the tag is stored before it starts. */
export async function runJob(
  host: Host,
  cluster: SparkCluster,
  command: Launch,
): Promise<Launched> {
  if (command.job.master !== 'yarn') return launch(host, command);

  const submission = await planSubmission(host, cluster, command);
  await reachYarn(command.spark, command.job);
  if (!isFollowed(submission)) {
    const ending = await submit(host, submission, command);
    if (ending.applicationId) await host.job.describe({ id: ending.applicationId });
    return ending;
  }
  return submission.inCluster
    ? handOver(host, submission, command)
    : runDriver(host, submission, command);
}

function isFollowed(submission: Submission): submission is Followed {
  return submission.yarn !== undefined;
}

async function planSubmission(
  { env, signal, edge }: Host,
  { yarn, submitTimeout }: SparkCluster,
  { job }: Launch,
): Promise<Submission> {
  const inCluster = job.deployMode === 'cluster';
  const { principal, keytab } = job;
  const login = principal && keytab ? { principal, keytab } : undefined;
  const submission = { tag: newTag(), inCluster, edge, login, submitTimeout };
  if (!yarn) return submission;
  const { default: retry } = await import('p-retry');
  const manager = new ResourceManager(yarn, env);
  const since = await retry(() => presentMoment(manager, signal), {
    ...BRIEF_RETRIES,
    signal,
    shouldRetry: ({ error }) => !(error instanceof RefusedError),
  });
  return { ...submission, yarn: { connId: yarn.connId, since } };
}

/** Runs the command under the submission's tag, and records that it has ended. */
async function submit(host: Host, submission: Submission, command: Launch): Promise<Ending> {
  const { job } = command;
  const isDetached = submission.inCluster && isFollowed(submission);
  const conf = {
    // A second attempt by YARN would repeat the job's effects, unseen by the task's own retries.
    'spark.yarn.maxAppAttempts': '1',
    ...job.conf,
    'spark.yarn.tags': [job.conf['spark.yarn.tags'], submission.tag].filter(Boolean).join(','),
    'spark.yarn.submit.waitAppCompletion': String(!isDetached),
  };
  async function beforeStart(): Promise<void> {
    await host.job.save(submission);
    await command.beforeStart?.();
  }
  const ending = await launch(host, { ...command, job: { ...job, conf }, beforeStart });
  const saysAccepted = isDetached && (!ending.failure || ending.applicationId !== undefined);
  submission.wasAccepted ||= saysAccepted;
  submission.isOver = !isFollowed(submission) && ending.leftNothing;
  await host.job.save(submission);
  return ending;
}

/** Cluster mode. However the command ends, only YARN can say whether there is a job. */
async function handOver(host: Host, submission: Followed, command: Launch): Promise<Launched> {
  const { failure } = await submit(host, submission, command);
  if (!failure) return { pending: submission };
  const sighting = await awaitSighting(host, submission, () => true).catch((error: unknown) => {
    throw error instanceof NoRetryError
      ? new NoRetryError(`${failure}\n${messageOf(error)}`)
      : error;
  });
  if (sighting.kind === 'absent') return { failure };
  host.log.warn(`YARN has the job, so its verdict counts, although ${failure}`);
  return { pending: submission };
}

/** Client mode. The command must succeed, and so must its application. */
async function runDriver(host: Host, submission: Followed, command: Launch): Promise<Ending> {
  const exited = new AbortController();
  let watching: Promise<void> | undefined;
  const beforeStart = (): Promise<void> => {
    watching = watch({ ...host, signal: exited.signal }, submission);
    return Promise.resolve();
  };
  const ending = await submit(host, submission, { ...command, beforeStart }).finally(() => {
    exited.abort();
    return watching;
  });
  // A driver that ran in the command knows best why it failed; YARN may even list a success.
  if (ending.failure) return ending;
  const sighting = await awaitSighting(host, submission, hasEnded);
  if (sighting.kind === 'absent') return ending;
  const { app, manager } = sighting;
  return { applicationId: app.id, failure: await failureOf(host, manager, app) };
}

/** Keeps the job's details up to date while its driver runs. Nothing depends on it. */
async function watch(host: Host, { tag, yarn }: Followed): Promise<void> {
  const { signal } = host;
  while (!signal.aborted) {
    try {
      await sleep(WATCH_MS, undefined, { signal });
      const app = foremost(await (await managerOf(host, yarn)).applicationsTagged(tag, signal));
      if (app) await host.job.describe(detailsOf(app));
    } catch {
      continue;
    }
  }
}

/** Looks until there is a ready application or certainly none, through an outage of any length. */
async function awaitSighting(
  host: Host,
  submission: Followed,
  isReady: (app: Application) => boolean,
): Promise<Exclude<Sighting, { kind: 'unsure' }>> {
  let said: string | undefined;
  for (let pause = 200; ; pause = Math.min(pause * 1.5, WATCH_MS)) {
    const sighting = await findApplication(host, submission);
    if (sighting.kind === 'unsure') {
      if (sighting.note !== said) host.log.info((said = sighting.note));
    } else if (sighting.kind === 'absent' || isReady(sighting.app)) {
      return sighting;
    }
    await sleep(pause, undefined, { signal: host.signal });
  }
}

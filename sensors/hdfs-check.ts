import { createHash } from 'node:crypto';
import { z } from 'zod';
import {
  type CheckReply,
  duration,
  serviceConnection,
  type TaskContext,
  textList,
} from '../src/authoring/index.ts';
import { connectionOption } from '../src/clients/connection-option.ts';
import {
  type Arrival,
  arrivalAt,
  type Entry,
  type Expectation,
  UnavailableError,
  type WebHdfs,
  withWebHdfs,
} from '../src/clients/webhdfs/index.ts';

// What the HDFS sensors share: their options, the wait for complete files, and outages.

const MAX_RESULT_BYTES = 1_000_000;

export const hdfsPaths = textList.refine(
  (paths) => paths.length > 0 && !paths.includes(''),
  'must not be empty',
);

export const sharedOptions = z.object({
  hdfsConnId: connectionOption('webhdfs').describe('The connection. Default: hdfs_default.'),
  minFiles: z
    .int()
    .min(1)
    .default(1)
    .describe('How many files must count, for each path. Default: 1.'),
  fileSize: z
    .number()
    .nonnegative()
    .default(0)
    .describe('The least size that counts, in MB of 1,048,576 bytes. Default: 0.'),
  successMarker: z
    .union([z.boolean(), z.string().min(1)])
    .default(false)
    .describe(
      'A file that must exist too: its name beside the data, or its absolute path. true means _SUCCESS. Default: false.',
    ),
  stableFor: duration
    .prefault(0)
    .describe("How long the files must stay as they are, in seconds or as '5m'. Default: 0."),
  recursive: z
    .boolean()
    .default(false)
    .describe('Whether a folder stands for the files at every depth under it. Default: false.'),
  ignoredExt: z
    .array(z.string().min(1))
    .default(['_COPYING_'])
    .describe("Extensions of files that do not count. Default: ['_COPYING_']."),
  ignoreCopying: z
    .boolean()
    .default(true)
    .describe(
      'false counts unfinished files too: those in ignoredExt, those open for writing and those of a job that has not committed. Default: true.',
    ),
});

type Options = z.output<typeof sharedOptions> & { filepath: string[] };

export function expectationOf({ successMarker, ...options }: Options): Expectation {
  return { ...options, marker: successMarker === true ? '_SUCCESS' : successMarker || undefined };
}

/**
 * An outage keeps the sensor waiting, once it is known that the connection leads to HDFS: an
 * earlier check was answered, or HDFS itself says that it is not ready. Otherwise it may as well
 * be a wrong host, which must fail now and not at the timeout.
 */
export async function lookAtHdfs(
  context: TaskContext,
  connId: string | undefined,
  look: (hdfs: WebHdfs) => Promise<CheckReply>,
): Promise<CheckReply> {
  const { checkpoint, signal, env, log } = context;
  const connection = await serviceConnection(context, 'webhdfs', connId);
  const address = JSON.stringify([connection.host, connection.port]);
  const wasReached = (await checkpoint.get('reached')) === address;
  const reply = await withWebHdfs(connection, { signal, env, log, waits: false }, look).catch(
    (error: unknown): CheckReply => {
      if (!(error instanceof UnavailableError) || error.outlook === 'misconfigured') throw error;
      if (!wasReached && error.outlook !== 'notReady') throw error;
      return {
        done: false,
        note: `HDFS is out of service, so the sensor cannot look. ${error.message}`,
      };
    },
  );
  if (!wasReached && !reply.done) await checkpoint.set('reached', address);
  return reply;
}

/** Done when every path has complete files. The result is their paths. */
export function checkFiles(
  options: Options,
  context: TaskContext,
  choice: Pick<Expectation, 'isData' | 'inFolder' | 'wanted'> = {},
): Promise<CheckReply> {
  return lookAtHdfs(context, options.hdfsConnId, async (hdfs) => {
    const expected = { ...expectationOf(options), ...choice };
    const arrivals: Arrival[] = [];
    // A wrong path fails now, and not only once those before it have arrived.
    for (const path of [...options.filepath, expected.marker ?? '/']) hdfs.resolve(path);
    for (const path of options.filepath) {
      const arrival = await arrivalAt(hdfs, path, expected);
      if (typeof arrival === 'string') return { done: false, note: arrival };
      arrivals.push(arrival);
    }
    const unsettled = await whileUnsettled(arrivals, options, context);
    if (unsettled) return unsettled;

    const paths = [...new Set(arrivals.flatMap(({ ready }) => ready.map(({ path }) => path)))];
    context.log(`Found ${paths[0]}${paths[1] ? ` and ${paths.length - 1} more` : ''}.`);
    return { done: true, result: pathsThatFit(paths, context) };
  });
}

/** Stillness is observed, never read from timestamps, which a copy may carry over. */
async function whileUnsettled(
  arrivals: Arrival[],
  { stableFor, successMarker }: Options,
  { checkpoint }: TaskContext,
): Promise<CheckReply | undefined> {
  if (!stableFor && !successMarker) return undefined;
  const copying = arrivals.find((each) => each.copying)?.copying;
  if (copying) return { done: false, note: `${copying} is still being copied.` };
  const earlyMarker = arrivals.find((each) => each.earlyMarker)?.earlyMarker;
  if (!stableFor && !earlyMarker) return undefined;

  const data = arrivals.flatMap((each) => each.data);
  const [digest, now] = [digestOf(data), Date.now()];
  const seen = (await checkpoint.get('seen')) as { digest: string; since: number } | undefined;
  const since = seen?.digest === digest ? seen.since : now;
  if (seen?.digest !== digest) await checkpoint.set('seen', { digest, since });
  else if (now >= since + stableFor) return undefined;

  const bytes = data.reduce((sum, { length }) => sum + length, 0);
  const files = `${data.length === 1 ? '1 file' : `${data.length} files`} of ${bytes} bytes`;
  const note = stableFor
    ? `${files} must hold still until ${new Date(since + stableFor).toISOString()}.`
    : `${earlyMarker} is older than the data, so ${files} must hold still until the next check.`;
  return { done: false, note };
}

function digestOf(entries: Entry[]): string {
  const hash = createHash('sha256');
  for (const { path, length, fileId, modifiedAt } of entries) {
    hash.update(JSON.stringify([path, length, fileId, modifiedAt]));
  }
  return hash.digest('hex');
}

/** A folder of many files must not fail the sensor by outgrowing a task's result. */
function pathsThatFit(all: string[], { log }: TaskContext): string[] {
  let bytes = 0;
  const paths = all.filter(
    (path) => (bytes += Buffer.byteLength(JSON.stringify(path)) + 1) < MAX_RESULT_BYTES,
  );
  if (paths.length < all.length) log.warn(`The result lists only the first ${paths.length}.`);
  return paths;
}

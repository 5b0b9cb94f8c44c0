import { posix } from 'node:path';
import type { Entry, WebHdfs } from './client.ts';
import { narrowForMove } from './keep-access.ts';
import { checkDeliberate } from './paths.ts';
import { type Memory, renameOnce } from './put.ts';
import {
  checkFound,
  checkTarget,
  describeLegs,
  goesIntoFolder,
  type Leg,
  planLegs,
  type Transfer,
} from './transfer.ts';

type FileId = number | null;

const idOf = (entry: Entry): FileId => entry.fileId ?? null;

/**
 * One rename for each path. The first try fixes which files move, by their ids, so a retry knows
 * those that have gone already and leaves alone any that came since.
 */
export async function move(hdfs: WebHdfs, transfer: Transfer, memory: Memory): Promise<void> {
  const { checkpoint, log } = memory;
  checkDeliberate(transfer.source, 'move');
  const chosen = (await checkpoint.get('move')) as FileId[] | undefined;
  let legs = await planLegs(hdfs, transfer);
  if (chosen) legs = await legsLeft(hdfs, transfer, legs, chosen);
  else checkFound(legs, transfer);

  for (const leg of legs) {
    const { entry } = leg;
    await checkTarget(hdfs, leg, transfer);
    if (!entry.isFolder && (await hdfs.isOpen(entry))) {
      throw new Error(`${entry.path} is still being written.`);
    }
  }
  const ids = legs.map(({ entry }) => idOf(entry));
  if (!chosen) await checkpoint.set('move', ids);

  // All come first, so that a refusal leaves every file where it was.
  for (const { entry, target } of transfer.overwrite ? legs : []) {
    const replaced = await hdfs.status(target);
    if (replaced) await narrowForMove(hdfs, entry, replaced, (message) => log.warn(message));
  }

  log(`Moving ${describeLegs(legs)}.`);
  if (legs[0]) await hdfs.mkdirs(posix.dirname(legs[0].target));
  for (const { entry, target } of legs) {
    const overwrite = transfer.overwrite && !entry.isFolder;
    await renameOnce(hdfs, { path: entry.path, fileId: idOf(entry) }, target, overwrite);
  }
}

async function legsLeft(
  hdfs: WebHdfs,
  transfer: Transfer,
  legs: Leg[],
  chosen: FileId[],
): Promise<Leg[]> {
  const unseen = new Set(chosen);
  const left = legs.filter(({ entry }) => unseen.delete(idOf(entry)));
  const destination = hdfs.resolve(transfer.destination);
  const arrived = goesIntoFolder(transfer)
    ? hdfs.list(destination)
    : [await hdfs.status(destination)];
  for await (const entry of arrived) if (entry) unseen.delete(idOf(entry));
  if (unseen.size === 0) return left;
  throw new Error(
    `Of what an earlier try set out to move, ${unseen.size} is neither at ${transfer.source} nor ` +
      `at ${destination}. To move what is there now, clear the task.`,
  );
}

import { posix } from 'node:path';
import { inheritedFrom, limitedBy, readersOf } from './access-rules.ts';
import { accessOf, isDefaultEntry } from './access.ts';
import type { Entry, WebHdfs } from './client.ts';
import { isOpenToAll, setAccessOrLess } from './keep-access.ts';
import { type Memory, publish, type PutProgress } from './put.ts';
import { hdfsSource } from './sources.ts';
import { checkFound, checkTarget, describeLegs, planLegs, type Transfer } from './transfer.ts';
import { tree } from './tree.ts';

/** The source that a try had come to. Those before it are in place. */
type CopyProgress = PutProgress & { at: string };

/** WebHDFS cannot copy, so the bytes pass through this process. Not atomic. */
export async function copyFile(hdfs: WebHdfs, path: string, destination: string): Promise<void> {
  await copyEntry(hdfs, await hdfs.file(path), destination);
}

/** Each file or folder that the source names appears whole, or not at all. */
export async function copy(hdfs: WebHdfs, transfer: Transfer, memory: Memory): Promise<void> {
  const { checkpoint, log } = memory;
  const { overwrite } = transfer;
  const earlier = (await checkpoint.get('copy')) as CopyProgress | undefined;
  const legs = await planLegs(hdfs, transfer);
  checkFound(legs, transfer);
  if (!earlier) for (const leg of legs) await checkTarget(hdfs, leg, transfer);

  log(`Copying ${describeLegs(legs)}.`);
  for (const { entry, target } of legs) {
    if (earlier && entry.path < earlier.at && (await hdfs.status(target))) continue;
    const write = async (
      upload: string,
      { mode }: { mode?: number },
    ): Promise<Entry | undefined> =>
      mode === undefined
        ? copyTree(hdfs, entry, upload)
        : hdfs.create(upload, hdfsSource(hdfs, await hdfs.file(entry.path)), { mode });
    await publish(hdfs, target, write, {
      readers: readersOf(await accessOf(hdfs, entry), entry.isFolder),
      overwrite: overwrite && !entry.isFolder,
      earlier: earlier?.at === entry.path ? earlier : earlier && { ...earlier, replaced: null },
      save: (progress) => checkpoint.set('copy', { ...progress, at: entry.path }),
      warn: (message) => log.warn(message),
    });
  }
}

async function copyTree(hdfs: WebHdfs, root: Entry, to: string): Promise<Entry | undefined> {
  for await (const { entry, names } of tree(hdfs, root)) {
    const target = posix.join(to, ...names);
    await (entry.isFolder ? copyEntry(hdfs, entry, target) : copyFile(hdfs, entry.path, target));
  }
  return hdfs.status(to);
}

/**
 * Copies a file, or a folder without its content. The copy of what everyone can read is like any
 * new file. Another starts private, and gets its source's access as far as a new file would allow.
 */
async function copyEntry(hdfs: WebHdfs, source: Entry, to: string): Promise<void> {
  const { isFolder } = source;
  const access = await accessOf(hdfs, source);
  if (isOpenToAll(readersOf(access, isFolder))) {
    await (isFolder ? hdfs.mkdirs(to) : hdfs.create(to, hdfsSource(hdfs, source)));
    return;
  }
  if (isFolder) {
    await hdfs.mkdirs(posix.dirname(to));
    await hdfs.mkdirs(to, '700');
  } else await hdfs.create(to, hdfsSource(hdfs, source), { mode: 0o600 });

  const [made, parent] = [await hdfs.status(to), await hdfs.status(posix.dirname(to))];
  if (!made || !parent) throw new Error(`${to} was removed from HDFS while it was being written.`);
  const usual = inheritedFrom(await accessOf(hdfs, parent), isFolder, await hdfs.umask());
  const mode = (usual.mode & 0o700) | (access.mode & 0o077);
  const acl = [
    ...access.acl.filter((entry) => !isDefaultEntry(entry)),
    ...usual.acl.filter(isDefaultEntry),
  ];
  await setAccessOrLess(hdfs, made, limitedBy({ mode, group: access.group, acl }, usual));
}

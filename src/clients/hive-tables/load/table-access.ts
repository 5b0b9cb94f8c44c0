import { posix } from 'node:path';
import { NoRetryError } from '../../../core/errors.ts';
import { readSetting } from '../../hive/index.ts';
import { isDefaultEntry } from '../../webhdfs/access.ts';
import {
  describeAccess,
  inheritedFrom,
  isSameAccess,
  limitedBy,
} from '../../webhdfs/access-rules.ts';
import { type Access, accessOf, type Entry, type WebHdfs } from '../../webhdfs/index.ts';
import { setAccessOrLess } from '../../webhdfs/keep-access.ts';
import { isHidden } from '../../webhdfs/paths.ts';
import type { Memory } from '../../webhdfs/put.ts';
import { isDenied } from '../../webhdfs/reply.ts';
import { admitHive } from './admit.ts';
import type { Server } from './server.ts';
import { forEachFile } from './source.ts';

// Hive gives new files the mode of its umask or of their folder, and Spark makes the folder anew
// without its ACL. So a load notes the access of what it replaces, and puts it back.

/** A folder that is replaced, and the least open of its files, if it had any. */
type Replaced = { path: string; owner: string; folder: Access; files: Access | null };

/** Stored before the write, so that the next try can finish what a lost one began. */
export type OldAccess = { hiveUser: string; table: Access | null; replaced: Replaced[] };

const CHECKPOINT = 'access';
const STICKY = 0o1000;
const RESTORE_MS = 10 * 60_000;

/** Undefined where HDFS refuses this user. */
function unlessDenied<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (isDenied(error)) return undefined;
    throw error;
  });
}

/** The files that Hive would read. */
export async function filesUnder(hdfs: WebHdfs, folder: string): Promise<Entry[]> {
  const found: Entry[][] = [];
  for await (const entry of hdfs.list(folder)) {
    if (isHidden(posix.basename(entry.path))) continue;
    found.push(entry.isFolder ? await filesUnder(hdfs, entry.path) : [entry]);
  }
  return found.flat();
}

export async function readOldAccess(
  hdfs: WebHdfs,
  hiveUser: string,
  { root, folders }: { root: string | undefined; folders: readonly string[] },
): Promise<OldAccess> {
  const replaced: Replaced[] = [];
  for (const path of folders) {
    const entry = await unlessDenied(hdfs.status(path));
    if (!entry) continue;
    const [owner, folder] = [entry.owner, await accessOf(hdfs, entry)];
    const files = (await unlessDenied(filesUnder(hdfs, path))) ?? [];
    const [first, ...others] = await forEachFile(files, (file) => accessOf(hdfs, file));
    replaced.push({ path, owner, folder, files: first ? others.reduce(limitedBy, first) : null });
  }
  const top = root === undefined ? undefined : await unlessDenied(hdfs.status(root));
  return { hiveUser, table: top ? await accessOf(hdfs, top) : null, replaced };
}

/** Whether `now` lets someone read or write who could not, and whom these folders let in. */
function isWider(now: Access, before: Access, folders: readonly (Access | null)[]): boolean {
  const closed = folders.filter((folder) => folder !== null).filter(({ mode }) => !(mode & 0o001));
  if (closed.some(({ mode }) => !(mode & 0o010))) return false;
  const admitsOnlyGroup = closed.some(
    ({ group, acl }) => group === now.group && acl.every(isDefaultEntry),
  );
  // One who may write to the folder can replace its files, whatever their mode.
  const own = folders.at(-1)?.mode ?? 0;
  const granted = own & STICKY ? 0 : own & 0o022;
  const effective = { ...now, mode: now.mode & (admitsOnlyGroup ? 0o660 : 0o666) & ~granted };
  return !isSameAccess(limitedBy(effective, before), effective);
}

/**
 * Call it before Hive writes. Where its new files would be more open than the old, their folder is
 * closed until `restoreAccess`. Where they could not be mended afterwards, the load is refused.
 */
export async function guardAccess(
  { hdfs, server }: { hdfs: WebHdfs; server: Server },
  old: OldAccess,
  { checkpoint }: Memory,
  { byInsert }: { byInsert: boolean },
): Promise<void> {
  await checkpoint.set(CHECKPOINT, old);
  const setting = (name: string): Promise<string | undefined> => readSetting(server.session, name);
  const copiesFolder =
    server.isSpark || (await setting('hive.warehouse.subdir.inherit.perms')) === 'true';
  // Files that Hive only moves keep the access that `prepareCopies` gave them.
  if (!byInsert && !copiesFolder) return;
  const umask = parseInt(
    /^[0-7]+$/.exec((await setting('fs.permissions.umask-mode')) ?? '')?.[0] ?? '022',
    8,
  );

  for (const { path, owner, folder, files } of old.replaced) {
    const expected = inheritedFrom(folder, false, copiesFolder ? ~folder.mode : umask);
    if (!files || !isWider(expected, files, [old.table, folder])) continue;

    // Only its owner or a superuser can close the folder, and either can mend Hive's files too.
    const isHives = owner === old.hiveUser;
    const close = (): Promise<true> =>
      hdfs.setMode(path, closedMode(folder, files)).then(() => true);
    if ((isHives && (await unlessDenied(close()))) || old.hiveUser === hdfs.user || !byInsert)
      continue;
    throw new NoRetryError(
      `The files in ${path} are ${describeAccess(files)}, and Hive's new ones would be ` +
        `${describeAccess(expected)}. The HDFS user ${hdfs.user} could not change that, since ` +
        `${old.hiveUser} would own them. Make the folder as private as its files, or have both ` +
        'connections act as one user.',
    );
  }
}

/** The folder's mode, without the group or others where they could not read its files. */
function closedMode(folder: Access, files: Access): number {
  return folder.mode & ~((files.mode & 0o040 ? 0 : 0o070) | (files.mode & 0o004 ? 0 : 0o007));
}

/** As much of this access as HDFS lets this user give. Resolves to what the entry has then. */
async function trySetAccess(hdfs: WebHdfs, entry: Entry, wanted: Access): Promise<Access> {
  return (await unlessDenied(setAccessOrLess(hdfs, entry, wanted))) ?? accessOf(hdfs, entry);
}

/** As `trySetAccess`, and sees to it that Hive can read a file that it does not own. */
async function trySetFileAccess(
  hdfs: WebHdfs,
  file: Entry,
  wanted: Access,
  hiveUser: string,
): Promise<Access> {
  const given = await trySetAccess(hdfs, file, wanted);
  if (file.owner !== hiveUser && !(given.mode & 0o004)) {
    await admitHive(hdfs, file.path, given, { user: hiveUser, bits: 0o4 });
  }
  return given;
}

/** Gives the copies that Hive will move the access of the files that they replace. */
export async function prepareCopies(hdfs: WebHdfs, folder: string, old: OldAccess): Promise<void> {
  const [replaced] = old.replaced;
  const around = replaced?.folder ?? old.table;
  await forEachFile(await filesUnder(hdfs, folder), (file) => {
    // A table whose folder is hidden from this user, or lies elsewhere, guards its files itself.
    const usual = inheritedFrom(around ?? { mode: 0, group: file.group, acl: [] }, false, 0o022);
    return trySetFileAccess(hdfs, file, replaced?.files ?? usual, old.hiveUser);
  });
}

/** Puts back what `guardAccess` stored, in this try or a lost one, even once the task is stopped. */
export async function restoreAccess(client: WebHdfs, { checkpoint, log }: Memory): Promise<void> {
  const old = (await checkpoint.get(CHECKPOINT)) as OldAccess | null | undefined;
  if (!old) return;
  const hdfs = client.withSignal(AbortSignal.timeout(RESTORE_MS));
  const widened: string[] = [];
  function compare(what: string, now: Access, before: Access, folders: (Access | null)[]): void {
    if (isSameAccess(now, before)) return;
    const change = `${what} went from ${describeAccess(before)} to ${describeAccess(now)}`;
    if (isWider(now, before, folders)) widened.push(change);
    else log(`${change}, which opens nothing to anyone new.`);
  }

  for (const { path, owner, folder, files } of old.replaced) {
    const entry = await hdfs.status(path);
    if (!entry) continue;
    if (files) {
      const written = (await unlessDenied(filesUnder(hdfs, path))) ?? [];
      const given = await forEachFile(written, (file) =>
        trySetFileAccess(hdfs, file, files, old.hiveUser),
      );
      const isOdd = (access: Access): boolean => !isSameAccess(access, files);
      const odd = given.find((it) => isWider(it, files, [old.table, folder])) ?? given.find(isOdd);
      if (odd) compare(`The files in ${path}`, odd, files, [old.table, folder]);
    }
    compare(`The folder ${path}`, await trySetAccess(hdfs, entry, folder), folder, []);
    if (entry.owner !== owner) await unlessDenied(hdfs.setOwner(path, { owner }));
  }
  await checkpoint.set(CHECKPOINT, null);
  if (widened.length === 0) return;
  throw new NoRetryError(
    `${widened.join('. ')}. The HDFS user ${hdfs.user} may not change that back.`,
  );
}

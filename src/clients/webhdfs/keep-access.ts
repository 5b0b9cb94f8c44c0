import { describeAccess, isSameAccess, limitedBy } from './access-rules.ts';
import { type Access, accessOf, setAccess } from './access.ts';
import type { Entry, WebHdfs } from './client.ts';
import { isDenied } from './reply.ts';

/** What a file had, for the one that takes its place. */
export type Replaced = Access & { owner: string };

/** Who can read a write's source: an access in this cluster, or else mode bits. */
export type Readers = Access | number;

export async function replacedOf(hdfs: WebHdfs, entry: Entry): Promise<Replaced> {
  return { ...(await accessOf(hdfs, entry)), owner: entry.owner };
}

/**
 * Sets `wanted` or, if this user may not give files to its group, as much of it as is safe under
 * the group that the entry has. Gives what it set.
 */
export async function setAccessOrLess(
  hdfs: WebHdfs,
  entry: Entry,
  wanted: Access,
): Promise<Access> {
  try {
    await setAccess(hdfs, entry, wanted);
    return wanted;
  } catch (error) {
    const now = await hdfs.status(entry.path);
    if (!isDenied(error) || !now || now.group === wanted.group) throw error;
    const less = limitedBy({ ...wanted, group: now.group }, wanted);
    await setAccess(hdfs, now, less);
    return less;
  }
}

/** Gives a finished upload the access of the file at `path`, but no reader that its source lacks. */
export async function takeOverAccess(
  hdfs: WebHdfs,
  upload: Entry,
  { path, replaced, readers }: { path: string; replaced: Replaced; readers: Readers },
  warn: (message: string) => void,
): Promise<void> {
  const wanted =
    typeof readers === 'number'
      ? { ...replaced, mode: replaced.mode & (readers | ~0o77) }
      : limitedBy(replaced, readers);
  const given = await setAccessOrLess(hdfs, upload, wanted);
  warnOfLoss(hdfs, path, { replaced, wanted, given }, warn);

  const mayRead = typeof readers === 'number' || isOpenToAll(readers);
  if (!mayRead || upload.owner === replaced.owner) return;
  // Only a superuser can give a file away.
  await hdfs.setOwner(upload.path, { owner: replaced.owner }).catch((error: unknown) => {
    if (!isDenied(error)) throw error;
  });
}

/**
 * Before a move replaces a file, leaves the moved one only what both allow. Only its owner can do
 * that, so anyone else may move it only if it allows no more already.
 */
export async function narrowForMove(
  hdfs: WebHdfs,
  source: Entry,
  target: Entry,
  warn: (message: string) => void,
): Promise<void> {
  const [own, replaced] = [await accessOf(hdfs, source), await accessOf(hdfs, target)];
  const wanted = limitedBy(replaced, own);
  const given = await setAccessOrLess(hdfs, source, wanted).catch((cause: unknown) => {
    if (!isDenied(cause)) throw cause;
    if (isSameAccess(limitedBy(own, replaced), own)) return own;
    throw new Error(
      `${source.path} (${describeAccess(own)}) is open to more users than ${target.path} ` +
        `(${describeAccess(replaced)}), and only its owner ${source.owner} can change that. ` +
        'Copy it instead, and then delete it.',
      { cause },
    );
  });
  warnOfLoss(hdfs, target.path, { replaced, wanted, given }, warn);
}

export function isOpenToAll(readers: Access): boolean {
  return limitedBy({ mode: 0o777, group: readers.group, acl: [] }, readers).mode === 0o777;
}

function warnOfLoss(
  { user }: WebHdfs,
  path: string,
  { replaced, wanted, given }: Record<'replaced' | 'wanted' | 'given', Access>,
  warn: (message: string) => void,
): void {
  if (isSameAccess(given, replaced)) return;
  const cause = isSameAccess(wanted, replaced)
    ? `${user} may not give it that group or mode`
    : 'its source is open to fewer users';
  warn(
    `${path} goes from ${describeAccess(replaced)} to ${describeAccess(given)}, since ${cause}.`,
  );
}

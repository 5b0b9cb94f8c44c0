import { isDefaultEntry, lettersOf } from '../../webhdfs/access.ts';
import { type Access, RemoteError, setAccess, type WebHdfs } from '../../webhdfs/index.ts';

/**
 * Gives a file or folder this access, and through an ACL these bits to Hive's user. Where HDFS has no
 * ACLs, Hive gets in only as a superuser. If it is none, its first read fails.
 */
export async function admitHive(
  hdfs: WebHdfs,
  path: string,
  { mode, acl }: Pick<Access, 'mode' | 'acl'>,
  { user, bits }: { user: string; bits: number },
): Promise<void> {
  const entry = await hdfs.status(path);
  if (!entry) throw new Error(`${path} was removed from HDFS during the load.`);
  // The mask must grow to let Hive in, which must not uncover what it hid from the others.
  const mask = lettersOf(mode >> 3);
  const masked = (letters: string): string =>
    [...letters].map((it, at) => (mask[at] === '-' ? '-' : it)).join('');
  const others = acl.filter((it) => !isDefaultEntry(it) && !it.startsWith(`user:${user}:`));
  const entries = (others.length > 0 ? others : ['group::rwx']).map((it) =>
    it.replace(/...$/, masked),
  );
  const wanted =
    user === hdfs.user
      ? { mode, acl }
      : { mode: mode | (bits << 3), acl: [`user:${user}:${lettersOf(bits)}`, ...entries] };
  await setAccess(hdfs, entry, { ...wanted, group: entry.group }).catch((error: unknown) => {
    if (!(error instanceof RemoteError)) throw error;
  });
}

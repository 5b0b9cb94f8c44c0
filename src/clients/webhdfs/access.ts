import type { Entry, WebHdfs } from './client.ts';

/** Who may do what with a file or folder, its owner aside. */
export type Access = {
  /** With an ACL, the group's bits are its mask. */
  mode: number;
  group: string;
  /** As GETACLSTATUS gives it: without what the mode holds, and with the default entries. */
  acl: string[];
};

const STICKY = 0o1000;

export function isDefaultEntry(aclEntry: string): boolean {
  return aclEntry.startsWith('default:');
}

/** 5 is `r-x`. */
export function lettersOf(bits: number): string {
  return [...'rwx'].map((letter, at) => (bits & (4 >> at) ? letter : '-')).join('');
}

export async function accessOf(hdfs: WebHdfs, entry: Entry): Promise<Access> {
  const { mode, group, hasAcl, path } = entry;
  return { mode, group, acl: hasAcl ? await hdfs.acl(path) : [] };
}

/**
 * Changes only what differs from `entry`, which must be fresh. Rejects with a RemoteError when HDFS
 * refuses: only the owner may change anything, and only to a group that the owner is in.
 */
export async function setAccess(hdfs: WebHdfs, entry: Entry, wanted: Access): Promise<void> {
  const { path } = entry;
  const { acl, group } = await accessOf(hdfs, entry);
  let { mode } = entry;
  if (group !== wanted.group) {
    // The new group must not get, even for a moment, what only the old one had.
    if (mode & ~wanted.mode & 0o070) await hdfs.setMode(path, (mode &= wanted.mode | ~0o070));
    await hdfs.setOwner(path, { group: wanted.group });
  }
  if (acl.join() !== wanted.acl.join()) {
    // SETACL leaves the default entries alone when it is given none.
    if (acl.some(isDefaultEntry) && !wanted.acl.some(isDefaultEntry)) {
      await hdfs.removeDefaultAcl(path);
    }
    await hdfs.setAcl(path, aclSpecOf(wanted));
    mode = (mode & STICKY) | (wanted.mode & ~STICKY);
  }
  if (mode !== wanted.mode) await hdfs.setMode(path, wanted.mode);
}

/** The whole ACL, so that one request sets it and the mode together. */
function aclSpecOf({ mode, acl }: Access): string {
  const middle = acl.every(isDefaultEntry) ? 'group' : 'mask';
  return [
    `user::${lettersOf(mode >> 6)}`,
    `${middle}::${lettersOf(mode >> 3)}`,
    `other::${lettersOf(mode)}`,
    ...acl,
  ].join();
}

import { execFile } from 'node:child_process';
import type { Stats } from 'node:fs';
import { chmod, chown, stat } from 'node:fs/promises';
import { promisify } from 'node:util';

/**
 * Gives a new, private file the access of the one that it is about to replace, within the mode bits
 * of `limit`. Where the group cannot be kept, the group and others get only what both had.
 */
export async function takeOverLocalAccess(
  path: string,
  replaced: { path: string; stats: Stats },
  limit: number,
): Promise<void> {
  const { uid, gid } = replaced.stats;
  const old = replaced.stats.mode & 0o777;
  // Only root can give a file away, and others only to a group of their own.
  await chown(path, uid, gid)
    .catch(() => chown(path, -1, gid))
    .catch(() => undefined);
  const shared = (old >> 3) & old & 0o7;
  const hasGroup = (await stat(path)).gid === gid;
  const mode = (hasGroup ? old : (old & 0o700) | (shared << 3) | shared) & limit;
  if (hasGroup && mode === old) await copyAcl(replaced.path, path);
  await chmod(path, mode);
}

/** Node cannot read an ACL, whose mask it reports as the group's bits. GNU cp can; others refuse. */
async function copyAcl(from: string, to: string): Promise<void> {
  const args = ['--attributes-only', '--preserve=mode', '--', from, to];
  await promisify(execFile)('cp', args).catch(() => undefined);
}

import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { publishLocally, writeNewFile } from '../local-files.ts';
import { readerBitsOf } from './access-rules.ts';
import { accessOf } from './access.ts';
import type { Entry, WebHdfs } from './client.ts';
import type { Memory } from './put.ts';
import { tree } from './tree.ts';

/** Downloads a file or folder under a hidden name and renames: `localPath` is whole or untouched. */
export function get(
  hdfs: WebHdfs,
  { path, localPath, overwrite }: { path: string; localPath: string; overwrite: boolean },
  { checkpoint, log }: Memory,
): Promise<void> {
  return publishLocally(localPath, checkpoint, async (existing) => {
    const root = await hdfs.status(path);
    if (!root) throw new Error(`${path} does not exist in HDFS.`);
    if (existing?.isFolder) {
      throw new Error(
        `${localPath} is a folder, and a folder is never replaced. To download into it, end it with /.`,
      );
    }
    if (existing && (root.isFolder || !overwrite)) {
      const advice = root.isFolder
        ? 'A folder replaces nothing.'
        : 'To replace it, set overwrite: true.';
      throw new Error(`${localPath} already exists on this node. ${advice}`);
    }

    log(`Downloading ${path} to ${localPath}.`);
    const limitOf = async (entry: Entry): Promise<number> =>
      readerBitsOf(await accessOf(hdfs, entry), entry.isFolder);
    return {
      limit: await limitOf(root),
      async write(partial, mode) {
        for await (const { entry, names } of tree(hdfs, root)) {
          const [target, limit] = [join(partial, ...names), await limitOf(entry)];
          if (entry.isFolder) await mkdir(target, { mode: limit });
          else await writeNewFile(target, hdfs.read(entry), mode & limit);
        }
      },
    };
  });
}

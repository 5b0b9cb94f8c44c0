import { posix } from 'node:path';
import { messageOf, NoRetryError } from '../../core/errors.ts';
import type { Entry, WebHdfs } from './client.ts';
import { liesIn } from './paths.ts';
import { RemoteError } from './reply.ts';

/** The NameNode renames `Current` now and then, and another delete may take the same name. */
const TRIES = 3;
const SKIP = 'To delete it for good, set skipTrash: true.';

/** The trash that takes this path. There is none for what is in the trash already. */
export async function trashFor(hdfs: WebHdfs, path: string): Promise<string | undefined> {
  const root = await hdfs.trashRoot(path);
  if (liesIn(path, root)) return undefined;
  if (liesIn(root, path)) throw new NoRetryError(`${path} holds the trash, ${root}. ${SKIP}`);
  return root;
}

/** Does as `hdfs dfs -rm` does. Gives the new path, or nothing if the entry had gone already. */
export async function moveToTrash(
  hdfs: WebHdfs,
  entry: Entry,
  root: string,
): Promise<string | undefined> {
  const { path, fileId } = entry;
  for (let tries = 1; ; tries += 1) {
    let target: string | undefined;
    try {
      target = await makeRoom(hdfs, posix.join(root, 'Current', path));
      if (await hdfs.renameToTrash(path, target)) return target;
      throw new RemoteError('IOException', `HDFS declined to rename it to ${target}`);
    } catch (cause) {
      if (!(cause instanceof RemoteError)) throw cause;
      // When the reply to a rename is lost, its repeat fails though the file is in the trash.
      const arrived = target && fileId && (await hdfs.status(target).catch(() => undefined));
      if (arrived && arrived.fileId === fileId) return target;
      if (!(await hdfs.status(path))) return undefined;
      if (tries < TRIES) continue;
      throw new Error(`Cannot move ${path} to the trash, ${root}: ${messageOf(cause)}. ${SKIP}`, {
        cause,
      });
    }
  }
}

/** Makes the folder, and gives a free path in it. A name that is taken gets the time appended. */
async function makeRoom(hdfs: WebHdfs, wanted: string): Promise<string> {
  const folder = await makeFolder(hdfs, posix.dirname(wanted));
  const first = posix.join(folder, posix.basename(wanted));
  let path = first;
  while (await hdfs.status(path)) path = withTime(first);
  return path;
}

/** A file that was deleted earlier may stand where a folder is needed. */
async function makeFolder(hdfs: WebHdfs, path: string): Promise<string> {
  try {
    await hdfs.mkdirs(path, '700');
    return path;
  } catch (error) {
    if (!(error instanceof RemoteError)) throw error;
    const names = path.split('/');
    for (let depth = 2; depth <= names.length; depth += 1) {
      const above = names.slice(0, depth).join('/');
      const entry = await hdfs.status(above);
      if (!entry) break;
      if (entry.isFolder) continue;
      const free = posix.join(withTime(above), ...names.slice(depth));
      await hdfs.mkdirs(free, '700');
      return free;
    }
    throw error;
  }
}

function withTime(path: string): string {
  return `${path}${Date.now()}`;
}

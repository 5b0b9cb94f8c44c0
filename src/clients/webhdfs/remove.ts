import { NoRetryError } from '../../core/errors.ts';
import type { Entry, WebHdfs } from './client.ts';
import { glob } from './glob.ts';
import { checkDeliberate } from './paths.ts';
import { isGlob, parseGlob } from './pattern.ts';
import { moveToTrash, trashFor } from './trash.ts';

export interface Removal {
  recursive: boolean;
  allowGlob: boolean;
  skipTrash: boolean;
  log: (message: string) => void;
}

/** Deletes nothing until every path has passed its checks. Says how many it deleted. */
export async function remove(
  hdfs: WebHdfs,
  paths: readonly string[],
  { recursive, allowGlob, skipTrash, log }: Removal,
): Promise<number> {
  for (const path of paths) checkPattern(hdfs, path, allowGlob);
  const found = new Map<string, Entry>();
  for (const path of paths) {
    for (const entry of await glob(hdfs, path)) found.set(entry.path, entry);
  }
  for (const { path, isFolder } of found.values()) {
    if (isFolder && !recursive && !(await hdfs.list(path).next()).done) {
      throw new Error(`The folder ${path} is not empty. To delete all in it, set recursive: true.`);
    }
  }
  const trashes = new Map<string, string | undefined>();
  if (found.size > 0 && !skipTrash && (await hdfs.hasTrash())) {
    for (const path of found.keys()) trashes.set(path, await trashFor(hdfs, path));
  }

  for (const [path, entry] of found) {
    const trash = trashes.get(path);
    if (trash) {
      const target = await moveToTrash(hdfs, entry, trash);
      log(target ? `Moved ${path} to the trash, as ${target}.` : `${path} has gone already.`);
      continue;
    }
    // HDFS answers "false" both when it refuses and when the path has gone already.
    if (!(await hdfs.delete(path, { recursive })) && (await hdfs.status(path))) {
      throw new Error(`HDFS declined to delete ${path}.`);
    }
    log(`Deleted ${path} for good.`);
  }
  return found.size;
}

function checkPattern(hdfs: WebHdfs, text: string, allowGlob: boolean): void {
  checkDeliberate(text, 'delete');
  if (isGlob(text) && !allowGlob) {
    throw new NoRetryError(
      `"${text}" is a glob. To delete all that it matches, set allowGlob: true.`,
    );
  }
  for (const segments of parseGlob(hdfs.resolve(text))) {
    if (typeof segments[0] !== 'string') {
      throw new NoRetryError(`Refusing to delete "${text}": its first name must be spelt out.`);
    }
    if (segments.includes('..') || segments.includes('.')) {
      throw new NoRetryError(`Refusing to delete "${text}": the path has . or .. in it.`);
    }
  }
}

import { posix } from 'node:path';
import type { Entry, WebHdfs } from './client.ts';
import { isJobFolder, isPartition } from './job-folders.ts';
import { isBeingCopied, isHidden } from './paths.ts';
import { isDenied } from './reply.ts';

/** Each costs a request. */
const MAX_LISTINGS = 1000;

/** What a reader of some subfolders would meet. */
export interface Subfolders {
  /** Those that hold something unfinished and no finished file, each with that thing's path. */
  unfinished: Map<Entry, string>;
  jobFolders: Entry[];
  files: Entry[];
}

/**
 * Looks into subfolders, the newest first, and into the partitions under them. It goes into other
 * folders only until it has found a finished file, since they may have nothing to do with the data.
 */
export async function lookInto(hdfs: WebHdfs, subfolders: Entry[]): Promise<Subfolders> {
  const found: Subfolders = { unfinished: new Map(), jobFolders: [], files: [] };
  let listings = 0;
  for (const subfolder of newestFirst(subfolders)) {
    const filesBefore = found.files.length;
    const hasFiles = (): boolean => found.files.length > filesBefore;
    const unfinished: Entry[] = [];

    const visit = async (folder: Entry, isRead: boolean): Promise<void> => {
      if ((listings += 1) > MAX_LISTINGS) return;
      const below: Entry[] = [];
      for (const entry of await entriesOf(hdfs, folder)) {
        if (isJobFolder(entry) && isRead) found.jobFolders.push(entry);
        if (isJobFolder(entry) || isBeingCopied(entry.path)) unfinished.push(entry);
        else if (isHidden(posix.basename(entry.path))) continue;
        else (entry.isFolder ? below : found.files).push(entry);
      }
      for (const each of newestFirst(below)) {
        const isAlsoRead = isRead && isPartition(each.path);
        if (isAlsoRead || !hasFiles()) await visit(each, isAlsoRead);
      }
    };
    await visit(subfolder, true);
    if (unfinished[0] && !hasFiles()) {
      found.unfinished.set(subfolder, unfinished[0].path);
      found.jobFolders.push(...unfinished.filter(isJobFolder));
    }
  }
  return found;
}

function newestFirst(entries: Entry[]): Entry[] {
  return entries.toSorted((a, b) => b.modifiedAt - a.modifiedAt);
}

async function entriesOf(hdfs: WebHdfs, folder: Entry): Promise<Entry[]> {
  const entries: Entry[] = [];
  try {
    for await (const entry of hdfs.list(folder.path)) entries.push(entry);
  } catch (error) {
    if (!isDenied(error)) throw error;
  }
  return entries;
}

import { posix } from 'node:path';
import pLimit from 'p-limit';
import { messageOf } from '../../../core/errors.ts';
import { type Entry, glob, jobFolderBeside, type WebHdfs } from '../../webhdfs/index.ts';
import { isBeingCopied, isHidden } from '../../webhdfs/paths.ts';

const REQUESTS_AT_ONCE = 4;

function refuseUnfinished({ path }: Entry): void {
  if (isBeingCopied(path) || posix.basename(path) === '_temporary') {
    throw new Error(`The source is still being written: it holds ${path}.`);
  }
}

async function* contentsOf(hdfs: WebHdfs, folder: Entry): AsyncGenerator<Entry> {
  for await (const entry of hdfs.list(folder.path)) {
    refuseUnfinished(entry);
    if (isHidden(posix.basename(entry.path))) continue;
    if (entry.isFolder) {
      throw new Error(
        `The source ${folder.path} holds the folder ${entry.path}, and Hive loads only files. ` +
          `To load the files in its folders, write ${folder.path}/*.`,
      );
    }
    yield entry;
  }
}

/** The data files that these paths, folders and globs name, each once. All must exist. */
export async function listSource(hdfs: WebHdfs, patterns: readonly string[]): Promise<Entry[]> {
  const files = new Map<string, Entry>();
  for (const pattern of patterns) {
    const matches = await glob(hdfs, pattern);
    if (matches.length === 0) throw new Error(`The source ${pattern} does not exist in HDFS.`);
    const jobFolder = await jobFolderBeside(hdfs, pattern, matches);
    if (jobFolder) throw new Error(`The source is still being written: ${jobFolder} exists.`);
    for (const match of matches) {
      refuseUnfinished(match);
      // What a wildcard finds may be hidden; what the user named is meant.
      if (isHidden(posix.basename(match.path)) && match.path !== hdfs.resolve(pattern)) continue;
      for await (const file of match.isFolder ? contentsOf(hdfs, match) : [match]) {
        files.set(file.path, file);
      }
    }
  }
  return [...files.values()];
}

/** Works on a few files at a time. After a failure it starts no more, and waits for those begun. */
export async function forEachFile<T>(
  files: readonly Entry[],
  work: (file: Entry, index: number) => Promise<T>,
): Promise<T[]> {
  const results: T[] = [];
  const faults: unknown[] = [];
  await pLimit(REQUESTS_AT_ONCE).map(files, async (file, index) => {
    if (faults.length > 0) return;
    await work(file, index).then(
      (result) => (results[index] = result),
      (error: unknown) => faults.push(error),
    );
  });
  if (faults.length > 0) throw faults[0];
  return results;
}

/** Rejects unless the source is still these very files. */
export async function checkUnchanged(
  hdfs: WebHdfs,
  patterns: readonly string[],
  files: readonly Entry[],
  outcome: string,
): Promise<void> {
  const versionOf = (file: Entry): string =>
    [file.path, file.fileId, file.length, file.modifiedAt].join();
  const now = await listSource(hdfs, patterns).catch((cause: unknown) => {
    throw new Error(`${messageOf(cause)} ${outcome}`, { cause });
  });
  const [before, after] = [new Set(files.map(versionOf)), new Set(now.map(versionOf))];
  const changed =
    now.find((file) => !before.has(versionOf(file))) ??
    files.find((file) => !after.has(versionOf(file)));
  if (changed)
    throw new Error(`The source changed during the load, at ${changed.path}. ${outcome}`);
}

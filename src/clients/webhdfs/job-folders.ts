import { posix } from 'node:path';
import type { Entry, WebHdfs } from './client.ts';
import { foldersOnTheWay } from './glob.ts';
import { isHidden, liesIn } from './paths.ts';
import { isGlob, parseGlob } from './pattern.ts';
import { isDenied } from './reply.ts';

// The folders in which jobs keep their output until they commit, and which of them mean that data
// is incomplete.

/** Spark's and MapReduce's. A crashed job leaves it, and the next job to finish there removes it. */
const TEMPORARY = '_temporary';
/** Each job has its own, so nothing removes that of a crashed job. Hive may leave one when it succeeds. */
const STAGING = /^\.(hive-staging|spark-staging-)/;
/** A staging folder that has not changed for this long is taken to be a crashed job's. */
const STALE_MS = 60 * 60 * 1000;
/** How much of a job folder is looked at. */
const MAX_ENTRIES = 1000;

export function isJobFolder({ path }: Entry): boolean {
  const name = posix.basename(path);
  return name === TEMPORARY || STAGING.test(name);
}

export function isPartition(path: string): boolean {
  return posix.basename(path).includes('=');
}

/** The first of these job folders that may still hold a part of the data beside it. */
export async function firstAtWork(
  hdfs: WebHdfs,
  jobFolders: readonly Entry[],
  data: readonly Entry[],
): Promise<string | undefined> {
  for (const folder of jobFolders) {
    if (posix.basename(folder.path) === TEMPORARY) return folder.path;
    if (await isStaging(hdfs, folder, data)) return folder.path;
  }
  return undefined;
}

/** Whether it holds files, and changed lately and after the data did. Moving a file out is a change. */
async function isStaging(hdfs: WebHdfs, folder: Entry, data: readonly Entry[]): Promise<boolean> {
  const { entries, isWhole } = await contentsOf(hdfs, folder);
  const isOutput = ({ isFolder, path }: Entry): boolean =>
    !isFolder && !/^(\.|_SUCCESS$)/.test(posix.basename(path));
  if (isWhole && !entries.some(isOutput)) return false;
  const changedAt = Math.max(...[folder, ...entries].map(({ modifiedAt }) => modifiedAt));
  const home = posix.dirname(folder.path);
  const isLater = ({ isFolder, path, modifiedAt }: Entry): boolean =>
    !isFolder && modifiedAt > changedAt && liesIn(path, home);
  return Date.now() - changedAt < STALE_MS && !data.some(isLater);
}

async function contentsOf(
  hdfs: WebHdfs,
  root: Entry,
): Promise<{ entries: Entry[]; isWhole: boolean }> {
  const entries: Entry[] = [];
  try {
    for (let at = -1; at < entries.length; at += 1) {
      const { isFolder, path } = entries[at] ?? root;
      for await (const entry of isFolder ? hdfs.list(path) : []) {
        if (entries.push(entry) > MAX_ENTRIES) return { entries, isWhole: false };
      }
    }
  } catch (error) {
    if (!isDenied(error)) throw error;
    return { entries, isWhole: false };
  }
  return { entries, isWhole: true };
}

/**
 * A job folder beside the matches of a path or glob, or above them, whose job may add to them. It
 * does not look into the matches.
 */
export async function jobFolderBeside(
  hdfs: WebHdfs,
  pattern: string,
  matches: Entry[],
): Promise<string | undefined> {
  // A file that is named is whole once it is there.
  if (!isGlob(pattern) && !matches[0]?.isFolder) return undefined;
  const spanned = isGlob(pattern) ? await foldersOnTheWay(hdfs, pattern) : new Set<string>();
  // `part-*`, `*` or `dt=*` stands for a job's output as much as its folder does. `logs*` does not.
  const picksFolders = matches.every(({ isFolder, path }) => isFolder && !isPartition(path));
  if (picksFolders && !/\/\*\/?$/.test(pattern)) {
    for (const { path } of matches) spanned.delete(posix.dirname(path));
  }
  const above = new Set(matches.flatMap(({ path }) => foldersAbove(path)));
  for (const folder of spanned) {
    for (const job of await jobFoldersIn(hdfs, folder)) {
      if (!(await firstAtWork(hdfs, [job], matches))) continue;
      if (above.has(folder) || (await mayMatch(hdfs, job, pattern))) return job.path;
    }
  }

  for (const folder of above) {
    const found = !spanned.has(folder) && (await hdfs.status(posix.join(folder, TEMPORARY)));
    if (found && (await addsTo(hdfs, found, matches))) return found.path;
  }
  return undefined;
}

/** Where a glob has no match yet, a job is known to be unrelated once all its files have other names. */
async function mayMatch(hdfs: WebHdfs, jobFolder: Entry, pattern: string): Promise<boolean> {
  const wanted = parseGlob(hdfs.resolve(pattern)).map((segments) => segments.at(-1));
  const isWanted = (name: string): boolean =>
    wanted.some((segment) => (typeof segment === 'function' ? segment(name) : segment === name));
  const { entries, isWhole } = await contentsOf(hdfs, jobFolder);
  const hasFiles = entries.some(({ isFolder }) => !isFolder);
  return !isWhole || !hasFiles || entries.some(({ path }) => isWanted(posix.basename(path)));
}

async function jobFoldersIn(hdfs: WebHdfs, folder: string): Promise<Entry[]> {
  const found: Entry[] = [];
  try {
    for await (const entry of hdfs.list(folder)) {
      if (isJobFolder(entry)) found.push(entry);
      // HDFS lists in the order of the names.
      if (posix.basename(entry.path) > TEMPORARY) break;
    }
  } catch (error) {
    // To pass through a folder takes less than to list it.
    if (!isDenied(error)) throw error;
    const temporary = await hdfs.status(posix.join(folder, TEMPORARY));
    if (temporary) found.push(temporary);
  }
  return found;
}

function foldersAbove(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === path ? [] : [parent, ...foldersAbove(parent)];
}

/**
 * A job higher up may be writing other folders only. It writes one of these if it holds output for
 * it, or if that is a partition which changed since the job began and has no marker of its own.
 */
async function addsTo(hdfs: WebHdfs, temporary: Entry, matches: Entry[]): Promise<boolean> {
  const root = posix.dirname(temporary.path);
  const { entries } = await contentsOf(hdfs, temporary);
  const homes = new Map<string, boolean>();
  for (const { path, isFolder, modifiedAt } of matches) {
    const home = isFolder ? path : posix.dirname(path);
    if (liesIn(home, root)) homes.set(home, homes.get(home) || modifiedAt >= temporary.modifiedAt);
  }
  for (const [home, hasChanged] of homes) {
    const names = posix.relative(root, home).split('/');
    // What the user names inside a hidden folder is no part of the job's output.
    if (names.some(isHidden)) continue;
    if (entries.some(({ path }) => path.endsWith(`/${names.join('/')}`))) return true;
    if (!hasChanged || !names.every(isPartition)) continue;
    if (!(await hdfs.status(posix.join(home, '_SUCCESS')))) return true;
  }
  return false;
}

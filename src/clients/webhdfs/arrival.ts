import { posix } from 'node:path';
import type { Entry, WebHdfs } from './client.ts';
import { byPath, glob } from './glob.ts';
import { firstAtWork, isJobFolder, jobFolderBeside } from './job-folders.ts';
import { isBeingCopied, isHidden } from './paths.ts';
import { isGlob } from './pattern.ts';
import { lookInto } from './subfolders.ts';

const MEGABYTE = 1024 * 1024;
/** Each costs a request. */
const MAX_OPEN_CHECKS = 1000;

export interface Expectation {
  /** Which of the names in a folder are data. Default: those that are not hidden. */
  isData?: (entry: Entry) => boolean;
  /** What such data is called, for the sentence that says there is none. */
  wanted?: string;
  /** Whether the path must be a folder. */
  inFolder?: boolean;
  recursive: boolean;
  ignoredExt: readonly string[];
  ignoreCopying: boolean;
  /** In MB. */
  fileSize: number;
  minFiles: number;
  /** A name beside the data, or an absolute path. */
  marker: string | undefined;
}

export interface Arrival {
  /** What counts, in path order. */
  ready: Entry[];
  /** What must hold still: all the data, whatever its size. */
  data: Entry[];
  /** Something that is being copied in beside the data. */
  copying: string | undefined;
  /** A marker that is older than the data it stands for, and so proves nothing. */
  earlyMarker: string | undefined;
}

interface Survey {
  matches: Entry[];
  entries: Entry[];
  jobFolders: Entry[];
  copying?: string;
}

export function isVisible({ path }: Entry): boolean {
  return !isHidden(posix.basename(path));
}

/** The complete files at a path or glob, or else a sentence that says what is missing. */
export async function arrivalAt(
  hdfs: WebHdfs,
  pattern: string,
  expected: Expectation,
): Promise<Arrival | string> {
  const { marker, fileSize, minFiles, ignoreCopying } = expected;
  // Markers come first: a listing made before its marker appeared may lack files.
  const markers = new Map<string, Entry>();
  for (const path of markerPaths(
    hdfs,
    marker === undefined ? [] : await glob(hdfs, pattern),
    marker,
  )) {
    const found = await hdfs.status(path);
    if (!found) return `The marker ${path} is not there yet.`;
    markers.set(path, found);
  }

  const { matches, entries, jobFolders, copying } = await survey(hdfs, pattern, expected);
  if (!matches[0]) return `Nothing in HDFS matches ${pattern} yet.`;
  const unmarked = markerPaths(hdfs, matches, marker).find((path) => !markers.has(path));
  if (unmarked) return `The marker ${unmarked} is not there yet.`;
  if (!entries[0])
    return `The folder ${matches[0].path} holds no ${expected.wanted ?? 'data'} yet.`;

  const data = withoutIgnored(entries, expected);
  if (!data[0]) return `${entries[0].path} has an ignored extension.`;
  const below = await lookInto(hdfs, ignoreCopying ? data.filter(({ isFolder }) => isFolder) : []);
  const finished = data.find((entry) => !below.unfinished.has(entry));
  if (!finished) return `${data[0].path} holds no data yet, only ${below.unfinished.get(data[0])}.`;
  const ready = data.filter(
    (each) => !below.unfinished.has(each) && each.length >= fileSize * MEGABYTE,
  );
  if (!ready[0]) return `${finished.path} has ${finished.length} bytes, less than ${fileSize} MB.`;
  if (ready.length < minFiles)
    return `${pattern} has ${ready.length} of the ${minFiles} files needed.`;

  if (ignoreCopying) {
    const files = [...data, ...below.files];
    const working =
      (await firstAtWork(hdfs, [...jobFolders, ...below.jobFolders], files)) ??
      (await jobFolderBeside(hdfs, pattern, matches));
    if (working)
      return `A job is still writing: ${working} exists. If the job has crashed, run it again.`;
    const open = await firstOpen(hdfs, [...data, ...below.files.filter(mayBeOpen)]);
    if (open) return `${open.path} is still being written.`;
  }
  return {
    ready,
    data,
    copying: ignoreCopying
      ? (copying ?? [...below.unfinished.values()].find(isBeingCopied))
      : undefined,
    earlyMarker: [...markers.values()].find((each) => isEarly(each, data, marker))?.path,
  };
}

/** A sentence that says why the folders at a path or glob are not empty, or else nothing. */
export async function obstacleToEmpty(
  hdfs: WebHdfs,
  pattern: string,
  expected: Expectation,
): Promise<string | undefined> {
  const { matches, entries } = await survey(hdfs, pattern, { ...expected, inFolder: true });
  if (!matches[0]) return `The folder ${pattern} does not exist yet.`;
  const [first] = withoutIgnored(entries, expected);
  return first && `${first.path} is still there.`;
}

/** As `hadoop fs -ls` does, puts in each folder's place what it holds. */
async function survey(hdfs: WebHdfs, pattern: string, expected: Expectation): Promise<Survey> {
  const { isData = isVisible, inFolder, recursive } = expected;
  const all = await glob(hdfs, pattern);
  if (inFolder && all[0]?.isFolder === false && !isGlob(pattern)) {
    throw new Error(`${all[0].path} is a file in HDFS, not a folder.`);
  }
  const found: Survey = {
    matches: all.filter(({ isFolder }) => isFolder || !inFolder),
    entries: [],
    jobFolders: [],
  };
  async function open(folder: string): Promise<void> {
    for await (const entry of hdfs.list(folder)) {
      if (isJobFolder(entry)) found.jobFolders.push(entry);
      if (isBeingCopied(entry.path)) found.copying ??= entry.path;
      if (recursive && entry.isFolder) {
        if (isVisible(entry)) await open(entry.path);
      } else if (isData(entry)) found.entries.push(entry);
    }
  }
  for (const match of found.matches) {
    if (isBeingCopied(match.path)) found.copying ??= match.path;
    if (match.isFolder) await open(match.path);
    else found.entries.push(match);
  }
  found.entries.sort(byPath);
  return found;
}

function withoutIgnored(entries: Entry[], { ignoredExt, ignoreCopying }: Expectation): Entry[] {
  const endings = ignoreCopying ? ignoredExt.map((ext) => ext.replace(/^\.?/, '.')) : [];
  return entries.filter(({ path }) => !endings.some((end) => path.endsWith(end)));
}

function homesOf(matches: Entry[]): string[] {
  return [...new Set(matches.map(({ path, isFolder }) => (isFolder ? path : posix.dirname(path))))];
}

function isAbsolute(marker: string): boolean {
  return /^(\/|\w+:\/)/.test(marker);
}

function markerPaths(hdfs: WebHdfs, matches: Entry[], marker: string | undefined): string[] {
  if (marker === undefined || matches.length === 0) return [];
  if (isAbsolute(marker)) return [hdfs.resolve(marker)];
  return [...new Set(homesOf(matches).map((home) => hdfs.resolve(posix.join(home, marker))))];
}

function isEarly({ path, modifiedAt }: Entry, data: Entry[], marker = ''): boolean {
  const scope = isAbsolute(marker) ? '/' : posix.join(posix.dirname(path), '/');
  return data.some((each) => each.modifiedAt > modifiedAt && each.path.startsWith(scope));
}

/** An open file mostly shows a whole number of blocks. */
function mayBeOpen({ length, blockSize }: Entry): boolean {
  return length % blockSize === 0;
}

/**
 * The length and time of an open file stand still as it grows, so only the NameNode can tell.
 * After those that look open, the newest are the likeliest.
 */
async function firstOpen(hdfs: WebHdfs, data: Entry[]): Promise<Entry | undefined> {
  const suspects = data
    .filter(({ isFolder }) => !isFolder)
    .sort((a, b) => Number(mayBeOpen(b)) - Number(mayBeOpen(a)) || b.modifiedAt - a.modifiedAt);
  for (const file of suspects.slice(0, MAX_OPEN_CHECKS)) {
    if (await hdfs.isOpen(file)) return file;
  }
  return undefined;
}

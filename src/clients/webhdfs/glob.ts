import { posix } from 'node:path';
import type { Entry, WebHdfs } from './client.ts';
import { parseGlob, type Segment } from './pattern.ts';

/** What a path or Hadoop glob names, in path order. WebHDFS has no glob, so this walks. */
export async function glob(hdfs: WebHdfs, pattern: string): Promise<Entry[]> {
  const found = new Map<string, Entry>();
  for (const segments of parseGlob(hdfs.resolve(pattern))) {
    for await (const entry of walk(hdfs, '/', segments)) found.set(entry.path, entry);
  }
  return [...found.values()].sort(byPath);
}

/** The folders that a glob reaches on the way to its matches, from its first wildcard's down. */
export async function foldersOnTheWay(hdfs: WebHdfs, pattern: string): Promise<Set<string>> {
  const found = new Set<string>();
  for (const segments of parseGlob(hdfs.resolve(pattern))) {
    const wildcard = segments.findIndex((segment) => typeof segment !== 'string');
    for (
      let depth = wildcard === -1 ? segments.length - 1 : wildcard;
      depth < segments.length;
      depth += 1
    ) {
      const names = segments.slice(0, depth);
      if (names.every((name) => typeof name === 'string')) found.add(posix.join('/', ...names));
      else for await (const each of walk(hdfs, '/', names)) if (each.isFolder) found.add(each.path);
    }
  }
  return found;
}

export function byPath(a: Entry, b: Entry): number {
  return a.path < b.path ? -1 : 1;
}

/** Plain segments cost no request: only a folder that a wildcard looks into is listed. */
async function* walk(
  hdfs: WebHdfs,
  path: string,
  [segment, ...rest]: Segment[],
): AsyncGenerator<Entry> {
  if (segment === undefined) {
    const entry = await hdfs.status(path);
    if (entry) yield entry;
  } else if (typeof segment === 'string') {
    yield* walk(hdfs, posix.join(path, segment), rest);
  } else {
    for await (const entry of hdfs.list(path)) {
      // Listing a file gives the file itself.
      if (entry.path === path || !segment(posix.basename(entry.path))) continue;
      if (rest.length === 0) yield entry;
      else if (entry.isFolder) yield* walk(hdfs, entry.path, rest);
    }
  }
}

import { posix } from 'node:path';
import type { Entry, WebHdfs } from '../../webhdfs/index.ts';
import { isHidden } from '../../webhdfs/paths.ts';

/** Files as the server reads them: the source itself, or a copy of it. */
export interface Input {
  files: readonly Entry[];
  isOriginal: boolean;
  /** Folders and files that hold these files and no others. */
  locations: readonly Location[];
  /** The source file that the server means by this URI, for a message. */
  nameOf(uri: string): string;
}

export type Location = Pick<Entry, 'path' | 'isFolder'>;

/** Hive reads a location as a URI, and then as a glob. */
export const isPlainPath = (path: string): boolean => /^[\w./=-]+$/.test(path);

export const pathOf = (uri: string): string => uri.replace(/^\w+:(\/\/[^/]*)?/, '');

/**
 * The source where it is, unless the server would misread or pass over one of its names. `harmless`
 * files have no rows, and may be read with the others.
 */
export async function inPlace(
  hdfs: WebHdfs,
  files: readonly Entry[],
  harmless: readonly Entry[],
): Promise<Input | undefined> {
  const byFolder = new Map<string, Set<string>>();
  for (const { path } of files) {
    const folder = posix.dirname(path);
    byFolder.set(folder, (byFolder.get(folder) ?? new Set<string>()).add(path));
  }
  const ignored = new Set(harmless.map(({ path }) => path));
  const locations: Location[] = [];
  for (const [folder, paths] of byFolder) {
    // A file may yet arrive beside one that was named alone.
    const isWhole =
      (paths.size > 1 || files.length > 1) &&
      (await holdsOnly(hdfs, folder, (path) => paths.has(path) || ignored.has(path)));
    if (isWhole) locations.push({ path: folder, isFolder: true });
    else for (const path of paths) locations.push({ path, isFolder: false });
  }
  const isReadable = ({ path }: Location): boolean =>
    isPlainPath(path) && !isHidden(posix.basename(path));
  if (![...locations, ...files].every(isReadable)) return undefined;
  return { files, isOriginal: true, locations, nameOf: pathOf };
}

async function holdsOnly(
  hdfs: WebHdfs,
  folder: string,
  isKnown: (path: string) => boolean,
): Promise<boolean> {
  for await (const { path } of hdfs.list(folder)) {
    if (!isKnown(path) && !isHidden(posix.basename(path))) return false;
  }
  return true;
}

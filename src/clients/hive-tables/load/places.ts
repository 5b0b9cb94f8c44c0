import { posix } from 'node:path';
import type { Entry, WebHdfs } from '../../webhdfs/index.ts';
import { isHidden } from '../../webhdfs/paths.ts';

/** Files as the server reads them: the source itself, or a copy of it. */
export interface Input {
  files: readonly Entry[];
  /** Folders and files that hold these files and no others. */
  places: readonly Place[];
  /** The source file that the server means by this URI, for a message. */
  nameOf(uri: string): string;
}

export type Place = Pick<Entry, 'path' | 'isFolder'>;

/** Hive reads a location as a URI, and then as a glob. */
export const isPlainPath = (path: string): boolean => /^[\w./=-]+$/.test(path);

/** The source where it is, unless the server would misread or pass over one of its names. */
export async function inPlace(hdfs: WebHdfs, files: readonly Entry[]): Promise<Input | undefined> {
  const byFolder = new Map<string, Set<string>>();
  for (const { path } of files) {
    const folder = posix.dirname(path);
    byFolder.set(folder, (byFolder.get(folder) ?? new Set<string>()).add(path));
  }
  const places: Place[] = [];
  for (const [folder, paths] of byFolder) {
    if (await holdsOnly(hdfs, folder, paths)) places.push({ path: folder, isFolder: true });
    else for (const path of paths) places.push({ path, isFolder: false });
  }
  const isReadable = ({ path }: Place): boolean =>
    isPlainPath(path) && !isHidden(posix.basename(path));
  if (![...places, ...files].every(isReadable)) return undefined;
  return { files, places, nameOf: (uri) => uri.replace(/^\w+:\/\/[^/]*/, '') };
}

async function holdsOnly(hdfs: WebHdfs, folder: string, paths: Set<string>): Promise<boolean> {
  for await (const { path } of hdfs.list(folder)) {
    if (!paths.has(path) && !isHidden(posix.basename(path))) return false;
  }
  return true;
}

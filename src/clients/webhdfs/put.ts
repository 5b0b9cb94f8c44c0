import { messageOf } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import { readerBitsOf } from './access-rules.ts';
import type { Entry, WebHdfs } from './client.ts';
import { type Readers, type Replaced, replacedOf, takeOverAccess } from './keep-access.ts';
import { uploadPathFor } from './paths.ts';
import type { Source } from './sources.ts';

const CLEAN_UP_DEADLINE = 10_000;

/** How far a try got. With it, the next can tidy up and can recognize the file as its own. */
export type PutProgress = {
  upload: string;
  fileId: number | null;
  /** HttpFS deletes the old file before the rename, so a retry may not find it. */
  replaced?: Replaced | null;
};

/** Makes a file or folder at `upload`. Given a `mode`, it must make a file with that mode. */
type Write = (upload: string, options: { mode?: number }) => Promise<Entry | undefined>;

export interface PutOptions {
  overwrite: boolean;
  /** The new file gets no other readers than these from the one that it replaces. Default: all. */
  readers?: Readers;
  /** What an earlier try last saved. */
  earlier?: PutProgress | undefined;
  save(progress: PutProgress): Promise<void>;
  warn(message: string): void;
}

/** The part of a task's context that lets a retry take over. */
export interface Memory {
  checkpoint: {
    get(key: string): Promise<Json | undefined>;
    set(key: string, value: Json): Promise<void>;
  };
  log: { (message: string): void; warn(message: string): void };
}

/** The options of a put that keeps its progress in a task's checkpoint. */
export async function putMemory(
  { checkpoint, log }: Memory,
  key: string,
): Promise<Omit<PutOptions, 'overwrite'>> {
  return {
    earlier: (await checkpoint.get(key)) as PutProgress | undefined,
    save: (progress) => checkpoint.set(key, progress),
    warn: (message) => log.warn(message),
  };
}

/** Writes under a hidden name, checks the length and renames: `path` is whole or untouched. */
export function putFile(
  hdfs: WebHdfs,
  path: string,
  source: Source,
  options: PutOptions,
): Promise<void> {
  const limit = readerBitsOf({ mode: source.mode ?? 0o777, group: '', acl: [] }, false);
  const write: Write = (upload, { mode }) => hdfs.create(upload, source, { mode, limit });
  return publish(hdfs, path, write, { ...options, readers: limit });
}

/**
 * Has `write` make a file or folder under a hidden name, and renames that to `path`. One that
 * replaces a file is private until it is whole, and then takes over that file's access.
 */
export async function publish(
  hdfs: WebHdfs,
  path: string,
  write: Write,
  options: PutOptions,
): Promise<void> {
  const { overwrite, earlier, readers = 0o777 } = options;
  if (earlier) await removeIfPresent(hdfs, earlier.upload);
  const existing = await hdfs.status(path);
  const isOwn = existing?.fileId !== undefined && existing.fileId === earlier?.fileId;
  if (isOwn && (existing.isFolder || !overwrite)) return;
  checkVacant(existing, overwrite);

  const upload = uploadPathFor(path);
  let replaced = existing ? await replacedOf(hdfs, existing) : (earlier?.replaced ?? null);
  await options.save({ upload, fileId: null, replaced });
  try {
    const written = await write(upload, replaced ? { mode: 0o600 } : {});
    const fileId = written?.fileId ?? null;
    // An export may take hours, in which the file may appear or change its access.
    const latest = overwrite ? await hdfs.status(path) : undefined;
    if (latest?.isFolder === false) replaced = await replacedOf(hdfs, latest);
    if (replaced && written) {
      await takeOverAccess(hdfs, written, { path, replaced, readers }, (text) =>
        options.warn(text),
      );
    }
    await options.save({ upload, fileId, replaced });
    await renameOnce(hdfs, { path: upload, fileId }, path, overwrite);
  } catch (error) {
    await removeIfPresent(hdfs.withSignal(AbortSignal.timeout(CLEAN_UP_DEADLINE)), upload).catch(
      (fault: unknown) => options.warn(`Could not remove ${upload}: ${messageOf(fault)}`),
    );
    throw error;
  }
}

export function checkVacant(existing: Entry | undefined, overwrite: boolean): void {
  if (existing?.isFolder) {
    throw new Error(`${existing.path} is a folder in HDFS, and a folder is never replaced.`);
  }
  if (existing && !overwrite) {
    throw new Error(`${existing.path} already exists in HDFS. To replace it, set overwrite: true.`);
  }
}

export async function renameOnce(
  hdfs: WebHdfs,
  { path, fileId }: { path: string; fileId: number | null },
  destination: string,
  overwrite: boolean,
): Promise<void> {
  await hdfs.rename(path, destination, { overwrite }).catch(async (error: unknown) => {
    // When the reply to a rename is lost, its repeat fails though the file is in place.
    if ((await hdfs.status(destination))?.fileId !== fileId) throw error;
  });
}

/** Looks first: HDFS refuses to delete even a missing file from a folder that is not writable. */
async function removeIfPresent(hdfs: WebHdfs, path: string): Promise<void> {
  if (await hdfs.status(path)) await hdfs.delete(path, { recursive: true });
}

import { lstat, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Json } from '../core/json.ts';
import { takeOverLocalAccess } from './local-access.ts';
import { codeOf } from './network-faults.ts';

const GATHER_MS = 3;
const SYNC_BYTES = 64 * 1024 * 1024;

/** `stamp` tells the finished file from any other, wherever it is renamed to. */
type Progress = { partial: string; stamp: string | null };

interface Checkpoint {
  get(key: string): Promise<Json | undefined>;
  set(key: string, value: Json): Promise<void>;
}

/** Throws unless what is at the path may be replaced, and gives the way to write its successor. */
type Plan = (existing: { isFolder: boolean } | undefined) => Writer | Promise<Writer>;

interface Writer {
  /** Must create files with no more than `mode`. */
  write(partial: string, mode: number): Promise<void>;
  /** The mode bits that may be taken over from a file that is replaced. Default: all. */
  limit?: number;
}

/**
 * Has a file or folder written under a hidden name, and renames that: `path` is whole or untouched.
 * A file takes over the access of the one that it replaces, and is private until then.
 * It removes what an earlier try left, and does nothing if that try got to the end.
 */
export async function publishLocally(
  path: string,
  checkpoint: Checkpoint,
  plan: Plan,
): Promise<void> {
  const earlier = (await checkpoint.get('local')) as Progress | undefined;
  if (earlier) await rm(earlier.partial, { recursive: true, force: true });
  const existing = await inspect(path);
  if (existing && existing.stamp === earlier?.stamp) return;
  const writer = await plan(existing);

  const partial = join(dirname(path), `.howdah-${crypto.randomUUID()}._COPYING_`);
  await checkpoint.set('local', { partial, stamp: null });
  await mkdir(dirname(path), { recursive: true });
  try {
    const before = await stat(path).catch(() => undefined);
    await writer.write(partial, before ? 0o600 : 0o666);
    const stats = (await stat(path).catch(() => undefined)) ?? before;
    if (stats?.isFile()) await takeOverLocalAccess(partial, { path, stats }, writer.limit ?? 0o777);
    await checkpoint.set('local', { partial, stamp: (await inspect(partial))?.stamp ?? null });
    await rename(partial, path);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}

/** Once it resolves, the file outlasts a power cut. */
export async function writeNewFile(
  path: string,
  content: AsyncIterable<Buffer | string>,
  mode: number,
): Promise<void> {
  // `wx` refuses two names that this file system takes for one.
  const file = await open(path, 'wx', mode);
  const stream = file.createWriteStream({ flush: true, highWaterMark: 4 * 1024 * 1024 });
  let syncing = Promise.resolve();

  /** Has the disk work while the rest is still arriving, rather than only afterwards. */
  async function* paced(): AsyncGenerator<Buffer | string> {
    let unsynced = 0;
    for await (const chunk of content) {
      // Each write is a trip to another thread, so chunks that come close together go together.
      if (!stream.writableCorked) {
        stream.cork();
        setTimeout(() => stream.uncork(), GATHER_MS);
      }
      yield chunk;
      if ((unsynced += chunk.length) < SYNC_BYTES) continue;
      unsynced = 0;
      await syncing;
      syncing = file.datasync();
      syncing.catch(() => undefined);
    }
    // Linux tells of a failed write only once, so the last flush would not.
    await syncing;
  }
  await pipeline(paced, stream);
}

async function inspect(path: string): Promise<{ isFolder: boolean; stamp: string } | undefined> {
  try {
    const stats = await lstat(path);
    return { isFolder: stats.isDirectory(), stamp: `${stats.ino} ${stats.mtimeMs}` };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

import { createHash, randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import pLimit from 'p-limit';
import {
  type Entry as HdfsEntry,
  isBeingCopied,
  type WebHdfs,
  withWebHdfs,
} from '../clients/webhdfs/index.ts';
import type { Connection } from '../core/connections/connection.ts';
import { Checksums } from './checksums.ts';
import {
  type Bytes,
  type Entry,
  type Folder,
  type Listing,
  listingOf,
  MAX_ENTRIES,
  toBytes,
  tooManyEntries,
} from './listing.ts';
import type { Source } from './source.ts';

const REQUESTS_AT_ONCE = 16;
const CHUNK_BYTES = 1024 * 1024;

export function hdfsSource(connection: Connection, uri: string, env: NodeJS.ProcessEnv): Source {
  return {
    checksums: new Checksums(),
    hasCostlyChecksums: true,
    async visit({ exclude, signal }, use) {
      // Having no name, the spool goes with the process.
      const name = join(tmpdir(), `howdah-sync-${randomUUID()}`);
      const spool = await open(name, 'wx+', 0o600);
      try {
        await unlink(name);
        return await withWebHdfs(connection, { signal, env }, (hdfs) =>
          use(new HdfsFolder(hdfs, hdfs.resolve(uri), exclude, spool)),
        );
      } finally {
        await spool.close();
      }
    },
    disconnect() {},
  };
}

function matcher(name: string): RegExp {
  const literal = name.replaceAll(/[$()+.?[\\\]^{|}]/g, '\\$&');
  return new RegExp(`^${literal.replaceAll(/\*+/g, '.*')}$`, 's');
}

/** HDFS knows no SHA-256, so a file is downloaded to learn it, and is kept in the spool for `read`. */
class HdfsFolder implements Folder {
  readonly #limit = pLimit(REQUESTS_AT_ONCE);
  readonly #originals = new WeakMap<Entry, HdfsEntry>();
  readonly #spooled = new Map<Entry, { start: number; checksum: string }>();
  #spoolEnd = 0;

  constructor(
    private readonly hdfs: WebHdfs,
    private readonly path: string,
    private readonly exclude: readonly string[],
    private readonly spool: FileHandle,
  ) {}

  async list(): Promise<Listing> {
    const root = await this.hdfs.status(this.path);
    if (!root?.isFolder) throw new Error(`There is no folder ${this.path} in HDFS.`);
    const excluded = this.exclude.map(matcher);
    const entries: Entry[] = [];
    const walk = async (folder: HdfsEntry): Promise<void> => {
      const folders: HdfsEntry[] = [];
      await this.#limit(async () => {
        for await (const child of this.hdfs.list(folder.path)) {
          const name = posix.basename(child.path);
          if (isBeingCopied(name) || excluded.some((pattern) => pattern.test(name))) continue;
          if (entries.push(this.#entryOf(child)) > MAX_ENTRIES) throw tooManyEntries(this.path);
          if (child.isFolder) folders.push(child);
        }
      });
      await Promise.all(folders.map(walk));
    };
    await walk(root);
    return listingOf([this.#entryOf(root), ...entries], this.path);
  }

  checksums(files: Entry[]): Promise<string[]> {
    return this.#limit.map(files, async (file) => (await this.#download(file)).checksum);
  }

  async *read(files: Entry[]): AsyncGenerator<Buffer> {
    await this.checksums(files);
    for (const file of files) {
      const { start } = await this.#download(file);
      for (let done = 0; done < file.size; done += CHUNK_BYTES) {
        const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, file.size - done));
        await this.spool.read(chunk, 0, chunk.length, start + done);
        yield chunk;
      }
    }
  }

  #entryOf(original: HdfsEntry): Entry {
    const { isFolder, mode, length, fileId, modifiedAt } = original;
    const path: Bytes = toBytes(posix.relative(this.path, original.path));
    const stamp = `${fileId} ${length} ${modifiedAt} ${path}`;
    const kind = isFolder ? 'folder' : 'file';
    const entry: Entry = { path, kind, mode, size: length, link: '', stamp, isRecent: false };
    this.#originals.set(entry, original);
    return entry;
  }

  async #download(file: Entry): Promise<{ start: number; checksum: string }> {
    const earlier = this.#spooled.get(file);
    if (earlier) return earlier;
    const start = this.#spoolEnd;
    this.#spoolEnd += file.size;
    const hash = createHash('sha256');
    let position = start;
    for await (const chunk of this.hdfs.read(this.#originals.get(file) as HdfsEntry)) {
      hash.update(chunk);
      await this.spool.write(chunk, 0, chunk.length, position);
      position += chunk.length;
    }
    const spooled = { start, checksum: hash.digest('hex') };
    this.#spooled.set(file, spooled);
    return spooled;
  }
}

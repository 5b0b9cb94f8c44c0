import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, NoRetryError } from '../../../core/errors.ts';
import { type Entry, type WebHdfs } from '../../webhdfs/index.ts';
import { hdfsSource, type Source } from '../../webhdfs/sources.ts';
import { admitHive } from './admit.ts';
import { type Input, isPlainPath } from './input.ts';
import { forEachFile } from './source.ts';

/** A load that has taken no file for this long is taken never to have begun. */
const QUIET_MS = 20_000;
const CLEAN_UP_MS = 60_000;
const READY = '.ready';

/** What to write in a file's place, and the extension that tells Hive how that is compressed. */
export type Rewrite = (file: Entry) => { source: Source; extension: string };

/**
 * The folder in which every try of one load keeps its copy of the source, for the HDFS user and
 * Hive alone. A copy's name says how far its try came, so the next one needs no other record:
 * Hive may have been told to take the files of `ID.ready`, and of no other.
 */
export class Staging {
  constructor(
    private readonly hdfs: WebHdfs,
    readonly path: string,
    private readonly log: (message: string) => void,
  ) {}

  async create(hiveUser: string): Promise<void> {
    const parent = posix.dirname(this.path);
    if (!isPlainPath(parent)) {
      throw new NoRetryError(`stagingDir "${parent}" may hold only letters, digits and _-./=.`);
    }
    await this.hdfs.mkdirs(parent);
    await this.#makePrivateFolder(this.path, hiveUser);
  }

  async fill(files: readonly Entry[], hiveUser: string, rewrite?: Rewrite): Promise<Input> {
    const { hdfs } = this;
    const folder = posix.join(this.path, `${randomUUID()}.copy`);
    await this.#makePrivateFolder(folder, hiveUser);
    const copies = await forEachFile(files, async (file, index) => {
      const { source, extension } = rewrite?.(file) ?? {
        source: hdfsSource(hdfs, file),
        extension: /\.\w+$/.exec(file.path)?.[0] ?? '',
      };
      // Hive's own style of name.
      const path = `${folder}/${String(index).padStart(6, '0')}_0${extension}`;
      const copy = await hdfs.create(path, source, { mode: 0o600 });
      await admitHive(hdfs, path, { mode: 0o600, acl: [] }, { user: hiveUser, bits: 0o4 });
      return copy;
    });
    return {
      files: copies,
      isOriginal: false,
      locations: [{ path: folder, isFolder: true }],
      nameOf: (uri) => files[parseInt(posix.basename(uri), 10)]?.path ?? uri,
    };
  }

  /** Marks a copy as one that Hive may take, and gives its new path. */
  async release(folder: string): Promise<string> {
    await this.hdfs.rename(folder, folder + READY, { overwrite: false });
    return folder + READY;
  }

  /**
   * Waits until no load is taking files from here. To remove its source midway would leave the
   * partition half filled, whereas a load that begins after the removal only fails.
   */
  async awaitLoads(signal: AbortSignal): Promise<void> {
    for await (const { path } of this.hdfs.list(this.path)) {
      if (!path.endsWith(READY)) continue;
      let files = await this.#count(path);
      if (files > 0) this.log(`Waiting to see whether Hive is still loading ${path}.`);
      for (let movedAt = performance.now(); files > 0 && performance.now() - movedAt < QUIET_MS;) {
        await sleep(1000, undefined, { signal });
        const left = await this.#count(path);
        if (left !== files) movedAt = performance.now();
        files = left;
      }
    }
  }

  async remove(): Promise<void> {
    if (await this.hdfs.status(this.path)) await this.hdfs.delete(this.path, { recursive: true });
  }

  /** Never rejects: what stays behind costs only space, and the next try removes it. */
  async cleanUp({ mayBeLoading }: { mayBeLoading: boolean }): Promise<void> {
    const signal = AbortSignal.timeout(CLEAN_UP_MS);
    const staging = new Staging(this.hdfs.withSignal(signal), this.path, this.log);
    try {
      if (mayBeLoading) await staging.awaitLoads(signal);
      await staging.remove();
    } catch (error) {
      this.log(`Could not remove the copy in ${this.path}: ${messageOf(error)}`);
    }
  }

  async #makePrivateFolder(path: string, hiveUser: string): Promise<void> {
    await this.hdfs.mkdirs(path, '700');
    await admitHive(this.hdfs, path, { mode: 0o700, acl: [] }, { user: hiveUser, bits: 0o7 });
  }

  async #count(folder: string): Promise<number> {
    const paths = new Set<string>();
    for await (const { path } of this.hdfs.list(folder)) paths.add(path);
    return paths.size;
  }
}

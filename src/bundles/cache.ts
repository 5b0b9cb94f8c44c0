import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import QuickLRU from 'quick-lru';
import { sha256 } from '../core/sha256.ts';
import { readBundleEntry, readVerifiedFiles } from '../store/bundles.ts';
import type { Store } from '../store/store.ts';
import { compileDag } from './compile.ts';
import { evictUnused } from './evict.ts';

const EVICT_EVERY_MS = 30_000;

/** A bundle on this node's disk. */
export interface LocalBundle {
  /** The DAG file's path on the node that loaded it, which the bundle's other paths are next to. */
  entry: string;
  /** Where the pinned copy of a path lies. */
  copyOf(path: string): string;
}

/** Builds something beside its place and moves it in, so that nobody sees half of it. */
async function placeWhole(target: string, build: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(target)) return;
  const draft = `${target}.${randomUUID()}`;
  try {
    await build(draft);
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    // Another process may have got there first, with the same content.
    if (!existsSync(target)) throw error;
  }
}

/** Unpacks the bundles that this node's tasks need, under the home. New ones push out the unused. */
export class BundleCache {
  readonly #modules = new QuickLRU<string, Promise<string | undefined>>({ maxSize: 1000 });
  #evictAt = 0;
  /** It may take a bundle whose run has only just been cleared, so readers wait for its end. */
  #evicting: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly folder: string,
  ) {}

  async open(hash: string): Promise<LocalBundle> {
    const root = join(this.folder, hash);
    await this.#evicting;
    await placeWhole(root, async (draft) => {
      await this.#makeRoom();
      for (const [path, content] of await readVerifiedFiles(this.store.db, hash)) {
        await mkdir(dirname(join(draft, path)), { recursive: true });
        await writeFile(join(draft, path), content, { flush: true });
      }
    });
    return {
      entry: await readBundleEntry(this.store.db, hash),
      copyOf: (path) => join(root, path),
    };
  }

  /** The path of the bundle's code as one module, for a runner to import. */
  compiled(hash: string, dagDir: string): Promise<string> {
    return this.#module(`${hash} ${dagDir}`, async () => {
      const bundle = await this.open(hash);
      const { code } = await compileDag(bundle.copyOf(bundle.entry), { dagDir });
      return this.#place(hash, code);
    });
  }

  /** The path of that module after `rewrite`, which is always the same, and may decline. */
  rewritten(
    hash: string,
    dagDir: string,
    rewrite: (code: string) => string | undefined,
  ): Promise<string | undefined> {
    return this.#module(`rewritten ${hash} ${dagDir}`, async () => {
      const code = rewrite(await readFile(await this.compiled(hash, dagDir), 'utf8'));
      return code === undefined ? undefined : this.#place(hash, code);
    });
  }

  async #module<Path extends string | undefined>(
    key: string,
    write: () => Promise<Path>,
  ): Promise<Path | string> {
    await this.#evicting;
    const earlier = this.#modules.get(key);
    const known = earlier && (await earlier.catch(() => undefined));
    if (known !== undefined && existsSync(known)) return known;
    const writing = write();
    this.#modules.set(key, writing);
    return writing;
  }

  async #makeRoom(): Promise<void> {
    if (performance.now() < this.#evictAt) return;
    this.#evictAt = performance.now() + EVICT_EVERY_MS;
    // A cache that cannot be tidied is no reason to fail a task.
    this.#evicting = evictUnused(this.store.db, this.folder).catch(() => undefined);
    await this.#evicting;
  }

  async #place(hash: string, code: string): Promise<string> {
    const path = join(this.folder, hash, `${sha256(code)}.mjs`);
    await placeWhole(path, (draft) => writeFile(draft, code, { flush: true }));
    return path;
  }
}

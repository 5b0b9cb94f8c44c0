import { type FSWatcher, watch } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type { FolderChanges } from './catalogue.ts';
import { listDagFiles } from './dag-files.ts';
import { fingerprint, type LoadedFile, type Loader } from './loader.ts';

/** Editors save in several steps. */
const SETTLE_MS = 50;
/** While many files load, they are stored in batches: each costs a look at the whole folder. */
const BATCH_MS = 1500;
/** Catches what no event tells of: imports outside the folder, and network file systems. */
const POLL_MS = 3000;
/** A file may have failed for a passing reason, or for want of a package that is there now. */
const RETRY_BROKEN_MS = 60_000;

export interface WatcherParts {
  folder: string;
  openLoader(): Loader;
  store(changes: FolderChanges): Promise<void>;
  onError(error: unknown): void;
}

/** Loads a file of the DAG folder again when, and only when, it or something it needs has changed. */
export class FolderWatcher {
  readonly #seen = new Map<string, { inputs: LoadedFile['inputs']; retryAt: number }>();
  readonly #loading = new Set<string>();
  readonly #watchers = new Map<string, FSWatcher>();
  /** Where the folder really lies. `howdah sync` switches it by replacing a link. */
  #location: string | undefined;
  #files = new Set<string>();
  #loaded: LoadedFile[] = [];
  #loader: Loader | undefined;
  #isStale = true;
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Infinity;
  #work: Promise<void> = Promise.resolve();
  #closed = false;
  #awaitingReload: (() => void)[] = [];

  constructor(private readonly parts: WatcherParts) {
    this.#scanIn(0);
  }

  /** Loads one file again, or all, changed or not. Resolves once what came of it is stored. */
  reload(file?: string): Promise<void> {
    if (file === undefined) this.#seen.clear();
    else this.#seen.delete(file);
    this.#scanIn(0);
    return new Promise((resolve) => this.#awaitingReload.push(resolve));
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#work;
    for (const watcher of this.#watchers.values()) watcher.close();
    await this.#loader?.close();
  }

  #scanIn(millis: number): void {
    const dueAt = performance.now() + millis;
    if (this.#closed || dueAt >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = dueAt;
    this.#timer = setTimeout(() => {
      this.#work = this.#work.then(async () => {
        this.#dueAt = Infinity;
        await this.#scan().catch((error: unknown) => this.parts.onError(error));
        this.#scanIn(POLL_MS);
      });
    }, millis);
  }

  async #scan(): Promise<void> {
    if (this.#closed) return;
    const awaiting = this.#awaitingReload.length;
    const location = await this.#locate();
    const { files, folders } = await listDagFiles(this.parts.folder);
    // A list that a switch cut across may lack DAGs that both copies have.
    if (location !== (await this.#locate())) return this.#scanIn(0);
    if (location !== this.#location) {
      this.#location = location;
      this.#seen.clear();
      this.#watch([]);
    }
    this.#watch([...folders, dirname(this.parts.folder)]);
    const present = new Set(files);
    for (const file of this.#files) {
      if (present.has(file)) continue;
      this.#isStale = true;
      this.#seen.delete(file);
    }
    this.#files = present;
    await this.#storeLoaded();
    const changed = await Promise.all(files.map((file) => this.#hasChanged(file)));
    for (const file of files.filter((_file, at) => changed[at])) void this.#load(file);
    if (this.#loading.size > 0) return;
    if (this.#loaded.length === 0) {
      for (const resolve of this.#awaitingReload.splice(0, awaiting)) resolve();
    }
    await this.#loader?.close();
    this.#loader = undefined;
  }

  #locate(): Promise<string | undefined> {
    return realpath(this.parts.folder).catch(() => undefined);
  }

  async #storeLoaded(): Promise<void> {
    const loaded = this.#loaded;
    if (loaded.length === 0 && !this.#isStale) return;
    this.#loaded = [];
    this.#isStale = false;
    await this.parts.store({ files: this.#files, loaded }).catch((error: unknown) => {
      this.#seen.clear();
      this.#isStale = true;
      throw error;
    });
  }

  async #hasChanged(file: string): Promise<boolean> {
    if (this.#loading.has(file)) return false;
    const seen = this.#seen.get(file);
    if (!seen || performance.now() >= seen.retryAt) return true;
    for (const [path, print] of seen.inputs) if ((await fingerprint(path)) !== print) return true;
    return false;
  }

  async #load(file: string): Promise<void> {
    this.#loading.add(file);
    const location = this.#location;
    const loaded = await (this.#loader ??= this.parts.openLoader()).load(file);
    // A load that a switch cut across may have joined files of two copies. It is done again.
    if (location === (await this.#locate())) {
      const retryAt = loaded.error ? performance.now() + RETRY_BROKEN_MS : Infinity;
      this.#seen.set(file, { inputs: loaded.inputs, retryAt });
      this.#loaded.push(loaded);
    }
    this.#loading.delete(file);
    this.#scanIn(this.#loading.size > 10 ? BATCH_MS : 0);
  }

  #watch(folders: string[]): void {
    const wanted = new Set(folders);
    for (const [folder, watcher] of this.#watchers) {
      if (wanted.delete(folder)) continue;
      watcher.close();
      this.#watchers.delete(folder);
    }
    for (const folder of wanted) {
      try {
        const watcher = watch(folder, (event, name) => {
          const isAbove = folder === dirname(this.parts.folder);
          if (!isAbove || name === basename(this.parts.folder)) this.#onEvent(event);
        });
        this.#watchers.set(
          folder,
          watcher.on('error', () => this.#watchers.delete(folder)),
        );
      } catch {
        // The system's watches can run out. The poll still sees every change.
      }
    }
  }

  #onEvent(event: string): void {
    // A new file may be the import that a broken one lacks.
    for (const seen of event === 'rename' ? this.#seen.values() : []) {
      if (seen.retryAt !== Infinity) seen.retryAt = 0;
    }
    this.#scanIn(SETTLE_MS);
  }
}

import { writeFileSync } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { within } from '../core/abort.ts';
import { formatDuration } from '../core/duration.ts';
import { messageOf } from '../core/errors.ts';
import type { Settled } from '../core/failure.ts';
import type { DagSpec } from '../core/spec.ts';
import type { Bundle } from '../store/bundles.ts';
import { collectBundle } from './collect.ts';
import { compileDag } from './compile.ts';
import { isYamlDag } from './dag-files.ts';
import { LoadError } from './load-error.ts';

/** A file that takes longer is left to itself, and the next one gets another child. */
const PATIENCE_MS = 500;
const MAX_CHILDREN = 16;
/** Node cannot unload a module, so a child grows with each file. */
const FILES_PER_CHILD = 500;

/** A disposable process that runs compiled DAG files. */
export interface LoadingChild {
  /** Resolves once it has started, or has failed to. */
  ready: Promise<void>;
  describe(compiledFile: string): Promise<Settled<DagSpec[]>>;
  end(): Promise<void>;
}

export interface LoadedFile {
  file: string;
  bundles: Bundle[];
  error?: LoadError;
  /** How long its top-level code ran. */
  millis: number;
  /** Every path that the result depends on, with its fingerprint at the time. */
  inputs: Map<string, string>;
}

/** Changes whenever the file does, and when it appears or goes. */
export async function fingerprint(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'absent';
}

/** A YAML file has no stack to tell a mistake's line by. */
async function placeInYaml(
  error: LoadError,
  file: string,
  content: Uint8Array,
): Promise<LoadError> {
  if (!error.culprit) return error;
  const { YamlDag } = await import('./yaml-dag.ts');
  const { line, column } = new YamlDag(content, file).locate(error.culprit);
  return new LoadError(error.message, { file, line, column });
}

interface Lane {
  child: LoadingChild;
  files: number;
}

/** Loads DAG files in disposable children. Quick files share a child; a slow one holds up no other. */
export class Loader {
  readonly #lanes = new Set<Lane>();
  readonly #idle: Lane[] = [];
  readonly #busy = new Set<Promise<unknown>>();
  #turn: Promise<unknown> = Promise.resolve();
  #scratch: Promise<string> | undefined;
  #count = 0;
  #closed = false;

  constructor(
    private readonly startChild: () => LoadingChild,
    private readonly timeout: number,
  ) {
    this.#idle.push(this.#open());
  }

  /** Never rejects: whatever went wrong is in the answer. */
  async load(file: string): Promise<LoadedFile> {
    const loaded: LoadedFile = { file, bundles: [], millis: 0, inputs: new Map() };
    const touched = async (path: string): Promise<void> => {
      if (!loaded.inputs.has(path)) loaded.inputs.set(path, await fingerprint(path));
    };
    let yaml: Uint8Array | undefined;
    try {
      await touched(file);
      const { code, sources, mayDefineDags } = await compileDag(file, { touched });
      if (!mayDefineDags) return loaded;
      if (isYamlDag(file)) yaml = sources.get(file);
      const specs = await this.#describe(await this.#save(code), loaded);
      const bundles = specs.map((spec) => collectBundle(spec, { entry: file, sources }, touched));
      loaded.bundles = await Promise.all(bundles);
    } catch (error) {
      loaded.error = error instanceof LoadError ? error : new LoadError(messageOf(error));
      if (yaml) loaded.error = await placeInYaml(loaded.error, file, yaml);
    }
    return loaded;
  }

  /** Loads that are still under way end with an error. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#lanes].map((lane) => this.#discard(lane)));
    if (this.#scratch) await rm(await this.#scratch, { recursive: true, force: true });
  }

  async #save(code: string): Promise<string> {
    if (this.#closed) throw new LoadError('Loading was stopped.');
    this.#scratch ??= mkdtemp(join(tmpdir(), 'howdah-load-'));
    const path = join(await this.#scratch, `${this.#count++}.mjs`);
    writeFileSync(path, code);
    return path;
  }

  #describe(compiledFile: string, loaded: LoadedFile): Promise<DagSpec[]> {
    return new Promise((resolve, reject) => {
      this.#turn = this.#turn.then(async () => {
        while (this.#busy.size >= MAX_CHILDREN) await Promise.race(this.#busy);
        const work = this.#run(compiledFile, loaded).then(resolve, reject);
        this.#busy.add(work);
        void work.then(() => this.#busy.delete(work));
        await within(PATIENCE_MS, work);
      });
    });
  }

  async #run(compiledFile: string, loaded: LoadedFile, alone = false): Promise<DagSpec[]> {
    if (this.#closed) throw new LoadError('Loading was stopped.');
    const lane = (alone ? undefined : this.#idle.pop()) ?? this.#open();
    await lane.child.ready;
    const started = performance.now();
    const reply = await within(this.timeout, lane.child.describe(compiledFile));
    loaded.millis = Math.round(performance.now() - started);
    lane.files += 1;
    const succeeded = reply && 'value' in reply;
    // A mistake in a DAG is surely the file's own, and leaves the child fit for the next.
    const isOrderly = succeeded || reply?.failure.name === 'DagError';
    if (isOrderly && lane.files < FILES_PER_CHILD) this.#idle.push(lane);
    else await this.#discard(lane);
    if (succeeded) return reply.value;
    // What an earlier file left behind in the child, such as a timer that throws, may be to blame.
    if (!isOrderly && lane.files > 1) return this.#run(compiledFile, loaded, true);
    if (!reply) {
      throw new LoadError(
        `It did not finish loading in ${formatDuration(this.timeout)}. Top-level code should only ` +
          'describe the DAG: move slow work into a task, or raise HOWDAH_LOAD_TIMEOUT.',
      );
    }
    const { message, frames, culprit } = reply.failure;
    throw new LoadError(
      message,
      frames.find(({ file }) => loaded.inputs.has(file)),
      culprit,
    );
  }

  #open(): Lane {
    const lane = { child: this.startChild(), files: 0 };
    this.#lanes.add(lane);
    return lane;
  }

  async #discard(lane: Lane): Promise<void> {
    await lane.child.end();
    this.#lanes.delete(lane);
  }
}

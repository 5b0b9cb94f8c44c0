import QuickLRU from 'quick-lru';
import type { Registry } from '../../authoring/define.ts';
import { settle } from '../../core/failure.ts';
import { sha256 } from '../../core/sha256.ts';
import { specDifference } from '../../core/spec-difference.ts';
import type { Run } from '../../store/runs.ts';
import type { Sketch } from './sketch.ts';

/** About 2,000 tasks. A replay holds up the worker, and a file of many DAGs has one for each. */
const MAX_LENGTH = 200_000;

/** What this worker has learnt of each bundle's sketch. */
export class Sketches {
  /** The digest of the sketch that gave the bundle's DAG, or null when a sketch is of no use. */
  readonly #known = new QuickLRU<string, string | null>({ maxSize: 1000 });

  constructor(private readonly builtIns: Registry) {}

  /** Whether a light runner is worth trying for this task. */
  maySuit({ bundle, graph }: Run, taskId: string): boolean {
    const { type, options } = graph.task(taskId);
    // A template in place of all the `args` needs the operator's schema, once it is rendered.
    const isPlain = type === 'FunctionOperator' && typeof options.args !== 'string';
    return isPlain && this.#known.get(bundle) !== null;
  }

  giveUp({ bundle }: Run): void {
    this.#known.set(bundle, null);
  }

  async showsDagOf({ bundle, dagId, graph }: Run, json: string): Promise<boolean> {
    if (json.length > MAX_LENGTH) return false;
    // Before the check, so that tasks that wait for it together do not each go on to replay.
    const { replay } = await import('./replay.ts');
    const digest = sha256(json);
    if (this.#known.get(bundle) === digest) return true;
    const replayed = await settle(() => replay(JSON.parse(json) as Sketch, dagId, this.builtIns));
    if ('failure' in replayed || specDifference(graph.dag, replayed.value)) return false;
    this.#known.set(bundle, digest);
    return true;
  }
}

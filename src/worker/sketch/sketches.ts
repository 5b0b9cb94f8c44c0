import QuickLRU from 'quick-lru';
import type { Registry } from '../../authoring/define.ts';
import { settle } from '../../core/failure.ts';
import { sha256 } from '../../core/sha256.ts';
import { specDifference } from '../../core/spec-difference.ts';
import type { Run } from '../../store/runs.ts';
import type { Sketch } from './sketch.ts';

/** What this worker has learnt of each bundle's sketch. */
export class Sketches {
  /** The digest of the sketch that gave the bundle's DAG, or null when a sketch is of no use. */
  readonly #known = new QuickLRU<string, string | null>({ maxSize: 1000 });

  constructor(private readonly builtIns: Registry) {}

  /** Whether a light runner is worth trying for this task. */
  maySuit({ bundle, graph }: Run, taskId: string): boolean {
    return graph.task(taskId).type === 'FunctionOperator' && this.#known.get(bundle) !== null;
  }

  giveUp({ bundle }: Run): void {
    this.#known.set(bundle, null);
  }

  async showsDagOf({ bundle, dagId, graph }: Run, json: string): Promise<boolean> {
    const { replay } = await import('./replay.ts');
    const digest = sha256(json);
    if (this.#known.get(bundle) === digest) return true;
    const replayed = await settle(() => replay(JSON.parse(json) as Sketch, dagId, this.builtIns));
    if ('failure' in replayed || specDifference(graph.dag, replayed.value)) return false;
    this.#known.set(bundle, digest);
    return true;
  }
}

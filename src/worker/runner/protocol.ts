import type { Settled } from '../../core/failure.ts';
import type { JsonObject } from '../../core/json.ts';
import type { CallbackEvent, DagSpec } from '../../core/spec.ts';
import type { Facts } from '../context.ts';
import type { Progress, Step } from '../perform.ts';

// What a runner can be asked. It calls back for the worker's `Services`.

export interface Controls {
  ping(): void;
  /** Aborts the context's signal. Returns whether any code was listening. */
  abort(message: string): boolean;
}

export interface Performer extends Controls {
  /** The step's options are those that are data; the runner lays them over the rest. */
  perform(step: Step & { options: JsonObject | null }, facts: Facts): Promise<Settled<Progress>>;
}

export interface RunnerApi extends Performer {
  /** Runs a compiled DAG file. The other calls are about the DAGs of the latest such file. */
  describe(compiledFile: string): Promise<Settled<DagSpec[]>>;
  /** An empty `taskId` among the facts means the DAG's own callback. */
  callBack(event: CallbackEvent, error: string | null, facts: Facts): Promise<Settled<void>>;
}

/** A light runner, which performs nothing but the execution of a FunctionOperator. */
export interface SketcherApi extends Performer {
  /** Runs a DAG file that imports the stand-ins. Returns its `Sketch` as JSON. */
  sketch(redirectedFile: string): Promise<Settled<string>>;
}

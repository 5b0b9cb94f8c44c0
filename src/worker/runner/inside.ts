import * as luxon from 'luxon';
import { type Dag, PARTS } from '../../authoring/dag.ts';
import type { Registry } from '../../authoring/define.ts';
import { CALLBACK_OPTIONS, type Callbacks, describeAsStored } from '../../authoring/describe.ts';
import type { TaskParts } from '../../authoring/task.ts';
import type { Facts } from '../context.ts';
import { perform } from '../perform.ts';
import { importDags } from './import-dags.ts';
import type { RunnerApi } from './protocol.ts';
import { serveWorker } from './serve.ts';

/** The side of a runner that has all of Howdah, and so can load any DAG file and do any task. */
export function serveAsRunner(builtIns: Registry): void {
  const originalEnv = { ...process.env };
  let dags: Dag[] = [];

  // The worker has compared this load with the stored spec, so whatever it names is there.
  const dagFor = ({ dagId }: Facts): Dag => dags.find((dag) => dag.dagId === dagId) as Dag;
  const taskFor = (facts: Facts): TaskParts =>
    dagFor(facts)[PARTS].tasks.get(facts.taskId)?.[PARTS] as TaskParts;

  const getLuxon = (): typeof luxon => luxon;
  serveWorker<RunnerApi>(getLuxon, ({ guarded, contextFor }) => ({
    describe: (compiledFile) =>
      guarded(async () => {
        // One file's changes to the environment must not reach the next one's DAGs.
        for (const name of Object.keys(process.env)) {
          if (!(name in originalEnv)) delete process.env[name];
        }
        for (const [name, value] of Object.entries(originalEnv)) {
          if (process.env[name] !== value) process.env[name] = value;
        }
        process.setSourceMapsEnabled(true);
        dags = await importDags(compiledFile, builtIns);
        return dags.map((dag) => describeAsStored(dag, builtIns));
      }),
    perform: (step, facts) =>
      guarded(() => {
        const { definition, options } = taskFor(facts);
        const merged = { ...step, options: { ...options, ...step.options } };
        return perform(definition, merged, contextFor(facts));
      }),
    callBack: (event, error, facts) =>
      guarded(async () => {
        const owner: Callbacks = facts.taskId
          ? taskFor(facts).common
          : dagFor(facts)[PARTS].options;
        await owner[CALLBACK_OPTIONS[event]]?.({ ...contextFor(facts), error });
      }),
  }));
}

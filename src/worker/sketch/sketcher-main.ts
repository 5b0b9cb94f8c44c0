import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type * as Luxon from 'luxon';
import type { JsonObject } from '../../core/json.ts';
import type { SketcherApi } from '../runner/protocol.ts';
import { serveWorker } from '../runner/serve.ts';
import { toStoredJson } from '../stored-json.ts';
import { functionOf, sketchOf, standIn } from './stand-ins.ts';

// The program of a runner that loads the stand-ins in place of Howdah.

Reflect.set(globalThis, Symbol.for('howdah.standIn'), standIn);
let exported: unknown;
let imported: typeof Luxon | undefined;

const luxon = (): typeof Luxon =>
  imported ?? (createRequire(import.meta.url)('luxon') as typeof Luxon);

serveWorker<SketcherApi>(luxon, ({ guarded, contextFor }) => ({
  sketch: (redirectedFile) =>
    guarded(async () => {
      // A required Luxon is a second copy, apart from the one that the file or a package imports.
      const code = process.getBuiltinModule('fs').readFileSync(redirectedFile, 'utf8');
      if (/luxon|\/node_modules\//.test(code)) imported = await import('luxon');
      process.setSourceMapsEnabled(true);
      const file = (await import(pathToFileURL(redirectedFile).href)) as { default?: unknown };
      exported = file.default;
      return JSON.stringify(sketchOf(exported));
    }),
  perform: ({ options }, facts) =>
    guarded(async () => {
      const run = functionOf(exported, facts);
      if (!run) throw new Error(`The DAG file gives task "${facts.taskId}" no function.`);
      const args = (options?.args ?? {}) as JsonObject;
      const returned = await run(Object.assign(contextFor(facts), { args }));
      return { done: true, result: toStoredJson(returned, 'result') };
    }),
}));

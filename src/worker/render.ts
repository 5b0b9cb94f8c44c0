import { existsSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import type { LocalBundle } from '../bundles/cache.ts';
import { scriptPath, scriptText } from '../bundles/collect.ts';
import { assertQuotesClosed, expandSources, hiveScriptOption } from '../bundles/hive-sources.ts';
import { messageOf } from '../core/errors.ts';
import { isTemplate, mapRelativePaths } from '../core/file-references.ts';
import { sourceCommands } from '../core/hiveql/sources.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { TaskSpec } from '../core/spec.ts';
import type { Language, TemplateScope } from '../templates/index.ts';

export interface RenderSources {
  /** Called only when a template or a file needs it. */
  scope(): TemplateScope;
  bundle(): Promise<LocalBundle>;
  dagDir: string;
}

async function renderDeep(value: Json, language: Language, from: RenderSources): Promise<Json> {
  if (typeof value === 'string') {
    if (!isTemplate(value)) return value;
    const { renderTemplate } = await import('../templates/index.ts');
    return renderTemplate(value, from.scope(), language);
  }
  if (typeof value !== 'object' || value === null) return value;
  const entries: [string, Json][] = [];
  for (const [key, item] of Object.entries(value)) {
    entries.push([key, await renderDeep(item, language, from)]);
  }
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

async function written(task: TaskSpec, option: string, from: RenderSources): Promise<Json> {
  if (scriptPath(task, option, '/') === undefined) return task.options[option] ?? null;
  const bundle = await from.bundle();
  return scriptText(await readFile(bundle.copyOf(scriptPath(task, option, bundle.entry) ?? '')));
}

/** Each sourced file is a template of its own, and only a pinned one is read. */
async function withSources(task: TaskSpec, script: Json, from: RenderSources): Promise<Json> {
  if (typeof script !== 'string' || sourceCommands(script).length === 0) return script;
  const bundle = await from.bundle();
  const { entry } = bundle;
  const read = async (path: string): Promise<string | undefined> => {
    const copy = bundle.copyOf(path);
    if (!statSync(copy, { throwIfNoEntry: false })?.isFile()) return undefined;
    const text = await renderDeep(scriptText(await readFile(copy)), 'sql', from).catch(
      (cause: unknown) => {
        throw new Error(`in ${basename(path)}: ${messageOf(cause)}`, { cause });
      },
    );
    assertQuotesClosed(text as string, path);
    return text as string;
  };
  const path = scriptPath(task, hiveScriptOption(task) ?? '', entry);
  return expandSources(script, path ?? entry, { entry, read });
}

/** A path that came from a template was not known in time to be pinned, so it is the live file. */
async function locateFiles(value: Json, from: RenderSources): Promise<Json> {
  const bundle = await from.bundle();
  return mapRelativePaths(value, (path) => {
    const pinned = bundle.copyOf(resolve(dirname(bundle.entry), path));
    return existsSync(pinned) ? pinned : resolve(from.dagDir, path);
  });
}

/** A task's options as its operator gets them: scripts read, templates rendered, files located. */
export async function renderOptions(task: TaskSpec, from: RenderSources): Promise<JsonObject> {
  const { templated, scripts, files } = task.fields;
  const options = { ...task.options };
  for (const option of templated.filter((name) => name in options)) {
    try {
      const source = await written(task, option, from);
      const rendered = await renderDeep(source, scripts[option] ?? 'text', from);
      const mayHaveSources = option === hiveScriptOption(task);
      options[option] = mayHaveSources ? await withSources(task, rendered, from) : rendered;
    } catch (error) {
      throw new Error(`Cannot render "${option}": ${messageOf(error)}`, { cause: error });
    }
  }
  for (const option of files.filter((name) => name in options)) {
    options[option] = await locateFiles(options[option] ?? null, from);
  }
  return options;
}

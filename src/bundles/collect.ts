import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../core/errors.ts';
import { isTemplate, mapRelativePaths, namesScriptFile } from '../core/file-references.ts';
import { type Json, textsIn } from '../core/json.ts';
import type { DagSpec, TaskSpec } from '../core/spec.ts';
import type { Bundle } from '../store/bundles.ts';
import { expandSources, hiveScriptOption } from './hive-sources.ts';
import { LoadError, shortPath } from './load-error.ts';

/** PostgreSQL sends a file as hexadecimal text, which must fit in one string. */
const MAX_FILE_BYTES = 250_000_000;

/** The path that a script option names, if it names one. */
export function scriptPath(task: TaskSpec, option: string, entry: string): string | undefined {
  const [language, value] = [task.fields.scripts[option], task.options[option]];
  const isFile = language && typeof value === 'string' && namesScriptFile(value, language);
  return isFile ? resolve(dirname(entry), value) : undefined;
}

/** A script as text. Bash would take a carriage return for part of a command. */
export function scriptText(content: Uint8Array): string {
  return new TextDecoder().decode(content).replaceAll(/\r\n?/g, '\n');
}

/** Each template of a task, with the option it stands in. */
export function templatesOf(task: TaskSpec, bundle: Bundle): { option: string; text: string }[] {
  return task.fields.templated.flatMap((option) => {
    const content = bundle.files.get(scriptPath(task, option, bundle.entry) ?? '');
    const texts = content ? [scriptText(content)] : textsIn(task.options[option] ?? null);
    return texts.filter(isTemplate).map((text) => ({ option, text }));
  });
}

/** The files beside the DAG file that an option names. */
export function namedPaths(task: TaskSpec, option: string, entry: string): string[] {
  const script = scriptPath(task, option, entry);
  if (script) return [script];
  const paths: string[] = [];
  const value: Json = task.fields.files.includes(option) ? (task.options[option] ?? null) : null;
  mapRelativePaths(value, (path) => (paths.push(resolve(dirname(entry), path)), path));
  return paths;
}

async function readNamedFile(path: string): Promise<Uint8Array> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) throw new Error(`there is no file ${shortPath(path)}.`);
  if (stats.size <= MAX_FILE_BYTES) return readFile(path);
  throw new Error(`${shortPath(path)} is over 250 MB. Put it in HDFS and give its URL instead.`);
}

function assertUtf8(content: Uint8Array, path: string): void {
  if (isUtf8(content)) return;
  throw new Error(`${shortPath(path)} is not UTF-8. Save it again in that encoding.`);
}

/** The outline of a task's Hive script, with that of each file that it sources. */
export async function outlineHiveScript(
  task: TaskSpec,
  { entry }: Bundle,
  readContent: (path: string) => Promise<Uint8Array | undefined>,
): Promise<string> {
  const outline = async (text: string): Promise<string> =>
    isTemplate(text) ? (await import('../templates/index.ts')).outlineOf(text) : text;
  const read = async (path: string): Promise<string | undefined> => {
    const content = await readContent(path);
    if (!content) return undefined;
    assertUtf8(content, path);
    return outline(scriptText(content)).catch((cause: unknown) => {
      throw new Error(`in ${shortPath(path)}: ${messageOf(cause)}`, { cause });
    });
  };
  const option = hiveScriptOption(task) ?? '';
  const [path, inline] = [scriptPath(task, option, entry), task.options[option]];
  const script = path ? await read(path) : await outline(typeof inline === 'string' ? inline : '');
  return expandSources(script ?? '', path ?? entry, { entry, read });
}

/**
 * Gathers the SQL, scripts and job files that a DAG names, and checks the syntax of its templates.
 * Every path that it tries goes into `touched`, so that a missing file is watched for too.
 */
export async function collectBundle(
  spec: DagSpec,
  { entry, sources }: { entry: string; sources: Map<string, Uint8Array> },
  touched: (path: string) => Promise<void>,
): Promise<Bundle> {
  const bundle = { spec, entry, files: new Map(sources) };
  const pinIfPresent = async (path: string): Promise<Uint8Array | undefined> => {
    await touched(path);
    if (!bundle.files.has(path) && (await stat(path).catch(() => undefined))?.isFile()) {
      bundle.files.set(path, await readNamedFile(path));
    }
    return bundle.files.get(path);
  };
  for (const task of spec.tasks) {
    let option = '';
    try {
      for (option of [...Object.keys(task.fields.scripts), ...task.fields.files]) {
        for (const path of namedPaths(task, option, entry)) {
          await touched(path);
          const content = bundle.files.get(path) ?? (await readNamedFile(path));
          bundle.files.set(path, content);
          if (option in task.fields.scripts) assertUtf8(content, path);
        }
      }
      for (const template of templatesOf(task, bundle)) {
        option = template.option;
        (await import('../templates/index.ts')).checkTemplate(template.text);
      }
      option = hiveScriptOption(task) ?? '';
      if (option) await outlineHiveScript(task, bundle, pinIfPresent);
    } catch (error) {
      throw new LoadError(
        `task "${task.taskId}": option "${option}": ${messageOf(error)}`,
        undefined,
        { id: task.taskId, option: [option] },
      );
    }
  }
  return bundle;
}

import { dirname, resolve } from 'node:path';
import { describePlace, lineMarker } from '../core/hiveql/place.ts';
import { inlineSources, type SourceCommand, sourceCommands } from '../core/hiveql/sources.ts';
import { scanStatements } from '../core/hiveql/statements.ts';
import type { TaskSpec } from '../core/spec.ts';
import { STAND_INS } from '../templates/stand-ins.ts';
import { shortPath } from './load-error.ts';

/** The option of each built-in that holds HiveQL, or for the last two may hold it. */
const SCRIPT_OPTIONS = new Map([
  ['HiveOperator', 'hql'],
  ['HiveExportOperator', 'hql'],
  ['SparkSqlOperator', 'sql'],
  ['SqlSensor', 'sql'],
  ['SqlCheckOperator', 'sql'],
]);
/** Files that each source the next one twice would otherwise fill the memory. */
const MAX_SOURCED = 1000;

export function hiveScriptOption(task: TaskSpec): string | undefined {
  const option = SCRIPT_OPTIONS.get(task.type);
  return option !== undefined && option in task.fields.scripts ? option : undefined;
}

export interface SourceFiles {
  /** The DAG file. */
  entry: string;
  /** The file's text, rendered or outlined as its parent's was. Undefined if there is none. */
  read(path: string): Promise<string | undefined>;
}

/** A name that is known only once the task runs cannot be pinned. */
export function isFixedPath(path: string): boolean {
  return !['${', ...Object.values(STAND_INS)].some((mark) => path.includes(mark));
}

/**
 * A script with the text of each file that it sources, at any depth, in place of the command. A
 * file is looked for beside the one that names it, and then beside the DAG file.
 */
export function expandSources(script: string, path: string, files: SourceFiles): Promise<string> {
  let count = 0;

  async function find(
    command: SourceCommand,
    parent: string,
    subject: string,
  ): Promise<{ path: string; text: string }> {
    const candidates = [parent, files.entry].map((file) => resolve(dirname(file), command.path));
    for (const path of candidates) {
      const text = await files.read(path);
      if (text !== undefined) return { path, text };
    }
    throw new Error(`${subject}, but there is no file ${shortPath(candidates[0] ?? '')}.`);
  }

  async function expand(written: string, parents: string[], file?: string): Promise<string> {
    const text = written.replaceAll(/\r\n?/g, '\n');
    const texts = new Map<SourceCommand, string>();
    for (const command of sourceCommands(text).filter(({ path }) => isFixedPath(path))) {
      const subject = `${describePlace({ ...command, file })} sources ${command.path}`;
      const found = await find(command, parents.at(-1) ?? '', subject);
      if (parents.includes(found.path)) {
        throw new Error(`${subject}, which is already being read, so the script would never end.`);
      }
      if (++count > MAX_SOURCED) throw new Error(`${subject}, past the limit of ${MAX_SOURCED}.`);
      texts.set(command, await expand(found.text, [...parents, found.path], command.path));
    }
    return inlineSources(text, file, texts);
  }

  return expand(script, [path]);
}

/** A quote that a sourced file leaves open must not run on into its parent. */
export function assertQuotesClosed(text: string, path: string): void {
  const marked = lineMarker({ line: 1, file: shortPath(path) }) + text;
  const flaw = scanStatements(marked).at(-1)?.flaw;
  if (flaw) throw new Error(flaw);
}

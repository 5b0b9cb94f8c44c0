import { messageOf } from '../core/errors.ts';
import { isTemplate } from '../core/file-references.ts';
import { parseCommand } from '../core/hiveql/commands.ts';
import { mistakeOf } from '../core/hiveql/mistakes.ts';
import { describePlace } from '../core/hiveql/place.ts';
import { planScript } from '../core/hiveql/plan.ts';
import { type ScannedStatement, scanStatements } from '../core/hiveql/statements.ts';
import type { Values } from '../core/hiveql/variables.ts';
import type { Json } from '../core/json.ts';
import type { TaskSpec } from '../core/spec.ts';
import type { Bundle } from '../store/bundles.ts';
import { STAND_INS } from '../templates/stand-ins.ts';
import { outlineHiveScript } from './collect.ts';
import { hiveScriptOption, isFixedPath } from './hive-sources.ts';

// What can be told of a Hive script with no server and no run. The scripts here are outlines of
// templates, so whatever a tag could put right is let pass.

export interface ScriptFindings {
  /** The task would refuse to run. */
  errors: string[];
  /** The task would refuse to run, unless the server helps. */
  warnings: string[];
}

/** The others may be written for MySQL or PostgreSQL, which quote by other rules. */
export function isSurelyHive(task: TaskSpec): boolean {
  return hiveScriptOption(task) !== undefined && !task.type.startsWith('Sql');
}

const isUncertain = (text: string): boolean =>
  text.includes(STAND_INS.block) || text.includes(STAND_INS.code);

/** The statements before a `quit` that no tag could leave out. */
function statementsOf(outline: string): ScannedStatement[] {
  const statements = scanStatements(outline);
  const mayBeInBlock = (at: number): boolean =>
    outline.lastIndexOf(STAND_INS.block, at) >= 0 && outline.includes(STAND_INS.block, at);
  const end = statements.findIndex(
    ({ text, start }) => parseCommand(text).kind === 'quit' && !mayBeInBlock(start),
  );
  return end < 0 ? statements : statements.slice(0, end);
}

export function mistakesInOutline(outline: string): string[] {
  return statementsOf(outline).flatMap((statement) => {
    const { text, flaw, start } = statement;
    const command = parseCommand(text);
    if (command.kind === 'source' && !isFixedPath(command.path)) {
      return (
        `The SOURCE on ${describePlace(statement)} has a variable or a template in its file's ` +
        'name, so the file cannot be pinned with the run. Write the name out.'
      );
    }
    // Branches may each open the same quote, which leaves all after them inside out.
    if (flaw) return isUncertain(outline.slice(0, start) + text) ? [] : flaw;
    return isUncertain(text) && !text.startsWith('!') ? [] : (mistakeOf(statement) ?? []);
  });
}

function outlineValues(values: Json | undefined): Values {
  return Object.fromEntries(
    Object.entries(values ?? {}).map(([name, value]) => {
      const text = typeof value === 'string' ? value : JSON.stringify(value);
      return [name, isTemplate(text) ? STAND_INS.value : text];
    }),
  );
}

async function checkVariables(task: TaskSpec, outline: string): Promise<ScriptFindings> {
  const statements = statementsOf(outline);
  const { hivevars, hiveconfs, conf } = task.options;
  const given = { hivevars: outlineValues(hivevars), hiveconfs: outlineValues(hiveconfs ?? conf) };
  const isStandIn = (text: string): boolean =>
    text.includes(STAND_INS.value) || text.includes(STAND_INS.code);
  // A tag may print a SET, name a variable, or switch substitution off.
  const mayDefineAny =
    statements.some(({ text }) => {
      const command = parseCommand(text);
      if (command.kind !== 'set') return text.startsWith(STAND_INS.code) || text.startsWith('${');
      return isStandIn(command.name) || command.name.includes('.variable.substitute');
    }) || Object.keys(given.hiveconfs).some((name) => name.includes('.variable.substitute'));
  if (mayDefineAny || outline.includes(STAND_INS.block)) return { errors: [], warnings: [] };

  const refusal = (isOnServer: (name: string) => boolean): Promise<string[]> =>
    planScript(statements, given, (name) =>
      Promise.resolve(isOnServer(name) ? STAND_INS.value : undefined),
    ).then(
      () => [],
      (error: unknown) => [messageOf(error).replace(', so nothing was run', '')],
    );
  // A server's own names have dots, but its start-up file may define any.
  const found = await refusal((name) => /[.:]/.test(name) || isStandIn(name));
  const isSure = found.length > 0 && (await refusal(() => true)).length > 0;
  const certain = found.filter((message) => !isStandIn(message));
  return isSure ? { errors: certain, warnings: [] } : { errors: [], warnings: certain };
}

export async function checkHiveScripts(bundles: readonly Bundle[]): Promise<ScriptFindings> {
  const all: ScriptFindings = { errors: [], warnings: [] };
  const tasks = bundles.flatMap((bundle) =>
    bundle.spec.tasks.filter(isSurelyHive).map((task) => ({ task, bundle })),
  );
  for (const { task, bundle } of tasks) {
    const outline = await outlineHiveScript(task, bundle, (path) =>
      Promise.resolve(bundle.files.get(path)),
    );
    const mistakes = mistakesInOutline(outline);
    const { errors, warnings } =
      mistakes.length > 0
        ? { errors: mistakes, warnings: [] }
        : await checkVariables(task, outline);
    const named = (message: string): string =>
      `task "${task.taskId}": option "${hiveScriptOption(task)}": ${message}`;
    all.errors.push(...errors.map(named));
    all.warnings.push(...warnings.map(named));
  }
  return all;
}

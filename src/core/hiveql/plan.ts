import { NoRetryError } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import { type Assignment, type Command, isProductSetting, parseCommand } from './commands.ts';
import { mistakeOf } from './mistakes.ts';
import { describePlace, placeWithin } from './place.ts';
import { scanStatements, type Statement } from './statements.ts';
import { tokenize, withoutComments } from './tokens.ts';
import {
  type AskServer,
  type GivenValues,
  REFERENCE,
  splitReference,
  steersSubstitution,
  Variables,
} from './variables.ts';

export interface Setting {
  /** As a plain SET names it, or with `hivevar:`, `system:` or `metaconf:`. */
  name: string;
  value: string;
  /** It is only a variable, which we substitute, so a server may refuse it. */
  isOptional: boolean;
}

/** What to send for one statement: its SQL, if it has any, and then its settings. */
export interface Step {
  statement: Statement;
  sql?: string;
  settings: Setting[];
}

export interface Plan {
  /** The given settings, with their own references replaced. */
  settings: Setting[];
  steps: Step[];
}

/** How to define a name that is missing, where that differs from HiveServer2. */
interface Advice {
  advice?: (name: string) => string;
  envAdvice?: string;
}

const USUAL_ADVICE = 'Give it in hivevars, or SET it earlier in the script.';

/** What is left of a reference that is undefined or badly formed. A `${` before no name is text. */
const LEFTOVER = /\$\{\s*[\p{L}\p{N}_][^\n'"`${}]{0,80}\}?/u;

/**
 * Substitutes every variable of a script before any of it runs, since servers differ: for an
 * undefined name Spark puts nothing, so that `'/data/${day}'` means `/data/`, and Hive keeps the text.
 */
export async function planScript(
  statements: readonly Statement[],
  given: GivenValues & Advice,
  askServer: AskServer,
): Promise<Plan> {
  const planner = new Planner(new Variables(given, askServer), given);
  const settings = await planner.lastingSettings();
  const steps: Step[] = [];
  for (const statement of statements) steps.push(await planner.step(statement));
  return {
    settings: planner.settle(settings),
    steps: steps.map((step) => ({ ...step, settings: planner.settle(step.settings) })),
  };
}

type Origin = Statement | { setting: string };

class Planner {
  readonly #variables: Variables;
  readonly #advice: Advice;
  /** A variable may name one that is defined later, so these are refused only if they must be sent. */
  readonly #incomplete = new Map<Setting, NoRetryError>();

  constructor(variables: Variables, advice: Advice) {
    this.#advice = advice;
    this.#variables = variables;
  }

  async lastingSettings(): Promise<Setting[]> {
    const settings: Setting[] = [];
    for (const [name, value] of this.#variables.lastingSettings) {
      const origin = { setting: name };
      settings.push(this.#setting(name, await this.#substitute(value, origin), origin));
    }
    return settings;
  }

  async step(statement: Statement): Promise<Step> {
    const written = parseCommand(statement.text);
    if (written.kind === 'set') {
      const name = await this.#substituteAll(written.name, statement);
      const value = await this.#substitute(written.value, statement);
      return this.#assign({ ...written, name, value }, statement);
    }
    const sql = await this.#substituteAll(sendable(statement.text, written), statement);
    const command = sql === statement.text ? written : parseSubstituted(sql, statement);
    if (command === undefined) return { statement, settings: [] };
    if (command.kind === 'set') return this.#assign(command, statement);
    if (command.kind === 'source' || command.kind === 'quit') {
      const advice =
        command.kind === 'quit'
          ? 'Write it in the script itself'
          : 'Its file must exist when the DAG loads, and be named without a variable or a template';
      const line = describePlace(statement, 'Line');
      throw new NoRetryError(`${line} cannot ${command.kind}, so nothing was run. ${advice}.`);
    }
    if (command.kind !== 'reset') return { statement, sql, settings: [] };
    this.#variables.reset(command.names);
    // Spark's RESET drops these too.
    const settings = command.names.length === 0 ? await this.lastingSettings() : [];
    return { statement, sql, settings };
  }

  /** Call it last: only the whole script shows which settings serve as variables. */
  settle(settings: readonly Setting[]): Setting[] {
    return settings.flatMap((setting) => {
      const { name, value } = setting;
      if (steersSubstitution(name)) return [];
      const isOptional =
        setting.isOptional || (this.#variables.settingsRead.has(name) && !isProductSetting(name));
      const refusal = this.#incomplete.get(setting);
      if (refusal && !isOptional) throw refusal;
      return isOptional && value.includes('${') ? [] : { name, value, isOptional };
    });
  }

  #assign(assignment: Assignment, statement: Statement): Step {
    const { namespace, name, value } = assignment;
    const prefix = namespace === '' || namespace === 'hiveconf' ? '' : `${namespace}:`;
    const setting = this.#setting(prefix + name, value, statement);
    this.#variables.assign(assignment);
    return { statement, settings: [setting] };
  }

  #setting(name: string, value: string, origin: Origin): Setting {
    const setting = { name, value, isOptional: /^hivevar:|^[^.:]+$/.test(name) };
    const refusal = this.#refusalOf(value, origin);
    if (refusal) this.#incomplete.set(setting, refusal);
    return setting;
  }

  async #substitute(text: string, origin: Origin): Promise<string> {
    const result = await this.#variables.substitute(text);
    if (result !== undefined) return result;
    throw new NoRetryError(
      `${describeOrigin(origin, '${')} has variables nested more than ${this.#variables.depth} ` +
        'deep, or that grow without end, so nothing was run. Look for one whose value holds its own name.',
    );
  }

  async #substituteAll(text: string, origin: Origin): Promise<string> {
    const result = await this.#substitute(text, origin);
    const refusal = this.#refusalOf(result, origin);
    if (refusal) throw refusal;
    return result;
  }

  #refusalOf(substituted: string, origin: Origin): NoRetryError | undefined {
    if (!this.#variables.isSubstituting) return undefined;
    const [[written = LEFTOVER.exec(substituted)?.[0], reference] = []] =
      substituted.matchAll(REFERENCE);
    if (written === undefined) return undefined;
    const subject = `${describeOrigin(origin, written)} uses ${written}`;
    if (reference === undefined) {
      return new NoRetryError(
        `${subject}, which is not a variable's name, so nothing was run. Write \${name} with no ` +
          'spaces. To keep it as text in quotes, write $\\{ for ${.',
      );
    }
    return new NoRetryError(
      `${subject}, which is not defined, so nothing was run. ${this.#adviceFor(reference)}`,
    );
  }

  #adviceFor(reference: string): string {
    const { namespace, name } = splitReference(reference);
    const { advice, envAdvice } = this.#advice;
    if (namespace === 'env' && envAdvice) return envAdvice;
    if (namespace === 'env' || namespace === 'system') {
      const what = namespace === 'env' ? 'environment' : 'Java properties';
      return (
        `It names the server's ${what}, not the worker's, and the server gave no such name. ` +
        'Pass the value as a variable instead.'
      );
    }
    const hint = didYouMean(name.replace(/^.*:/, ''), this.#variables.names);
    return (advice?.(name) ?? USUAL_ADVICE) + hint;
  }
}

function describeOrigin(origin: Origin, reference: string): string {
  if ('setting' in origin) return `The setting "${origin.setting}"`;
  return describePlace(placeWithin(origin, origin.text, origin.text.indexOf(reference)), 'Line');
}

/** A command would take a comment for arguments, and a server substitutes even within a comment. */
function sendable(text: string, command: Command): string {
  const statement = command.kind === 'sql' ? text : withoutComments(text);
  return Array.from(tokenize(statement), ({ kind, text: token }) => {
    // No server takes a full-width or no-break space for a space.
    if (kind === 'space') return token.replaceAll(/[^ \t\n]/g, ' ');
    return kind === 'comment' ? token.replaceAll('${', '$ {') : token;
  }).join('');
}

/** What a statement has become. Undefined if nothing is left of it. */
function parseSubstituted(sql: string, statement: Statement): Command | undefined {
  const [first, second] = scanStatements(sql);
  const line = describePlace(statement, 'Line');
  if (second || first?.flaw) {
    throw new NoRetryError(
      `${line} has a stray quote or semicolon once its variables are replaced, so nothing was ` +
        'run. Values are pasted in as they are: quote text with sql_string.',
    );
  }
  const mistake = first && mistakeOf({ ...statement, text: first.text });
  if (mistake) throw new NoRetryError(mistake);
  return first && parseCommand(first.text);
}

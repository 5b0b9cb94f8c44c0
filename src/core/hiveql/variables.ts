import type { Assignment } from './commands.ts';

export type Values = Readonly<Record<string, string>>;

export interface GivenValues {
  hiveconfs?: Values;
  hivevars?: Values;
}

/** The server's own value for `name`, `env:name` or `system:name`. */
export type AskServer = (name: string) => Promise<string | undefined>;

/** An innermost reference, so that in `${dir_${stage}}` the stage is replaced first. */
export const REFERENCE = /\$\{([^\s${}]+)\}/g;
const NAMESPACE = /^(hivevar|hiveconf|spark|sparkconf|env|system):(.+)$/i;
const SWITCHES = ['hive.variable.substitute', 'spark.sql.variable.substitute'];
const DEPTH = 'hive.variable.substitute.depth';
const DEFAULT_DEPTH = 40;
/** A value that holds its own name twice doubles with each pass. */
const MAX_GROWTH = { characters: 50_000_000, references: 10_000 };

/** Whether a setting only steers substitution, and so is no business of the server's. */
export function steersSubstitution(name: string): boolean {
  return SWITCHES.includes(name) || name === DEPTH;
}

export function splitReference(reference: string): { namespace: string; name: string } {
  const [, namespace = '', name = reference] = NAMESPACE.exec(reference) ?? [];
  return { namespace: namespace.toLowerCase(), name };
}

/** What a session's variables and settings would be, statement by statement, by Hive's rules. */
export class Variables {
  /** The names of the settings that some reference has read. */
  readonly settingsRead = new Set<string>();
  readonly #hivevars: Map<string, string>;
  /** From `hiveconfs` and `SET hiveconf:`, which a bare RESET leaves alone. */
  readonly #lasting: Map<string, string>;
  readonly #overrides = new Map<string, string>();
  readonly #system = new Map<string, string>();
  readonly #fromServer = new Map<string, string | undefined>();
  readonly #askServer: AskServer;

  constructor({ hiveconfs = {}, hivevars = {} }: GivenValues, askServer: AskServer) {
    this.#hivevars = new Map(Object.entries(hivevars));
    this.#lasting = new Map(Object.entries(hiveconfs));
    this.#askServer = askServer;
    // Asked for one of these after a RESET of it, the server would only repeat what it was given.
    for (const name of this.#lasting.keys()) this.#fromServer.set(name, undefined);
    for (const name of SWITCHES) {
      const value = hivevars[name];
      if (value !== undefined && !this.#lasting.has(name)) this.#lasting.set(name, value);
    }
  }

  get isSubstituting(): boolean {
    return !SWITCHES.some((name) => this.#setting(name)?.trim().toLowerCase() === 'false');
  }

  get depth(): number {
    const depth = this.#setting(DEPTH)?.trim() ?? '';
    return /^\d{1,4}$/.test(depth) ? Number(depth) : DEFAULT_DEPTH;
  }

  get names(): string[] {
    return [this.#hivevars, this.#lasting, this.#overrides].flatMap((map) => [...map.keys()]);
  }

  get lastingSettings(): [name: string, value: string][] {
    return [...this.#lasting];
  }

  assign({ namespace, name, value }: Assignment): void {
    if (namespace === 'hivevar') this.#hivevars.set(name, value);
    if (namespace === 'system') this.#system.set(name, value);
    // The two switches are one, so that the later SET wins.
    for (const each of SWITCHES.includes(name) ? SWITCHES : [name]) {
      if (namespace === '') this.#overrides.set(each, value);
      if (namespace !== 'hiveconf') continue;
      this.#overrides.delete(each);
      this.#lasting.set(each, value);
    }
  }

  /** With no names, it undoes each plain SET. Variables always stay. */
  reset(names: readonly string[]): void {
    if (names.length === 0) this.#overrides.clear();
    for (const name of names.flatMap((each) => (SWITCHES.includes(each) ? SWITCHES : each))) {
      this.#overrides.delete(name);
      this.#lasting.delete(name);
    }
  }

  /** Replaces references until only undefined ones are left. Undefined if that never ends. */
  async substitute(text: string): Promise<string | undefined> {
    if (!this.isSubstituting) return text;
    let result = text;
    for (let pass = 0; pass <= this.depth; pass++) {
      const values = new Map<string, string>();
      let length = result.length;
      const references = [...result.matchAll(REFERENCE)];
      if (references.length > text.length + MAX_GROWTH.references) return undefined;
      for (const [written, reference = ''] of references) {
        const value = await this.#valueOf(reference);
        if (value === undefined) continue;
        values.set(written, value);
        length += value.length;
      }
      if (values.size === 0) return result;
      if (length > text.length + MAX_GROWTH.characters) return undefined;
      result = result.replaceAll(REFERENCE, (written) => values.get(written) ?? written);
    }
    return undefined;
  }

  #setting(name: string): string | undefined {
    return this.#overrides.get(name) ?? this.#lasting.get(name);
  }

  /** Hive looks in one namespace only. Spark has only one, so the other is tried next. */
  async #valueOf(reference: string): Promise<string | undefined> {
    const { namespace, name } = splitReference(reference);
    if (namespace === 'env') return this.#ask(`env:${name}`);
    if (namespace === 'system') return this.#system.get(name) ?? this.#ask(`system:${name}`);
    const variable = this.#hivevars.get(name);
    if (variable !== undefined && (namespace === '' || namespace === 'hivevar')) return variable;
    const setting = this.#setting(name);
    if (setting !== undefined) this.settingsRead.add(name);
    return setting ?? variable ?? (name.includes(':') ? undefined : this.#ask(name));
  }

  async #ask(name: string): Promise<string | undefined> {
    if (!this.#fromServer.has(name)) this.#fromServer.set(name, await this.#askServer(name));
    return this.#fromServer.get(name);
  }
}

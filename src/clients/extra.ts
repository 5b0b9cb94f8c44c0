import type { Connection } from '../core/connections/connection.ts';
import { parseDuration } from '../core/duration.ts';
import { UsageError } from '../core/errors.ts';

/** Reads a connection's `extra`, whose values are text from a URI and typed from JSON. */
export class Extra {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  text(key: string): string | undefined {
    const value = this.#connection.extra?.[key] ?? '';
    if (value === '') return undefined;
    return typeof value === 'string' ? value : JSON.stringify(value);
  }

  flag(key: string): boolean | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    if (/^(true|1)$/i.test(text)) return true;
    if (/^(false|0)$/i.test(text)) return false;
    throw this.invalid(key, `must be true or false, not "${text}".`);
  }

  /** In milliseconds. */
  duration(key: string): number | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    const millis = parseDuration(text);
    if (millis) return millis;
    throw this.invalid(key, `must be a duration such as 30 or "2m", not "${text}".`);
  }

  /** The values of the keys that begin with `prefix`, by the rest of the key. */
  under(prefix: string): [name: string, value: string][] {
    return Object.keys(this.#connection.extra ?? {})
      .filter((key) => key.startsWith(prefix))
      .map((key) => [key.slice(prefix.length), this.text(key) ?? '']);
  }

  /** The first of these keys that is given, and is not switched off. */
  firstSet(keys: readonly string[]): string | undefined {
    return keys.find((key) => !/^(false|0)$/i.test(this.text(key) ?? 'false'));
  }

  /** Ignoring a security setting would connect less safely than the user asked. */
  refuse(keys: readonly string[], feature: string): void {
    const key = this.firstSet(keys);
    if (key !== undefined) throw this.invalid(key, `asks for ${feature}, which is not supported.`);
  }

  invalid(key: string, problem: string): UsageError {
    return new UsageError(`Connection "${this.#connection.connId}": "${key}" ${problem}`);
  }
}

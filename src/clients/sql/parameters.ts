import { NoRetryError } from '../../core/errors.ts';
import type { Cell } from './driver.ts';

export type Parameters = Cell[] | Record<string, Cell>;

/** Quoted text and comments. */
export const QUOTED = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*|\/\*.*?\*\//;
const PLACEHOLDER = /%(?:\((?<name>[^)]*)\))?s/;
const TOKEN = new RegExp(`(?<quoted>${QUOTED.source}|%%)|${PLACEHOLDER.source}`, 'gs');

/**
 * Replaces the `%s` and `%(name)s` of Python's drivers with what `mark` gives, and lists their
 * values in order. A list for a query that has neither is left to the database's own placeholders.
 */
export function bindParameters(
  sql: string,
  parameters: Parameters | undefined,
  mark: (position: number, value: Cell) => string,
): { text: string; values: Cell[] } {
  if (parameters === undefined) return { text: sql, values: [] };
  const values: Cell[] = [];
  const text = sql.replaceAll(TOKEN, (token, quoted?: string, name?: string) => {
    if (quoted !== undefined) return quoted.replaceAll('%%', '%');
    const value = valueFor(parameters, name ?? values.length);
    if (value === undefined) throw new NoRetryError(`"parameters" has no value for ${token}.`);
    return mark(values.push(value), value);
  });
  if (!Array.isArray(parameters)) return { text, values };
  if (values.length > 0 && values.length < parameters.length) {
    const counts = `${parameters.length} values, but the query has ${values.length} of %s`;
    throw new NoRetryError(`"parameters" has ${counts}.`);
  }
  return { text, values: parameters };
}

function valueFor(parameters: Parameters, key: string | number): Cell | undefined {
  if (Array.isArray(parameters)) return typeof key === 'number' ? parameters[key] : undefined;
  return typeof key === 'string' && Object.hasOwn(parameters, key) ? parameters[key] : undefined;
}

/** HiveServer2 binds nothing. It also expands `${…}` inside quotes, but reads `\{` as `{`. */
export function hiveLiteral(value: Cell): string {
  if (typeof value !== 'string') return `(${String(value)})`;
  const escaped = value.replaceAll(/['\\]|(?<=\$)\{/g, '\\$&');
  return `'${escaped.replaceAll('\n', '\\n').replaceAll('\r', '\\r')}'`;
}

import type { DateTime } from 'luxon';
import { isPlainObject, MAX_OPTION_DEPTH } from '../../core/json.ts';

// Loading Howdah's operators and checking a DAG cost a runner five times what Node itself does. So
// for a plain function, the DAG file runs against stand-ins that only note what it asks of them.
// The worker replays that sketch with the real classes, once, to see that it is the run's DAG.

export interface Call {
  /** A class, `chain`, or a method of the first argument. */
  callee: string;
  args: Noted[];
}

export interface Sketch {
  calls: Call[];
  /** The file's default export. */
  exported: Noted;
}

/** A value as JSON. `made` is what the call with that index returned. */
export type Noted =
  | ['plain', (string | number | boolean | null)?]
  | ['made', number]
  | ['list', Noted[]]
  | ['object', [string, Noted][]]
  | ['date', number]
  | ['luxon', string]
  | ['function']
  | ['other'];

const isDateTime = (value: unknown): value is DateTime =>
  value instanceof Object && 'isLuxonDateTime' in value;

export function note(value: unknown, made: ReadonlyMap<unknown, number>, depth = 0): Noted {
  if (value === undefined) return ['plain'];
  if (value === null || Number.isFinite(value) || ['string', 'boolean'].includes(typeof value)) {
    return ['plain', value as string];
  }
  if (typeof value === 'function') return ['function'];
  const call = made.get(value);
  if (call !== undefined) return ['made', call];
  if (value instanceof Date) return ['date', value.getTime()];
  if (isDateTime(value)) return ['luxon', String(value.toISO())];
  if (depth >= MAX_OPTION_DEPTH) throw new RangeError('An option is nested too deeply.');
  const inner = (item: unknown): Noted => note(item, made, depth + 1);
  if (Array.isArray(value)) return ['list', Array.from(value, inner)];
  if (!isPlainObject(value)) return ['other'];
  return ['object', Object.entries(value).map(([key, item]) => [key, inner(item)])];
}

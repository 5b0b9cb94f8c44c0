import { DAY, type Duration, formatDuration, mayMeanMonths, parseDuration } from '../duration.ts';
import { UsageError } from '../errors.ts';
import { compileCron } from './cron.ts';
import { tidyCron } from './cron-syntax.ts';

export type Schedule =
  | { kind: 'none' }
  | { kind: 'once' }
  | { kind: 'every'; millis: number }
  | { kind: 'cron'; expression: string };

const MAX_PERIOD = 36_500 * DAY;

export function parseSchedule(input: string | { every: Duration } | null): Schedule {
  if (input === null) return { kind: 'none' };
  if (typeof input !== 'string') return { kind: 'every', millis: parsePeriod(input.every) };
  const expression = tidyCron(input);
  if (expression === '@once') return { kind: 'once' };
  compileCron(expression);
  return { kind: 'cron', expression };
}

export function describeSchedule(schedule: Schedule): string | null {
  switch (schedule.kind) {
    case 'none':
      return null;
    case 'once':
      return '@once';
    case 'cron':
      return schedule.expression;
    case 'every': {
      const rounded = formatDuration(schedule.millis);
      const exact = parseDuration(rounded) === schedule.millis;
      return `every ${exact ? rounded : `${schedule.millis / 1000}s`}`;
    }
  }
}

function parsePeriod(every: Duration): number {
  if (mayMeanMonths(every)) {
    throw new UsageError(`"${every}" may mean months or minutes. Use cron, or write a small m.`);
  }
  const millis = parseDuration(every);
  if (millis && millis > MAX_PERIOD) throw new UsageError('"every" can be 36500d at most.');
  if (millis) return millis;
  throw new UsageError(
    `"every" needs a duration above zero, such as "90m" or "3d", not ${JSON.stringify(every)}. ` +
      'For months and years, use cron.',
  );
}

import { isPlainObject, type Json } from '../../../core/json.ts';
import { splitFields, tidyCron } from '../../../core/timetable/cron-syntax.ts';

export const RHYTHMS = [
  ...['manual', 'once', 'hourly', 'daily', 'weekly', 'monthly', 'every', 'cron'],
] as const;
export type Rhythm = (typeof RHYTHMS)[number];

/** A schedule as the builder asks for it. Each rhythm uses some of the fields. */
export interface Plan {
  rhythm: Rhythm;
  minute: number;
  hour: number;
  /** From 0 for Sunday. */
  weekdays: number[];
  /** Of the month: a number, or `L` for the last. */
  day: string;
  every: string;
  cron: string;
}

const USUAL: Plan = {
  rhythm: 'manual',
  minute: 0,
  hour: 0,
  weekdays: [1],
  day: '1',
  every: '6h',
  cron: '0 0 * * *',
};

const SIMPLE_CRON =
  /^([0-5]?\d) (?:\* \* \* \*|([01]?\d|2[0-3]) (?:\* \* \*|\* \* ([0-6](?:,[0-6])*)|([1-9]|1\d|2[0-8]|L) \* \*))$/;

function fieldsOf(cron: string): string {
  try {
    return splitFields(tidyCron(cron)).join(' ');
  } catch {
    return '';
  }
}

/** The plainest plan that means this schedule. What has none stays cron. */
export function planOf(schedule: Json | undefined): Plan {
  if (schedule === undefined || schedule === null) return USUAL;
  if (schedule === '@once') return { ...USUAL, rhythm: 'once' };
  const textOf = (value: unknown): string =>
    typeof value === 'string' ? value : JSON.stringify(value ?? '');
  if (isPlainObject(schedule)) return { ...USUAL, rhythm: 'every', every: textOf(schedule.every) };
  const cron = textOf(schedule);
  const [, minute, hour, weekdays, day] = SIMPLE_CRON.exec(fieldsOf(cron)) ?? [];
  if (minute === undefined) return { ...USUAL, rhythm: 'cron', cron };
  return {
    ...USUAL,
    cron,
    rhythm: weekdays ? 'weekly' : day ? 'monthly' : hour ? 'daily' : 'hourly',
    minute: Number(minute),
    hour: Number(hour ?? 0),
    weekdays: weekdays?.split(',').map(Number) ?? USUAL.weekdays,
    day: day ?? USUAL.day,
  };
}

export function scheduleOf(plan: Plan): Json | undefined {
  const { rhythm, minute, hour, weekdays, day, every, cron } = plan;
  return {
    manual: undefined,
    once: '@once',
    hourly: `${minute} * * * *`,
    daily: `${minute} ${hour} * * *`,
    weekly: `${minute} ${hour} * * ${weekdays.toSorted().join(',')}`,
    monthly: `${minute} ${hour} ${day} * *`,
    every: { every },
    cron,
  }[rhythm];
}

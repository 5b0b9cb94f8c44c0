import { DateTime } from 'luxon';
import { DAY } from './duration.ts';
import { UsageError } from './errors.ts';
import { wallClock } from './wall-clock.ts';

const DATE = /(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)(?!\d)|(\d\d)(\d\d))/;
const TIME = /(\d\d|\d(?=:))(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?/;
const OFFSET = /z|utc|gmt|(?:utc|gmt)?[+-]\d\d?(?::?[0-5]\d)?/;
const DATE_TIME = new RegExp(`^${DATE.source}(?:(?:t| *)${TIME.source} *(${OFFSET.source})?)?$`);
const YEAR_LAST = /^\d\d?[-/.]\d\d?[-/.]\d{2,4}\b/;

interface WrittenDate {
  wall: number;
  hasTime: boolean;
  offset: number | undefined;
}

/** The instant, in epoch milliseconds. Text without an offset is a time in `zone`. */
export function parseDate(value: string | Date | DateTime, zone: string): number {
  if (typeof value !== 'string') {
    const instant = value.valueOf();
    if (Number.isFinite(instant)) return instant;
    throw new UsageError('The date is invalid. Give a valid one, or text such as "2026-01-05".');
  }
  const { wall, hasTime, offset } = readDate(value);
  if (offset !== undefined) return wall - offset;
  return hasTime ? wallClock(zone).instantAt(wall) : startOfDay(wall, zone);
}

/** When the day that `text` names begins and ends in `zone`; undefined if it also gives a time. */
export function parseDay(text: string, zone: string): { start: number; end: number } | undefined {
  const { wall, hasTime } = readDate(text);
  return hasTime ? undefined : { start: startOfDay(wall, zone), end: startOfDay(wall + DAY, zone) };
}

/** `2026-01-05T10:30:00Z`, with milliseconds only when there are any. */
export function formatInstant(millis: number): string {
  return new Date(millis).toISOString().replace('.000Z', 'Z');
}

function startOfDay(midnight: number, zone: string): number {
  return Math.min(...wallClock(zone).instantsAt(midnight));
}

function readDate(text: string): WrittenDate {
  const plain = text
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replaceAll(/\p{Pd}|−/gu, '-');
  const match = DATE_TIME.exec(plain);
  if (!match) {
    throw new UsageError(
      YEAR_LAST.test(plain)
        ? `The date "${text}" is ambiguous: the order of day and month differs between countries. ` +
            'Put the year first, as in 2026-01-31.'
        : `"${text}" is not a date. Write 2026-01-31, "2026-01-31 10:30" or 2026-01-31T10:30:00+08:00.`,
    );
  }
  const [, year, month, day, packedMonth, packedDay, hour, minute, second, fraction, offset] =
    match;
  const wall = DateTime.utc(
    Number(year),
    Number(month ?? packedMonth),
    Number(day ?? packedDay),
    Number(hour ?? 0),
    Number(minute ?? 0),
    Number(second ?? 0),
    Number((fraction ?? '').padEnd(3, '0').slice(0, 3)),
  );
  const shift = offset === undefined ? undefined : offsetMillis(offset);
  if (!wall.isValid || Math.abs(shift ?? 0) >= DAY) {
    throw new UsageError(`"${text}" is not a date: there is no such day, time or offset.`);
  }
  return { wall: wall.toMillis(), hasTime: hour !== undefined, offset: shift };
}

function offsetMillis(offset: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d?):?(\d\d)?$/.exec(offset) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

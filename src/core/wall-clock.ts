import { Info } from 'luxon';
import { DAY } from './duration.ts';
import { UsageError } from './errors.ts';

/**
 * Converts between instants and what the clocks of one zone show. A wall time is written as the
 * epoch milliseconds at which a UTC clock would show the same.
 */
export interface WallClock {
  /** Earliest first: two for a repeated time. A skipped time moves forward by the clock's jump. */
  instantsAt(wall: number): number[];
  /** The one instant that a wall time stands for. As in Airflow, the later of a repeated time. */
  instantAt(wall: number): number;
  /** The wall times that may stand for this instant: two when the clock is about to jump or just has. */
  wallsNear(instant: number): number[];
}

export function wallClock(timezone: string): WallClock {
  const zone = Info.normalizeZone(timezone);
  if (!zone.isValid) {
    throw new UsageError(`Unknown time zone "${timezone}". Use a name such as "Asia/Shanghai".`);
  }
  const offsetAt = (instant: number): number => Math.round(zone.offset(instant) * 60_000);

  // No zone has changed its offset twice within two days.
  const offsetsAround = (time: number): [number, number] => [
    offsetAt(time - DAY),
    offsetAt(time + DAY),
  ];

  function instantsAt(wall: number): number[] {
    const [before, after] = offsetsAround(wall);
    if (before === after) return [wall - before];
    const real = [wall - before, wall - after].filter((at) => at + offsetAt(at) === wall);
    return real.length > 0 ? real : [wall - before];
  }

  function wallsNear(instant: number): number[] {
    const [before, after] = offsetsAround(instant);
    if (before === after) return [instant + before];
    const jump = Math.abs(after - before);
    return [instant + offsetAt(instant - jump), instant + offsetAt(instant + jump)];
  }

  return { instantsAt, instantAt: (wall) => Math.max(...instantsAt(wall)), wallsNear };
}

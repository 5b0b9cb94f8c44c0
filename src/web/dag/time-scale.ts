import { DAY, HOUR, MINUTE, SECOND } from '../../core/duration.ts';

const ROUND_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
];

/** An axis that holds a duration: round ticks from 0, with at most `steps` gaps between them. */
export function timeScale(millis: number, steps: number): { ticks: number[]; top: number } {
  const least = millis / steps;
  const step = ROUND_STEPS.find((round) => round >= least) ?? Math.ceil(least / DAY) * DAY;
  const count = Math.max(1, Math.ceil(millis / step));
  return {
    ticks: Array.from({ length: count + 1 }, (_, index) => index * step),
    top: count * step,
  };
}

/** In milliseconds. What has not ended counts up to `now`, and what has not started is undefined. */
export function timeTaken(
  { startedAt, endedAt }: { startedAt: string | null; endedAt: string | null },
  now: number,
): number | undefined {
  if (startedAt === null) return undefined;
  return Math.max(0, (endedAt === null ? now : Date.parse(endedAt)) - Date.parse(startedAt));
}

export const percent = (part: number, whole: number): string => `${(100 * part) / whole}%`;

/** Seconds as a number, or text such as `'90s'`, `'5m'`, `'1h30m'` or `'3d'`. */
export type Duration = number | string;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: [pattern: RegExp, millis: number][] = [
  [/^(ms|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, 7 * DAY],
];

/** The duration in milliseconds, or undefined when it is not a duration. */
export function parseDuration(value: Duration): number | undefined {
  const text = String(value).trim().toLowerCase();
  if (/^\d+(\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
  if (!/^(\d+(\.\d+)? *[a-z]+ *)+$/.test(text)) return undefined;
  let total = 0;
  for (const [, amount, unit = ''] of text.matchAll(/([\d.]+) *([a-z]+)/g)) {
    const millis = UNITS.find(([pattern]) => pattern.test(unit))?.[1];
    if (millis === undefined) return undefined;
    total += Number(amount) * millis;
  }
  return Math.round(total);
}

/** `6M` reads as minutes here, and as months in ISO 8601 and pandas. */
export function mayMeanMonths(value: Duration): boolean {
  return /^\s*[\d.]+ *M\s*$/.test(String(value));
}

/** A duration for people to read: `250ms`, `4.2s`, `5m 3s`, `2d 6h`. */
export function formatDuration(millis: number): string {
  if (millis < 1000) return `${Math.round(millis)}ms`;
  if (millis < 59_950) return `${Number((millis / 1000).toFixed(1))}s`;
  const seconds = Math.round(millis / 1000);
  const parts: [number, string][] = [
    [Math.floor(seconds / 86_400), 'd'],
    [Math.floor(seconds / 3600) % 24, 'h'],
    [Math.floor(seconds / 60) % 60, 'm'],
    [seconds % 60, 's'],
  ];
  const largest = parts.findIndex(([amount]) => amount > 0);
  return parts
    .slice(largest, largest + 2)
    .filter(([amount]) => amount > 0)
    .map(([amount, unit]) => `${amount}${unit}`)
    .join(' ');
}

import { useInterval } from '@mantine/hooks';
import { DateTime } from 'luxon';
import { createContext, type ReactNode, use, useCallback, useState } from 'react';
import { formatDuration } from '../../core/duration.ts';
import { usePreferences } from '../shell/preferences.tsx';

/** ISO text, or milliseconds since 1970. */
export type Instant = string | number;

const FORMATS = {
  second: 'yyyy-MM-dd HH:mm:ss',
  minute: 'yyyy-MM-dd HH:mm',
  day: 'yyyy-MM-dd',
  clock: 'HH:mm:ss',
};
type Precision = keyof typeof FORMATS;

const NOTHING = '–';

/** `<DagZone value={dag.timezone}>` gives the times inside it their DAG's zone. */
export const DagZone = createContext('UTC');

/** The zone in which times are shown here, as Luxon names it. */
function useZone(): string {
  const dagZone = use(DagZone);
  return { utc: 'UTC', local: 'system', dag: dagZone }[usePreferences().zone];
}

function inZone(at: Instant, zone: string): DateTime {
  return DateTime.fromMillis(+new Date(at), { zone, locale: 'en' });
}

/** For a time within other text, such as a label or an axis. */
export function useFormatTime(): (at: Instant, precision?: Precision) => string {
  const zone = useZone();
  return useCallback((at, to = 'second') => inZone(at, zone).toFormat(FORMATS[to]), [zone]);
}

/** The time now, renewed this often. */
export function useNow(everyMillis: number): number {
  const [now, setNow] = useState(Date.now);
  useInterval(() => setNow(Date.now()), everyMillis, { autoInvoke: true });
  return now;
}

interface TimeProps {
  at: Instant | null | undefined;
  precision?: Precision;
}

export function Time({ at, precision = 'second' }: TimeProps): ReactNode {
  const zone = useZone();
  if (at === null || at === undefined) return NOTHING;
  const time = inZone(at, zone);
  return (
    <time dateTime={new Date(at).toISOString()} title={time.toFormat(`${FORMATS.second} ZZ (z)`)}>
      {time.toFormat(FORMATS[precision])}
    </time>
  );
}

/** "5 minutes ago" or "in 2 hours", with the exact time as its title. */
export function RelativeTime({ at }: { at: Instant }): ReactNode {
  const time = inZone(at, useZone());
  const { language } = usePreferences();
  useNow(5000);
  return (
    <time dateTime={new Date(at).toISOString()} title={time.toFormat(`${FORMATS.second} ZZ (z)`)}>
      {time.toRelative({ locale: language, rounding: 'round' })}
    </time>
  );
}

/** How long something took. Without `to`, it counts on. */
export function Duration({ from, to }: { from: Instant | null; to: Instant | null }): ReactNode {
  if (from === null) return NOTHING;
  if (to === null) return <Elapsed from={from} />;
  return formatDuration(+new Date(to) - +new Date(from));
}

function Elapsed({ from }: { from: Instant }): ReactNode {
  const seconds = Math.round((useNow(1000) - +new Date(from)) / 1000);
  return formatDuration(Math.max(1, seconds) * 1000);
}

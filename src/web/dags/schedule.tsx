import { Duration } from 'luxon';
import type { ReactNode } from 'react';
import { parseDuration } from '../../core/duration.ts';
import { usePreferences } from '../shell/preferences.tsx';
import { cronInWords } from './cron-words.ts';
import { useDagsWords } from './words.ts';

const UNITS = ['days', 'hours', 'minutes', 'seconds'] as const;

/** A DAG's schedule in words, with the expression as its title. */
export function Schedule({ schedule }: { schedule: string | null }): ReactNode {
  const t = useDagsWords();
  const { language } = usePreferences();

  function inWords(): string {
    if (schedule === null) return t('unscheduled');
    if (schedule === '@once') return t('once');
    const millis = parseDuration(schedule.replace(/^every /, ''));
    if (millis !== undefined) {
      const period = Duration.fromMillis(millis, { locale: language }).shiftTo(...UNITS);
      return t('every', { period: period.toHuman({ showZeros: false }) });
    }
    return cronInWords(schedule, language);
  }

  return <span title={schedule ?? undefined}>{inWords()}</span>;
}

import { expect, test } from 'vitest';
import { describeSchedule, parseSchedule } from '../../../src/core/timetable/index.ts';
import { successive, timing } from './support.js';

const intervalsOf = (cron) => successive(timing(cron, { start: '2024-01-01' }), { limit: 30 });

test.each([
  ['0 0 * * MON, WED, FRI', '0 0 * * 1,3,5'],
  ['０　１２　＊　＊　＊', '0 12 * * *'],
  ['0 0 * * 1，3、5', '0 0 * * 1,3,5'],
  [' 0\t0  * *\u00a0mon – fri\u200b\n', '0 0 * * 1-5'],
  ['0 0 1 january,April,Sept *', '0 0 1 1,4,9 *'],
  ['0 0 * * Tues,Thursday', '0 0 * * 2,4'],
  ['@Daily ', '0 0 * * *'],
  ['0 22-2 * NOV-FEB *', '0 0,1,2,22,23 * 1,2,11,12 *'],
  ['0 0 * * SAT-SUN', '0 0 * * 0,6'],
  ['0 0 * * FRI-MON/2', '0 0 * * 0,5'],
  ['0 0 * * 1/2', '0 0 * * 1,3,5'],
  ['0 0 * * 0,7,1-2,2', '0 0 * * 0-2'],
  ['0 0 * * 1-7', '0 0 * * *'],
  ['0 0 * * FRIL', '0 0 * * L5'],
  ['0 0 29-L * *', '0 0 29,30,31 * *'],
  ['0 0 30 2 MON', '0 0 * 2 MON'],
])('%j means %j', (pasted, plain) => {
  expect(intervalsOf(pasted)).toEqual(intervalsOf(plain));
});

test.each([
  ['0 0 * * MON#1,MON#3', [1, 15, 5, 19]],
  ['0 0 15,L * *', [15, 31, 15, 29]],
  ['0 0 * 1 L5,TUE#2', [9, 26, 14, 31]],
])('%j fires on the days %j', (cron, days) => {
  const fired = intervalsOf(cron).map(({ start }) => new Date(start).getUTCDate());
  expect(fired.slice(0, 4)).toEqual(days);
});

test.each([
  ['', /write null/],
  ['None', /write null/],
  ['* * *', /5 fields .* not 3/],
  ['0 0 * * * /usr/bin/job --all', /5 fields|cannot be/],
  ['0 24 * * *', /the hour cannot be "24". Use 0 to 23/],
  ['*/0 * * * *', /the minute cannot be "\*\/0"/],
  ['H * * * *', /the minute cannot be "H"/],
  ['0 0 15W * *', /the day of month cannot be "15W"/],
  ['0 0 * * FUN', /the day of week cannot be "FUN"/],
  ['0 0 12 * * ?', /Quartz/],
  ['0 0 31 2,4 *', /never fires/],
  ['@dialy', /Did you mean "@daily"\?$/],
  ['daily', /Did you mean "@daily"/],
  ['5m', /\{ every: '5m' \}/],
  [{ every: '1 month' }, /For months and years, use cron/],
  [{ every: '1M' }, /may mean months or minutes/],
  [{ every: '999999999d' }, /36500d at most/],
  [{ every: -5 }, /above zero/],
])('%j is refused with its cause', (schedule, cause) => {
  expect(() => parseSchedule(schedule)).toThrow(cause);
});

test.each([
  [null, null],
  ['@once', '@once'],
  ['@daily', '@daily'],
  ['0 0 * * MON, WED', '0 0 * * MON,WED'],
  [{ every: '72h' }, 'every 3d'],
  [{ every: '1d 1s' }, 'every 86401s'],
])('%j is described as %j', (schedule, description) => {
  expect(describeSchedule(parseSchedule(schedule))).toBe(description);
});

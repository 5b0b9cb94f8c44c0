import { DateTime } from 'luxon';
import { z } from 'zod';
import { DAY, parseDuration } from '../core/duration.ts';
import { IDENTIFIER, IDENTIFIER_RULE } from '../core/identifier.ts';

const DURATION_FORMS = "Write seconds, '90s', '5m' or '3d'";
/** Far longer ones lead to instants that no date can hold. */
const MAX_DURATION_MS = 36_500 * DAY;

/** Seconds as a number, or text such as `'5m'`. The operator gets milliseconds. */
export const duration = z
  .union([z.number(), z.string()], { error: `expected a duration. ${DURATION_FORMS}` })
  .transform((value, check) => {
    const millis = parseDuration(value);
    if (millis !== undefined && millis <= MAX_DURATION_MS) return millis;
    const fault =
      millis === undefined ? `is not a duration. ${DURATION_FORMS}` : 'is over 100 years';
    check.addIssue(`${JSON.stringify(value)} ${fault}`);
    return z.NEVER;
  });

export const positiveDuration = duration.refine((millis) => millis > 0, 'must be more than zero');

export const date = z.custom<string | Date | DateTime>(
  (value) => typeof value === 'string' || value instanceof Date || DateTime.isDateTime(value),
  "expected ISO text such as '2026-01-31', a Date or a Luxon DateTime",
);

export const startDate = z.union([date, z.strictObject({ daysAgo: z.int().min(0) })], {
  error: "expected ISO text such as '2026-01-31', a Date, a Luxon DateTime or daysAgo(n)",
});

/** Ids end up in paths, URLs and environment variables, so they keep to a safe alphabet. */
export const identifier = z.string().regex(IDENTIFIER, IDENTIFIER_RULE);

export const jsonObject = z.record(z.string(), z.json());

/** A list of text, for which one item may stand alone. */
export const textList = z
  .union([z.string(), z.array(z.string())], { error: 'expected text, or a list of text' })
  .transform((value) => [value].flat());

/** An option that holds a function. The task then runs in a process of its own. */
export function callable<Fn>(): z.ZodType<Fn, Fn> {
  return z.custom<Fn>((value) => typeof value === 'function', 'expected a function');
}

import { z } from 'zod';
import { defineSensor, duration } from '../src/authoring/index.ts';
import { callable } from '../src/authoring/option-types.ts';
import { type Cell, firstRow, isTrue, queryOptions } from '../src/clients/sql/index.ts';

/** A long text must not fail the sensor by outgrowing a task's result. */
const MAX_RESULT_LENGTH = 100_000;

type Judge<Input, Output> = (input: Input) => Output | Promise<Output>;

/** Waits until the first cell of a query's answer is true. That cell is its result. */
export const SqlSensor = defineSensor({
  type: 'SqlSensor',
  options: z.object({
    ...queryOptions.shape,
    selector: callable<Judge<Cell[], Cell>>()
      .optional()
      .describe('Picks the value from the first row. Default: its first.'),
    success: callable<Judge<Cell, unknown>>()
      .optional()
      .describe('Whether the value ends the wait. Default: if it is true.'),
    failure: callable<Judge<Cell, unknown>>()
      .optional()
      .describe('Whether the value fails the task. Asked first.'),
    failOnEmpty: z.boolean().default(false).describe('Fail when there is no row.'),
    queryTimeout: duration
      .refine((millis) => millis > 0 && millis < 2 ** 31, 'must be more than zero and under 24d')
      .prefault('1h')
      .describe('The longest that one check may take.'),
  }),
  templated: ['connId', 'sql', 'parameters'],
  scripts: { sql: 'sql' },

  async check(options, context) {
    const { sql, parameters, queryTimeout: timeout, selector, success = isTrue } = options;
    const connection = await context.connection(options.connId);
    const { env, signal } = context;
    const { row } = (await firstRow(connection, { sql, parameters, timeout, env, signal })) ?? {};
    if (!row) {
      if (options.failOnEmpty) throw new Error('The query gave no rows, and failOnEmpty is set.');
      return { done: false, note: 'The query gave no rows.' };
    }
    const cell = (selector ? await selector(row) : row[0]) ?? null;
    const fits = typeof cell !== 'string' || cell.length <= MAX_RESULT_LENGTH;
    const note = `The query gave ${fits ? JSON.stringify(cell) : 'a text too long to keep'}.`;
    if (await options.failure?.(cell)) throw new Error(`${note} That meets the failure condition.`);
    return { done: Boolean(await success(cell)), result: fits ? cell : null, note };
  },
});

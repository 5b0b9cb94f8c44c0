import { defineOperator } from '../src/authoring/index.ts';
import { columnLabels, firstRow, isTrue, queryOptions } from '../src/clients/sql/index.ts';

/**
 * Fails unless every value in the first row of a query's answer is true: not NULL, false, zero or
 * empty. Its result is that row.
 */
export const SqlCheckOperator = defineOperator({
  type: 'SqlCheckOperator',
  options: queryOptions,
  templated: ['connId', 'sql', 'parameters'],
  scripts: { sql: 'sql' },

  async execute({ connId, sql, parameters }, context) {
    const connection = await context.connection(connId);
    const { env, signal } = context;
    const first = await firstRow(connection, { sql, parameters, env, signal });
    if (!first?.row.length) throw new Error('The check failed: the query gave no rows.');
    const { columns, row } = first;
    const labels = columnLabels(sql, columns);
    const faults = row.flatMap((cell, at) =>
      isTrue(cell) ? [] : `${labels[at]} is ${JSON.stringify(cell)}`,
    );
    if (faults.length === 0) return row;
    throw new Error(`The check failed: ${faults.join(', ')}. The row is ${JSON.stringify(row)}.`);
  },
});

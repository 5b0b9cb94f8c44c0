export { columnLabels } from './column-labels.ts';
export type { Cell } from './driver.ts';
export { firstRow } from './first-row.ts';
export { queryOptions } from './options.ts';
export { testSql } from './test-connection.ts';
export { isTrue } from './truth.ts';

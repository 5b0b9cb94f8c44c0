export { partitionValue } from './column-values.ts';
export { loadTable } from './load/load.ts';
export { parsePartitionName, tableName } from './names.ts';
export { parsePartitionFilter, partitionIs } from './partition-filter.ts';
export { checkPartitions } from './partitions.ts';

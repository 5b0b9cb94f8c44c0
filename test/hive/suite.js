import { describeChecks } from './checks.js';
import { describeConnections } from './connections.js';
import { describeExports } from './exports.js';
import { describeInserts } from './inserts.js';
import { describeLoadAccess } from './load-access.js';
import { describeLoadSources } from './load-sources.js';
import { describeLoadTables } from './load-tables.js';
import { describeLoadValues } from './load-values.js';
import { describeLoads } from './loads.js';
import { describePartitions } from './partitions.js';
import { describeScripts } from './scripts.js';
import { describeVariables } from './variables.js';

// One suite runs on Spark's Thrift server and on every Apache Hive. Each part is given a function for:
//   env       the connections
//   product   'Spark SQL' or 'Apache Hive'
//   version   Apache Hive's: '2.3', '3.1' or '4.0'
//   doAs      whether the server acts in HDFS as the one who logged in
//   secured   the `host:port` that checks passwords
//   isRunning(taskLog)   whether, by the server's own log, a task's slow query is at work

/** The part that `npm test` has time for. */
export function describeQuickPart(server) {
  describeScripts(server);
  describeExports(server);
  describeConnections(server);
}

export function describeLongPart(server) {
  describeLoads(server);
  describeLoadSources(server);
  describeLoadTables(server);
  describeLoadValues(server);
  describeLoadAccess(server);
  describePartitions(server);
  describeChecks(server);
  describeVariables(server);
  describeInserts(server);
}

import { describe } from 'vitest';
import { useApacheServer } from '../hive/apache-server.js';
import { describeLongPart, describeQuickPart } from '../hive/suite.js';

describe.each([
  { version: '4.0', doAs: true, engine: 'tez' },
  // As on CDP, Hive copies a file to load unless it owns it.
  { version: '4.0', doAs: false, engine: 'tez', settings: { 'hive.load.data.owner': 'hive' } },
])('Hive $version, doAs $doAs, on $engine', (options) => {
  const server = useApacheServer(options);
  describeQuickPart(() => server);
  describeLongPart(() => server);
});

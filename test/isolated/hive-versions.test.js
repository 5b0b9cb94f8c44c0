import { describe } from 'vitest';
import { useApacheServer } from '../hive/apache-server.js';
import { describeLongPart, describeQuickPart } from '../hive/suite.js';

/** As on CDP, where Hive copies a file to load unless it owns it. */
const OWNS_ITS_FILES = { 'hive.load.data.owner': 'hive' };

describe.each([
  { version: '2.3', doAs: true, engine: 'mr' },
  { version: '2.3', doAs: false, engine: 'tez' },
  { version: '3.1', doAs: true, engine: 'tez' },
  { version: '3.1', doAs: false, engine: 'mr' },
  { version: '4.0', doAs: true, engine: 'tez' },
  { version: '4.0', doAs: false, engine: 'tez', settings: OWNS_ITS_FILES },
])('Hive $version, doAs $doAs, on $engine', (options) => {
  const server = useApacheServer(options);
  describeQuickPart(() => server);
  describeLongPart(() => server);
});

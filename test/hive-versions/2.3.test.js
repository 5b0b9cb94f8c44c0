import { describe } from 'vitest';
import { useApacheServer } from '../hive/apache-server.js';
import { describeLongPart, describeQuickPart } from '../hive/suite.js';

describe.each([
  { version: '2.3', doAs: true, engine: 'mr' },
  { version: '2.3', doAs: false, engine: 'mr' },
])('Hive $version, doAs $doAs, on $engine', (options) => {
  const server = useApacheServer(options);
  describeQuickPart(() => server);
  describeLongPart(() => server);
});

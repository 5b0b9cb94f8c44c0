import { describe } from 'vitest';
import { useApacheServer } from '../hive/apache-server.js';
import { describeLoadCrashes } from '../hive/load-crashes.js';

describe.each([
  { version: '3.1', doAs: true, engine: 'mr' },
  { version: '3.1', doAs: false, engine: 'mr' },
])('Hive $version, doAs $doAs, on $engine', (options) => {
  const server = useApacheServer(options);
  describeLoadCrashes(() => server);
});

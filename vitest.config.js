import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const suite = (name, options) => ({
  test: { name, include: [`test/${name}/**/*.test.js`], ...options },
});

/** A suite, and `NAME-long` for those of its files that `npm test` has no time for. */
const withLongPart = (name, options) => [
  suite(name, { ...options, exclude: ['**/*.long.test.js'] }),
  suite(`${name}-long`, { ...options, include: [`test/${name}/**/*.long.test.js`] }),
];

const withProcesses = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 100 } },
};

// The scheduler's tests run again with their state in PostgreSQL.
const onPostgres = {
  ...withProcesses,
  globalSetup: 'test/postgres/global-setup.js',
  setupFiles: 'test/postgres/setup.js',
};
const integration = (names) => names.map((name) => `test/integration/${name}.test.js`);
const SCHEDULER_CORE = integration(['store', 'service/limits', 'compatibility/released-homes']);
const SCHEDULER = integration([
  ...['service/*', 'run/*', 'flow/*', 'sensors', 'alerts', 'shutdown', 'saved-jobs'],
  ...['spark-on-yarn', 'variables', 'api/*'],
]);

// A cluster takes the whole machine, so its tests run alone, one file after another.
const onCluster = { fileParallelism: false, testTimeout: 600_000, hookTimeout: 600_000 };
// `npm run test:docker` is outside CI, so it has time for the long cluster tests too.
const inDocker = process.env.HOWDAH_TEST_BACKEND === 'docker';
const onSandbox = {
  ...onCluster,
  globalSetup: 'test/cluster/global-setup.js',
  expect: { poll: { timeout: 180_000, interval: 500 } },
};
const slow = {
  ...onCluster,
  testTimeout: 1_800_000,
  expect: { poll: { timeout: 180_000, interval: 200 } },
};

export default defineConfig({
  test: {
    // Tests spend much of their time waiting for processes, so one more than the cores pays.
    maxWorkers: availableParallelism() + 1,
    globalSetup: 'esbuild.config.js',
    projects: [
      suite('unit', { testTimeout: 60_000 }),
      ...withLongPart('integration', withProcesses),
      ...withLongPart('browser', {
        testTimeout: 120_000,
        hookTimeout: 120_000,
        expect: { poll: { timeout: 30_000, interval: 100 } },
      }),
      suite('postgres', { ...onPostgres, include: ['test/postgres/*.test.js', ...SCHEDULER_CORE] }),
      suite('postgres-long', { ...onPostgres, include: SCHEDULER, exclude: SCHEDULER_CORE }),
      suite('cluster', { ...onSandbox, exclude: inDocker ? [] : ['**/*.long.test.js'] }),
      suite('cluster-long', { ...onSandbox, include: ['test/cluster/*.long.test.js'] }),
      suite('docker', {
        ...onCluster,
        // The first one may have to build the image.
        testTimeout: 1_800_000,
        hookTimeout: 1_800_000,
        expect: { poll: { timeout: 180_000, interval: 500 } },
      }),
      suite('long', slow),
      suite('isolated', { ...slow, globalSetup: onSandbox.globalSetup }),
      // Each file has servers of its own, which wait more than they work.
      suite('hive-versions', {
        ...slow,
        globalSetup: onSandbox.globalSetup,
        fileParallelism: true,
      }),
    ],
  },
});

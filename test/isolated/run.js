// Runs the tests of Apache Hive on a network of their own, because Tez listens on every interface.
import { execa } from 'execa';
import { prepareArtifacts } from '../../dist/src/sandbox/artifacts.js';
import { HIVE_VERSIONS, prepareApacheHive } from '../servers/apache-hive/prepare.js';

// No registry can be reached in there.
await execa(process.execPath, ['test/prerequisites.js', '--zookeeper'], { stdio: 'inherit' });
await prepareArtifacts({ onProgress: console.error });
for (const version of HIVE_VERSIONS) await prepareApacheHive(version);

const script = `hostname localhost && ip link set lo up &&
  for project in isolated hive-versions; do
    vitest run --project $project --passWithNoTests "$@" || failed=1
  done
  exit \${failed:-0}`;
const { failed } = await execa(
  'unshare',
  ['--map-root-user', '--net', '--uts', 'sh', '-c', script, 'sh', ...process.argv.slice(2)],
  { stdio: 'inherit', preferLocal: true, reject: false },
);
if (failed) process.exitCode = 1;

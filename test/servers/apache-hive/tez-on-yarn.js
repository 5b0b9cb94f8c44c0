import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import pRetry from 'p-retry';
import { prepareArtifacts } from '../../../dist/src/sandbox/artifacts.js';
import { QUICK_JVM } from '../../../dist/src/sandbox/config/jvm.js';
import { CLI } from '../../paths.js';
import { askYarn } from '../../yarn-api.js';
import { serverWorkspace } from '../workspace.js';
import { prepareApacheHive } from './prepare.js';
import { jvmOptions } from './settings.js';

const SHUFFLE = fileURLToPath(new URL('LocalShuffle.java', import.meta.url));

/** Puts a NodeManager that Tez can use in place of the sandbox's. Gives the way to undo that. */
export async function replaceNodeManager({ home, env }) {
  const sandbox = (...args) =>
    execa(process.execPath, [CLI, 'sandbox', ...args], { env: { HOWDAH_HOME: home } });
  const status = async () => JSON.parse((await sandbox('status', '--json').catch((e) => e)).stdout);
  const nodeManager = async () =>
    (await status()).services.find(({ name }) => name === 'nodemanager');
  const { yarnUrl } = await status();
  const { pid } = await nodeManager();
  process.kill(pid, 'SIGTERM');
  await until(async () => !(await nodeManager()).running);

  const { java, hadoop } = await prepareArtifacts({});
  const { dir, run, serve } = serverWorkspace('node-manager', { mayBeRoot: true });
  const classpath = [dir, env.HADOOP_CONF_DIR, join(hadoop, 'jars/*'), join(hadoop, 'resources')];
  const cp = ['-cp', classpath.join(':')];
  await run(join(java.home, 'bin/javac'), ['-proc:none', ...cp, '-d', dir, SHUFFLE]);
  const stop = await serve(
    join(java.home, 'bin/java'),
    [
      ...[...QUICK_JVM, '-Xmx384m', '--add-opens=java.base/java.lang=ALL-UNNAMED', ...cp],
      'org.apache.hadoop.yarn.server.nodemanager.NodeManager',
      ...['-D', 'yarn.nodemanager.aux-services=mapreduce_shuffle'],
      ...['-D', 'yarn.nodemanager.aux-services.mapreduce_shuffle.class=LocalShuffle'],
    ],
    {
      env: { PATH: process.env.PATH, JAVA_HOME: java.home, LC_ALL: 'C.UTF-8' },
      stopSignal: 'SIGTERM',
      async probe() {
        const { clusterMetrics } = await askYarn(yarnUrl, 'metrics');
        if (clusterMetrics.activeNodes === 0) throw new Error('YARN has no node yet.');
      },
    },
  );
  return async () => {
    await stop();
    await sandbox('up');
  };
}

function until(isDone) {
  const check = async () => {
    if (!(await isDone())) throw new Error("The sandbox's NodeManager did not stop.");
  };
  return pRetry(check, { retries: 120, minTimeout: 250, factor: 1 });
}

/**
 * The `settings` with which a server runs Tez in containers of the sandbox's YARN. They take their
 * Java and jars from this machine's disk, where a cluster would unpack them from HDFS.
 */
export async function tezOnYarn(version, env) {
  const { java, classpath } = await prepareApacheHive(version);
  const launchEnv = java === 'java' ? 'LC_ALL=C.UTF-8' : `JAVA_HOME=${dirname(dirname(java))}`;
  return {
    'tez.local.mode': false,
    'tez.local.mode.without.network': false,
    'tez.staging-dir': '/tmp/tez-staging',
    'tez.cluster.additional.classpath.prefix': [env.HADOOP_CONF_DIR, ...classpath].join(':'),
    'tez.am.launch.env': launchEnv,
    'tez.task.launch.env': launchEnv,
    'tez.am.launch.cmd-opts': [...jvmOptions(version), '-Xmx400m'].join(' '),
    // The defaults choose a garbage collector, and use flags that later Javas have lost.
    'tez.am.launch.cluster-default.cmd-opts': '-server',
    'tez.task.launch.cluster-default.cmd-opts': '-server',
    'tez.am.am-rm.heartbeat.interval-ms.max': 100,
    'tez.am.sleep.time.before.exit.millis': 0,
    // A container goes back to YARN as soon as its task ends, which YARN's API then shows.
    'tez.am.container.reuse.enabled': false,
  };
}

import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import {
  copyFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import pRetry from 'p-retry';
import { prepareArtifacts } from '../../../dist/src/sandbox/artifacts.js';
import { cached } from '../../../dist/src/sandbox/cache.js';
import { hadoopXml } from '../../../dist/src/sandbox/config/formats.js';
import { QUICK_JVM } from '../../../dist/src/sandbox/config/jvm.js';
import { NAMENODES, PORTS, siteFiles, STORE_PASSWORD, USER } from './settings.js';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const HDFS = 'org.apache.hadoop.hdfs';
const LOGGING = `log4j.rootLogger=WARN,out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.target=System.err
log4j.appender.out.layout=org.apache.log4j.SimpleLayout
`;

/** HttpFS at the version of the sandbox's Hadoop. Its web application must be unpacked to be found. */
async function fetchHttpFs({ hadoop, java }) {
  const jars = readdirSync(join(hadoop, 'jars')).join('\n');
  const [, version] = /^hadoop-common-(.+)\.jar$/m.exec(jars);
  return cached(`httpfs-${version}`, {}, async (folder, cwd) => {
    copyFileSync(here('pom.xml'), join(cwd, 'pom.xml'));
    const properties = [`-Dhadoop.version=${version}`, `-Ddestination=${folder}`];
    await execa('mvn', ['--batch-mode', '--quiet', 'validate', ...properties], { cwd });
    const jar = `hadoop-hdfs-httpfs-${version}.jar`;
    await execa(join(java.home, 'bin/jar'), ['-xf', jar, 'webapps'], { cwd: folder });
  });
}

/** Below the range that the system hands out, where one could be taken before a JVM binds it. */
async function freePorts() {
  const first = randomInt(15_000, 19_000);
  const ports = PORTS.map((name, n) => [name, first + n]);
  for (const [, port] of ports) {
    const server = createServer();
    await once(server.listen(port, '127.0.0.1'), 'listening');
    await once(server.close(), 'close');
  }
  return Object.fromEntries(ports);
}

async function certify(dir, java) {
  const keytool = (...args) =>
    execa(
      join(java.home, 'bin/keytool'),
      [...args, '-keystore', 'keystore', '-storepass', STORE_PASSWORD],
      { cwd: dir },
    );
  await keytool('-genkeypair', '-keyalg', 'RSA', '-dname', 'CN=hdfs', '-ext', 'san=ip:127.0.0.1');
  await keytool('-exportcert', '-rfc', '-file', 'ca.pem');
}

/**
 * Real HDFS on loopback: the NameNodes `nn1` (standby) and `nn2` (active), a DataNode and HttpFS.
 * NameNodes and DataNode speak both HTTP and HTTPS. The user `etl` may act for `bob` only.
 */
export async function startHdfsPair({ pageSize = 1000 } = {}) {
  const artifacts = await prepareArtifacts({});
  const httpfs = await fetchHttpFs(artifacts);
  const dir = mkdtempSync(join(tmpdir(), 'howdah-hdfs-'));
  const ports = await pRetry(freePorts, { minTimeout: 0 });
  for (const [name, settings] of Object.entries(siteFiles(dir, ports, pageSize))) {
    writeFileSync(join(dir, name), hadoopXml(settings));
  }
  writeFileSync(join(dir, 'log4j.properties'), LOGGING);
  writeFileSync(join(dir, 'httpfs-log4j.properties'), LOGGING);
  writeFileSync(join(dir, 'httpfs-signature.secret'), STORE_PASSWORD);
  mkdirSync(join(dir, 'edits'));

  const { hadoop } = artifacts;
  const classpath = [dir, `${hadoop}/jars/*`, `${hadoop}/resources`, httpfs, `${httpfs}/*`];
  const java = (args, options) =>
    execa(
      join(artifacts.java.home, 'bin/java'),
      [...QUICK_JVM, '-Xmx512m', `-Djava.io.tmpdir=${dir}`, '-cp', classpath.join(':'), ...args],
      { cwd: dir, ...options },
    );
  const nameNode = (id) => [
    `${HDFS}.server.namenode.NameNode`,
    ...['-D', 'dfs.nameservice.id=pair', '-D', `dfs.ha.namenode.id=${id}`],
  ];
  const jmx = async (port, bean) =>
    (await (await fetch(`http://127.0.0.1:${port}/jmx?qry=Hadoop:${bean}`)).json()).beans[0];
  const seesDataNode = (id) => async () =>
    (await jmx(ports[`${id}Http`], 'service=NameNode,name=FSNamesystemState')).NumLiveDataNodes >
      0 && (await jmx(ports[`${id}Http`], 'service=NameNode,name=NameNodeInfo')).Safemode === '';
  const daemons = {
    nn1: { args: nameNode('nn1'), isReady: seesDataNode('nn1') },
    nn2: { args: nameNode('nn2'), isReady: seesDataNode('nn2') },
    datanode: { args: [`${HDFS}.server.datanode.DataNode`], isReady: () => true },
    httpfs: {
      args: [
        ...['home', 'config', 'log', 'temp'].map((kind) => `-Dhttpfs.${kind}.dir=${dir}`),
        'org.apache.hadoop.fs.http.server.HttpFSServerWebServer',
      ],
      isReady: async () =>
        (
          await fetch(
            `http://127.0.0.1:${ports.httpfs}/webhdfs/v1/?op=GETHOMEDIRECTORY&user.name=${USER}`,
          )
        ).status !== 503,
    },
  };
  const running = new Map();

  async function start(name, isReady = daemons[name].isReady) {
    const { args } = daemons[name];
    const log = { file: join(dir, `${name}.log`), append: true };
    const child = java(args, { reject: false, buffer: false, stdout: log, stderr: log });
    running.set(name, child);
    const probe = async () => {
      if (!(await Promise.resolve(isReady()).catch(() => false))) throw new Error('not ready');
    };
    const shouldRetry = () => child.exitCode === null;
    await pRetry(probe, { retries: 600, minTimeout: 200, factor: 1, shouldRetry }).catch(() => {
      const logs = [name, 'datanode'].map((each) =>
        readFileSync(join(dir, `${each}.log`), 'utf8').slice(-4000),
      );
      throw new Error(`${name} did not start:\n${logs.join('\n')}`);
    });
  }

  async function kill(name) {
    running.get(name).kill('SIGKILL');
    await running.get(name);
  }

  /**
   * Starts a NameNode and holds it where a large one spends minutes: answering HTTP, and loading
   * its image. A file that it reads is a pipe until the returned function kills it.
   */
  async function holdInStartUp(id) {
    const file = join(dir, id, 'current/seen_txid');
    renameSync(file, `${file}.real`);
    await execa('mkfifo', [file]);
    const status = `http://127.0.0.1:${ports[`${id}Http`]}/webhdfs/v1/?op=GETFILESTATUS`;
    await start(id, async () => (await (await fetch(status)).text()).includes('startup mode'));
    return async () => {
      await kill(id);
      renameSync(`${file}.real`, file);
    };
  }

  async function stop() {
    await Promise.all([...running.keys()].map(kill));
    rmSync(dir, { recursive: true, force: true });
  }

  const haAdmin = (...args) => java([`${HDFS}.tools.DFSHAAdmin`, '-ns', 'pair', ...args]);
  const activate = (id) => haAdmin('-transitionToActive', id, '--forceactive');
  try {
    await Promise.all([
      certify(dir, artifacts.java),
      java(['org.apache.hadoop.crypto.key.KeyShell', 'create', 'key']),
      java([...nameNode('nn1'), '-format', '-force']),
    ]);
    cpSync(join(dir, 'nn1'), join(dir, 'nn2'), { recursive: true });
    await Promise.all(Object.keys(daemons).map((name) => start(name)));
    await activate('nn2');
  } catch (error) {
    await stop();
    throw error;
  }

  const hosts = (kind) => NAMENODES.map((id) => `127.0.0.1:${ports[id + kind]}`).join();
  return {
    ports,
    hosts: { http: hosts('Http'), https: hosts('Https'), httpfs: `127.0.0.1:${ports.httpfs}` },
    ca: join(dir, 'ca.pem'),
    start,
    kill,
    holdInStartUp,
    activate,
    /** It learns of changes only when the active one finishes a log segment, minutes later. */
    makeObserver: (id) => haAdmin('-transitionToObserver', id),
    /** Makes an empty folder an encryption zone. */
    encrypt: (folder) =>
      java([`${HDFS}.tools.CryptoAdmin`, '-createZone', '-keyName', 'key', '-path', folder]),
    stop,
    safeMode: (id, action) =>
      java([
        `${HDFS}.tools.DFSAdmin`,
        '-fs',
        `hdfs://127.0.0.1:${ports[`${id}Rpc`]}`,
        '-safemode',
        action,
      ]),
    /** Hadoop's own `hdfs dfs`. */
    dfs: (...args) =>
      java(['-Dfile.encoding=UTF-8', 'org.apache.hadoop.fs.FsShell', ...args], {
        env: { LC_ALL: 'C.UTF-8' },
      }),
    fill: (folder, count) => java([here('Fill.java'), folder, String(count)]),
  };
}

import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import pRetry from 'p-retry';
import { hadoopXml, javaProperties } from '../../../dist/src/sandbox/config/formats.js';
import { closedPort } from '../../loopback.js';
import { prepareApacheHive } from './prepare.js';
import {
  hiveSite,
  jvmOptions,
  KEYSTORE_PASSWORD,
  listeners,
  LOGGING,
  tezSite,
} from './settings.js';

const PORTS = ['plain', 'nosasl', 'ldap', 'tls', 'http', 'https', 'directory'];

/** A self-signed certificate for `localhost` only. */
async function certify(dir) {
  const openssl = (...args) => execa('openssl', args, { cwd: dir });
  await openssl(
    ...['req', '-x509', '-nodes', '-newkey', 'rsa:2048', '-subj', '/CN=localhost'],
    ...['-out', 'cert.pem', '-keyout', 'key.pem'],
  );
  await openssl(
    ...['pkcs12', '-export', '-in', 'cert.pem', '-inkey', 'key.pem', '-out', 'keystore.p12'],
    ...['-passout', `pass:${KEYSTORE_PASSWORD}`],
  );
  return { cert: join(dir, 'cert.pem'), keystore: join(dir, 'keystore.p12') };
}

/** The warehouse is open to all, as it is on EMR. */
async function makeFolders(env, root) {
  const { host } = new URL(env.HOWDAH_CONN_HDFS_DEFAULT);
  for (const folder of ['', '/warehouse', '/scratch', '/install']) {
    for (const query of [
      'op=MKDIRS',
      'op=SETPERMISSION&permission=1777',
      'op=SETOWNER&owner=hive',
    ]) {
      const reply = await fetch(`http://${host}/webhdfs/v1${root}${folder}?${query}`, {
        method: 'PUT',
      });
      if (!reply.ok) throw new Error(await reply.text());
    }
  }
}

async function accepts(port) {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect').finally(() => socket.destroy());
}

/**
 * Apache Hive's own HiveServer2 on loopback, with an empty metastore of its own. Its tables lie
 * in the HDFS of the sandbox whose variables are `env`, or without one on this machine's disk. To
 * HDFS it is the user `hive`, who is no superuser, unless `doAs` makes it the one who logged in.
 * Its `engine` runs inside it. Before Hive 4, Tez listens on every interface, and there is no HTTP.
 *
 * It gives `{ uri, ports, cert, pid, warehouse, log(), stop() }`. `uri` is for `ports.plain`, which takes any
 * login. `ports.ldap`, `tls`, `http` and `https` (path `dw/hive`) take `secured:open-sesame`, and
 * `ports.nosasl` asks for nothing. `settings` are added to hive-site.xml, and `byPort.NAME` to
 * that port's own.
 */
export async function startApacheHive({
  version = '4.0',
  engine = 'tez',
  doAs = false,
  env,
  settings = {},
  byPort = {},
} = {}) {
  const { java, classpath, main } = await prepareApacheHive(version);
  const isOld = version !== '4.0';
  const dir = mkdtempSync(join(tmpdir(), 'howdah-apache-hive-'));
  const root = env ? `/tmp/${basename(dir)}` : dir;
  const ports = {};
  for (const name of PORTS) ports[name] = await closedPort();
  const { cert, keystore } = await certify(dir);

  const onSandbox = env?.HOWDAH_CONN_HDFS_DEFAULT !== undefined;
  if (onSandbox) await makeFolders(env, root);

  const extra = Object.entries(listeners({ keystore, ports })).filter(
    ([name]) => !(isOld && name.startsWith('http')),
  );
  const sites = {
    'hive-site': { ...hiveSite({ dir, root, ports, version, engine, doAs }), ...settings },
    'tez-site': { ...tezSite({ dir, version }), ...settings },
    ...Object.fromEntries(extra.map(([name, own]) => [name, { ...own, ...byPort[name] }])),
  };
  for (const [name, properties] of Object.entries(sites)) {
    writeFileSync(join(dir, `${name}.xml`), hadoopXml(properties));
  }
  writeFileSync(join(dir, 'log4j2.properties'), javaProperties(LOGGING));

  const logFile = join(dir, 'server.log');
  const paths = [dir, env?.HADOOP_CONF_DIR, ...classpath].filter(Boolean).join(':');
  const server = execa(
    java,
    [
      ...(onSandbox ? ['-DHADOOP_USER_NAME=hive'] : []),
      ...[...jvmOptions(version), '-Xmx2g', `-Djava.io.tmpdir=${dir}`, '-cp', paths, main],
      ...extra.map(([name]) => `${name}.xml`),
    ],
    {
      cwd: dir,
      env: { LC_ALL: 'C.UTF-8' },
      stdout: { file: logFile },
      stderr: { file: join(dir, 'stderr.log') },
      buffer: false,
      reject: false,
      forceKillAfterDelay: 30_000,
    },
  );
  const log = () => readFileSync(logFile, 'utf8') + readFileSync(join(dir, 'stderr.log'), 'utf8');
  async function stop() {
    server.kill();
    await server;
    rmSync(dir, { recursive: true, force: true });
  }

  await pRetry(() => accepts(ports[extra.at(-1)[0]]), {
    ...{ retries: 1200, minTimeout: 250, factor: 1 },
    shouldRetry: () => server.exitCode === null,
  }).catch(async (cause) => {
    const lastWords = log().slice(-8000);
    await stop();
    throw new Error(`Apache Hive did not start:\n${lastWords}`, { cause });
  });
  const uri = `hiveserver2://${encodeURIComponent(userInfo().username)}@127.0.0.1:${ports.plain}/default`;
  return { uri, ports, cert, pid: server.pid, warehouse: `${root}/warehouse`, log, stop };
}

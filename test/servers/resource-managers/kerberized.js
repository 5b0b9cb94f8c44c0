import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { prepareArtifacts } from '../../../dist/src/sandbox/artifacts.js';
import { hadoopXml } from '../../../dist/src/sandbox/config/formats.js';
import { QUICK_JVM } from '../../../dist/src/sandbox/config/jvm.js';
import { shellQuote } from '../../../dist/src/core/shell-quote.js';
import { closedPort } from '../../loopback.js';
import { askYarn } from '../../yarn-api.js';
import { REALM } from '../kdc.js';
import { serverWorkspace } from '../workspace.js';

const RM = 'yarn.resourcemanager';
const SUBMIT = fileURLToPath(new URL('Submit.java', import.meta.url));
const ADDRESSES = ['', '.scheduler', '.resource-tracker', '.admin', '.webapp'];

/** The principal that the KDC must have for it. */
export const SERVICE = 'yarn/127.0.0.1';

/**
 * A ResourceManager with Kerberos and access control on its RPC port, and no SPNEGO on its web
 * port. There is no node, so applications stay ACCEPTED. `bin` holds Hadoop's `yarn` command.
 */
export async function startKerberizedManager(kdc, coreSettings = {}) {
  const { java, hadoop, spark } = await prepareArtifacts({});
  const { dir, run, serve } = serverWorkspace('kerberized-manager', { mayBeRoot: true });
  const addresses = {};
  for (const kind of ADDRESSES)
    addresses[`${RM}${kind}.address`] = `127.0.0.1:${await closedPort()}`;
  const queues = 'yarn.scheduler.capacity.root';
  const files = {
    'core-site.xml': { 'hadoop.security.authentication': 'kerberos', ...coreSettings },
    'yarn-site.xml': {
      ...addresses,
      [`${RM}.principal`]: `${SERVICE}@${REALM}`,
      [`${RM}.keytab`]: kdc.keytab(SERVICE),
      [`${RM}.connect.max-wait.ms`]: 1000,
      [`${RM}.connect.retry-interval.ms`]: 500,
      'yarn.node-attribute.fs-store.root-dir': `file://${join(dir, 'attributes')}`,
      'yarn.acl.enable': true,
      'yarn.admin.acl': 'yarn',
    },
    'capacity-scheduler.xml': {
      [`${queues}.queues`]: 'default',
      [`${queues}.default.capacity`]: 100,
      [`${queues}.acl_administer_queue`]: 'yarn',
    },
  };
  const [conf, bin] = [join(dir, 'conf'), join(dir, 'bin')];
  for (const folder of [conf, bin]) mkdirSync(folder);
  for (const [name, settings] of Object.entries(files)) {
    writeFileSync(join(conf, name), hadoopXml(settings));
  }

  // An edge node's login cannot enter the KDC's folder.
  copyFileSync(kdc.env.KRB5_CONFIG, join(conf, 'krb5.conf'));

  const program = join(java.home, 'bin/java');
  const jvm = (...classpath) => [
    ...[...QUICK_JVM, '-Xmx384m', '--add-opens=java.base/java.lang=ALL-UNNAMED'],
    ...[`-Djava.security.krb5.conf=${join(conf, 'krb5.conf')}`, `-Djava.io.tmpdir=${dir}`],
    ...['-cp', [conf, ...classpath].join(':')],
  ];
  // Spark's jars hold Hadoop's client.
  const client = jvm(join(spark, 'jars/*'));
  const command = [program, ...client, 'org.apache.hadoop.yarn.client.cli.ApplicationCLI'];
  const script = `#!/bin/sh\nexec ${command.map(shellQuote).join(' ')} "$@"\n`;
  writeFileSync(join(bin, 'yarn'), script, { mode: 0o755 });

  const address = addresses[`${RM}.webapp.address`];
  const url = `http://${address}`;
  const server = jvm(join(hadoop, 'jars/*'), join(hadoop, 'resources'));
  const main = 'org.apache.hadoop.yarn.server.resourcemanager.ResourceManager';
  async function probe() {
    const { state, haState } = (await askYarn(url, 'info')).clusterInfo;
    if (state !== 'STARTED' || haState !== 'ACTIVE') throw new Error('It is still starting.');
  }
  return {
    ...{ address, url, bin },
    rpcPort: addresses[`${RM}.address`].split(':')[1],
    stop: await serve(program, [...server, main], { probe, stopSignal: 'SIGKILL' }),
    submit: (tag, user) =>
      run(program, [...client, SUBMIT, tag], {
        env: { KRB5PRINCIPAL: user, KRB5KEYTAB: kdc.keytab(user) },
      }),
  };
}

import { join } from 'node:path';

const JVM = [
  ...['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData', '-XX:MetaspaceSize=256m'],
  '-Djava.net.preferIPv4Stack=true',
];
/** Hive 4.0 is built for Java 8, and reaches into the JDK. */
const OPENS = [
  'lang',
  'lang.reflect',
  'net',
  'nio',
  'io',
  'util',
  'util.regex',
  'util.concurrent',
  'util.concurrent.atomic',
].map((name) => `--add-opens=java.base/java.${name}=ALL-UNNAMED`);

export const jvmOptions = (version) => (version === '4.0' ? [...JVM, ...OPENS] : JVM);

export const KEYSTORE_PASSWORD = 'changeit';

/** `dir` is on this machine and `root` in HDFS. */
export function hiveSite({ dir, root, ports, version, engine, doAs }) {
  return {
    'hive.server2.thrift.bind.host': '127.0.0.1',
    'hive.server2.thrift.port': ports.plain,
    'hive.server2.thrift.min.worker.threads': 2,
    'hive.server2.webui.port': 0,
    'hive.server2.enable.doAs': doAs,
    'hive.server2.authentication.ldap.url': `ldap://127.0.0.1:${ports.directory}`,
    'hive.server2.authentication.ldap.baseDN': 'dc=example',
    'hive.server2.logging.operation.log.location': join(dir, 'operation-logs'),

    // Hive's own whitelist of settings, as on a secured cluster, but with no grants to make.
    'hive.security.authorization.enabled': true,
    'hive.security.authorization.manager':
      'org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdConfOnlyAuthorizerFactory',
    'hive.security.authorization.sqlstd.confwhitelist.append': 'my\\..*',
    'hive.security.authenticator.manager':
      'org.apache.hadoop.hive.ql.security.SessionStateUserAuthenticator',
    // In place of a list with `reflect`, which the tests use to make a query slow.
    'hive.server2.builtin.udf.blacklist': 'in_file',

    'javax.jdo.option.ConnectionURL': 'jdbc:derby:memory:metastore;create=true',
    'datanucleus.schema.autoCreateAll': version !== '4.0',
    'hive.metastore.schema.verification': false,
    // Where its tables are made as they are first used, only the slower path knows how to do so.
    'hive.metastore.try.direct.sql': version === '4.0',
    'hive.metastore.warehouse.dir': `${root}/warehouse`,
    'hive.exec.scratchdir': `${root}/scratch`,
    'hive.user.install.directory': `${root}/install`,
    'hive.exec.local.scratchdir': join(dir, 'scratch'),

    // Hive 2 hands a folder's ACL on to new files only where its own settings say that HDFS has ACLs.
    'dfs.namenode.acls.enabled': true,

    // ACID tables, for those who ask for one.
    'hive.support.concurrency': true,
    'hive.txn.manager': 'org.apache.hadoop.hive.ql.lockmgr.DbTxnManager',
    'hive.lock.sleep.between.retries': '1s',

    // Work in the background, and statistics, which only slow a short-lived server.
    'hive.notification.event.poll.interval': 0,
    'hive.scheduled.queries.executor.enabled': false,
    'hive.server2.materializedviews.registry.impl': 'DUMMY',
    'hive.materializedview.rewriting': false,
    'hive.query.results.cache.enabled': false,
    'hive.stats.column.autogather': false,

    'hive.execution.engine': engine,
    'hive.tez.container.size': 512,
    'hive.tez.java.opts': [...jvmOptions(version), '-Xmx400m'].join(' '),
    'hive.server2.tez.initialize.default.sessions': false,
    'hive.llap.io.enabled': false,

    'mapreduce.framework.name': 'local',
    'mapreduce.task.io.sort.mb': 16,
    'mapreduce.jobtracker.staging.root.dir': join(dir, 'staging'),
    'mapreduce.cluster.local.dir': join(dir, 'local'),
    'hive.exec.counters.pull.interval': 50,
    // A map join would start Hadoop's own command.
    'hive.auto.convert.join': engine === 'tez',
  };
}

export function tezSite({ dir, version }) {
  return {
    'tez.local.mode': true,
    'tez.local.mode.without.network': version === '4.0',
    'tez.runtime.optimize.local.fetch': true,
    'tez.runtime.io.sort.mb': 16,
    'tez.staging-dir': join(dir, 'tez'),
    'tez.ignore.lib.uris': true,
    'tez.am.resource.memory.mb': 512,
    'tez.am.tez-ui.webservice.enable': false,
  };
}

/** The settings of each listener beside the first, which takes any password. */
export function listeners({ keystore, ports }) {
  const ldap = { 'hive.server2.authentication': 'LDAP' };
  const tls = {
    'hive.server2.use.SSL': true,
    'hive.server2.keystore.path': keystore,
    'hive.server2.keystore.password': KEYSTORE_PASSWORD,
  };
  const binary = (port) => ({ 'hive.server2.thrift.port': port });
  const http = (port) => ({
    'hive.server2.transport.mode': 'http',
    'hive.server2.thrift.http.port': port,
    'hive.server2.thrift.min.worker.threads': 8,
    'hive.server2.xsrf.filter.enabled': true,
    'hive.server2.csrf.filter.enabled': true,
  });
  return {
    nosasl: { ...binary(ports.nosasl), 'hive.server2.authentication': 'NOSASL' },
    ldap: { ...binary(ports.ldap), ...ldap },
    tls: { ...binary(ports.tls), ...ldap, ...tls },
    http: { ...http(ports.http), ...ldap },
    https: { ...http(ports.https), ...ldap, ...tls, 'hive.server2.thrift.http.path': 'dw/hive' },
  };
}

/** Hive copies a query's log lines from here into its operation log. */
export const LOGGING = {
  'rootLogger.level': 'info',
  'rootLogger.appenderRef.console.ref': 'console',
  'appender.console.type': 'Console',
  'appender.console.name': 'console',
  'appender.console.layout.type': 'PatternLayout',
  'appender.console.layout.pattern': '%d{HH:mm:ss.SSS} %p %c{1}: %m%n',
};

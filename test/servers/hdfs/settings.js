import { userInfo } from 'node:os';
import { join } from 'node:path';

export const USER = userInfo().username;
export const NAMENODES = ['nn1', 'nn2'];
export const STORE_PASSWORD = 'not-a-secret';
export const PORTS = [
  ...NAMENODES.flatMap((id) => [`${id}Rpc`, `${id}Http`, `${id}Https`]),
  ...['datanodeHttp', 'datanodeHttps', 'httpfs', 'remote'],
];

const at = (port) => `127.0.0.1:${port}`;

/** The configuration files, by name. The NameNodes share their edits through a folder. */
export function siteFiles(dir, ports, pageSize) {
  const perNameNode = NAMENODES.flatMap((id) => [
    [`dfs.namenode.rpc-address.pair.${id}`, at(ports[`${id}Rpc`])],
    [`dfs.namenode.http-address.pair.${id}`, at(ports[`${id}Http`])],
    [`dfs.namenode.https-address.pair.${id}`, at(ports[`${id}Https`])],
    [`dfs.namenode.name.dir.pair.${id}`, `file://${join(dir, id)}`],
  ]);
  return {
    'core-site.xml': {
      'fs.defaultFS': 'hdfs://pair',
      'fs.trash.interval': 60,
      'hadoop.security.key.provider.path': `jceks://file${join(dir, 'keys.jceks')}`,
      'hadoop.tmp.dir': join(dir, 'tmp'),
      [`hadoop.proxyuser.${USER}.hosts`]: '*',
      [`hadoop.proxyuser.${USER}.users`]: '*',
      'hadoop.proxyuser.etl.hosts': '*',
      'hadoop.proxyuser.etl.users': 'bob',
      'hadoop.security.group.mapping': 'org.apache.hadoop.security.NullGroupsMapping',
      'ipc.client.connect.retry.interval': 200,
    },
    'hdfs-site.xml': {
      ...Object.fromEntries(perNameNode),
      // As on a cluster that copies to another, which is never contacted.
      'dfs.nameservices': 'pair,remote',
      'dfs.internal.nameservices': 'pair',
      'dfs.namenode.rpc-address.remote': at(ports.remote),
      'dfs.namenode.state.context.enabled': true,
      'dfs.ha.namenodes.pair': NAMENODES.join(),
      'dfs.namenode.shared.edits.dir': `file://${join(dir, 'edits')}`,
      'dfs.namenode.edits.noeditlogchannelflush': true,
      'dfs.namenode.safemode.extension': 0,
      'dfs.namenode.redundancy.considerLoad': false,
      'dfs.client.failover.proxy.provider.pair':
        'org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider',
      'dfs.client.failover.max.attempts': 2,
      'dfs.client.failover.sleep.base.millis': 50,
      'dfs.client.block.write.locateFollowingBlock.initial.delay.ms': 20,
      'dfs.client.block.write.locateFollowingBlock.retries': 10,
      'dfs.http.policy': 'HTTP_AND_HTTPS',
      'dfs.datanode.hostname': '127.0.0.1',
      'dfs.datanode.address': at(0),
      'dfs.datanode.ipc.address': at(0),
      'dfs.datanode.http.address': at(ports.datanodeHttp),
      'dfs.datanode.https.address': at(ports.datanodeHttps),
      'dfs.heartbeat.interval': '1s',
      'dfs.ls.limit': pageSize,
      'dfs.replication': 1,
    },
    'ssl-server.xml': {
      'ssl.server.keystore.location': join(dir, 'keystore'),
      'ssl.server.keystore.type': 'pkcs12',
      'ssl.server.keystore.password': STORE_PASSWORD,
      'ssl.server.keystore.keypassword': STORE_PASSWORD,
    },
    'httpfs-site.xml': {
      'httpfs.http.hostname': '127.0.0.1',
      'httpfs.http.port': ports.httpfs,
      'httpfs.proxyuser.etl.hosts': '*',
      'httpfs.proxyuser.etl.users': 'bob',
    },
  };
}

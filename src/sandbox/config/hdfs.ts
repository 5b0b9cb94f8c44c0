import { join } from 'node:path';
import { securing } from '../kerberos/settings.ts';
import { LOOPBACK } from '../ports.ts';
import { sandboxUser, type Site } from '../site.ts';
import { mayActForAnyone, type Properties } from './formats.ts';

/** The metastore keeps whole URIs. With a logical name in them, tables outlive a change of port. */
const NAMESERVICE = 'sandbox';
export const FILESYSTEM = `hdfs://${NAMESERVICE}`;

export function coreSite(site: Site): Properties {
  const { layout } = site;
  const user = sandboxUser();
  return {
    'fs.defaultFS': FILESYSTEM,
    'hadoop.tmp.dir': join(layout.tmp, 'hadoop'),
    // An HTTP request that names no user acts as the sandbox's owner.
    'hadoop.http.staticuser.user': user,
    ...mayActForAnyone(user, 'hive'),
    // In minutes. With a trash, a delete behaves as it does on most clusters.
    'fs.trash.interval': 60,
    // Logins need no account on this machine, and the customary administrators are superusers.
    'hadoop.security.group.mapping': 'org.apache.hadoop.security.NullGroupsMapping',
    'hadoop.user.group.static.mapping.overrides': 'hdfs=supergroup;hadoop=supergroup',
    'ipc.client.connect.retry.interval': 200,
    ...securing('core', site),
  };
}

export function hdfsSite(site: Site): Properties {
  const { layout, ports } = site;
  return {
    'dfs.nameservices': NAMESERVICE,
    [`dfs.ha.namenodes.${NAMESERVICE}`]: 'nn1',
    [`dfs.namenode.rpc-address.${NAMESERVICE}.nn1`]: `${LOOPBACK}:${ports.namenodeRpc}`,
    [`dfs.namenode.http-address.${NAMESERVICE}.nn1`]: `${LOOPBACK}:${ports.namenodeHttp}`,
    [`dfs.client.failover.proxy.provider.${NAMESERVICE}`]:
      'org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider',
    'dfs.client.failover.max.attempts': 4,
    'dfs.namenode.name.dir': `file://${join(layout.data, 'namenode')}`,
    'dfs.namenode.safemode.extension': 0,
    // A block lost in a crash fails the reads of its file; it must not keep all of HDFS read-only.
    'dfs.namenode.safemode.threshold-pct': 0,
    'dfs.namenode.datanode.registration.ip-hostname-check': false,
    'dfs.datanode.data.dir': `file://${join(layout.data, 'datanode')}`,
    'dfs.datanode.hostname': LOOPBACK,
    'dfs.datanode.address': `${LOOPBACK}:0`,
    'dfs.datanode.ipc.address': `${LOOPBACK}:0`,
    'dfs.datanode.http.address': `${LOOPBACK}:${ports.datanodeHttp}`,
    'dfs.replication': 1,
    'dfs.heartbeat.interval': '1s',
    // Otherwise a burst of writes makes the only DataNode look too busy to be chosen.
    'dfs.namenode.redundancy.considerLoad': false,
    // Closing a file waits this long (400 ms by default) if its block is not yet reported.
    'dfs.client.block.write.locateFollowingBlock.initial.delay.ms': 20,
    'dfs.client.block.write.locateFollowingBlock.retries': 10,
    ...securing('hdfs', site),
  };
}

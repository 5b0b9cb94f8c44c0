import { mayActForAnyone, type Properties } from '../config/formats.ts';
import type { Layout } from '../layout.ts';
import { isKerberized } from '../ports.ts';
import type { Site } from '../site.ts';
import { OWNER, loginOf, realmFiles, type Account } from './realm.ts';

type Part = 'core' | 'hdfs' | 'yarn' | 'queues' | 'hive' | 'metastore' | 'hiveserver2';

/** What Kerberos adds to, or changes in, one part's settings. Nothing in a plain sandbox. */
export function securing(part: Part, { layout, ports }: Site): Properties {
  return isKerberized(ports) ? secureSettings(layout)[part] : {};
}

/** Java reads no KRB5_CONFIG. */
export function securingJvm({ layout, ports }: Site): string[] {
  return isKerberized(ports) ? [`-Djava.security.krb5.conf=${realmFiles(layout).krb5Conf}`] : [];
}

function secureSettings(layout: Layout): Record<Part, Properties> {
  const principal = (account: Account): string => loginOf(layout, account).principal;
  const keytab = (account: Account): string => loginOf(layout, account).keytab;
  return {
    core: {
      'hadoop.security.authentication': 'kerberos',
      'hadoop.user.group.static.mapping.overrides': `hive=supergroup;${OWNER}=supergroup`,
      'hadoop.security.auth_to_local': 'DEFAULT',
      ...mayActForAnyone(OWNER),
      'hadoop.http.filter.initializers':
        'org.apache.hadoop.security.AuthenticationFilterInitializer',
      'hadoop.http.authentication.type': 'kerberos',
      // Every name in the keytab.
      'hadoop.http.authentication.kerberos.principal': '*',
      'hadoop.http.authentication.kerberos.keytab': keytab('http'),
      // So that `up` can tell when a service is ready without a ticket.
      'hadoop.http.authentication.kerberos.endpoint.whitelist': '/jmx',
    },
    hdfs: {
      'dfs.namenode.kerberos.principal': principal('hdfs'),
      'dfs.namenode.keytab.file': keytab('hdfs'),
      'dfs.datanode.kerberos.principal': principal('hdfs'),
      'dfs.datanode.keytab.file': keytab('hdfs'),
      'dfs.web.authentication.kerberos.principal': principal('http'),
      'dfs.web.authentication.kerberos.keytab': keytab('http'),
      'dfs.block.access.token.enable': true,
      'dfs.data.transfer.protection': 'authentication',
      // Otherwise a secure DataNode wants a port below 1024, or TLS.
      'ignore.secure.ports.for.testing': true,
    },
    yarn: {
      'yarn.resourcemanager.principal': principal('yarn'),
      'yarn.resourcemanager.keytab': keytab('yarn'),
      'yarn.nodemanager.principal': principal('yarn'),
      'yarn.nodemanager.keytab': keytab('yarn'),
      'yarn.acl.enable': true,
      'yarn.admin.acl': OWNER,
    },
    // By default anyone may kill anyone's job.
    queues: { 'yarn.scheduler.capacity.root.acl_administer_queue': OWNER },
    hive: {
      'hive.metastore.sasl.enabled': true,
      'hive.metastore.kerberos.principal': principal('hive'),
    },
    metastore: { 'hive.metastore.kerberos.keytab.file': keytab('hive') },
    hiveserver2: {
      'hive.server2.authentication': 'KERBEROS',
      'hive.server2.authentication.kerberos.principal': principal('hive'),
      'hive.server2.authentication.kerberos.keytab': keytab('hive'),
    },
  };
}

import type { Connection } from '../../core/connections/connection.ts';
import type { JsonObject } from '../../core/json.ts';
import { type Address, parseHostAndPort } from '../addresses.ts';
import { Extra } from '../extra.ts';
import { kerberosSettings, MECHANISM_KEYS } from '../kerberos/index.ts';
import { asksForTls } from '../trust.ts';
import type { Znode } from '../zookeeper.ts';

/** What a HiveServer2 says of itself in ZooKeeper. The plain form of znode has only an address. */
export interface Registration extends Address {
  transportMode?: string | undefined;
  httpPath?: string | undefined;
  useSsl?: boolean | undefined;
  /** Such as `LDAP`. Hive 4 may list several. */
  authentication?: string | undefined;
  principal?: string | undefined;
}

const EVERY_INTERFACE = /^(|0\.0\.0\.0|::|0(:0){7})$/;

/**
 * Reads `host:port`, or the settings that `hive.server2.zookeeper.publish.configs` puts in its
 * place. Undefined for the other znodes that Hive keeps beside these, such as `leader`.
 */
export function parseRegistration(
  { name, data }: Znode,
  wantsHttp: boolean,
): Registration | undefined {
  if (!data.includes('=')) return parseHostAndPort(data.trim());
  const settings = pairsIn(data);
  const setting = (key: string): string | undefined => settings.get(`hive.server2.${key}`);

  const mode = setting('transport.mode')?.toLowerCase();
  // Hive 4 can listen on both transports.
  const isHttp = mode === 'http' || (mode === 'all' && wantsHttp);
  const named = parseHostAndPort(pairsIn(name).get('serverUri') ?? '');
  const bound = setting('thrift.bind.host') ?? '';
  const host = EVERY_INTERFACE.test(bound) ? named?.host : bound;
  const port = Number(setting(isHttp ? 'thrift.http.port' : 'thrift.port') ?? named?.port);
  if (host === undefined || !Number.isInteger(port) || port < 1 || port > 65_535) return undefined;
  return {
    host,
    port,
    transportMode: mode && (isHttp ? 'http' : 'binary'),
    httpPath: isHttp ? setting('thrift.http.path') : undefined,
    useSsl: setting('use.SSL')?.toLowerCase() === 'true',
    authentication: setting('authentication'),
    principal: setting('authentication.kerberos.principal'),
  };
}

function pairsIn(text: string): Map<string, string> {
  return new Map(
    [...text.matchAll(/([^=;]+)=([^;]*)/g)].map(([, key = '', value = '']) => [key, value]),
  );
}

/** A server fills in what the connection leaves open. It can turn TLS and Kerberos on, never off. */
export function completeExtra(
  connection: Connection,
  server: Partial<Registration> = {},
): JsonObject {
  const extra = new Extra(connection);
  const impliedMode = extra.text('http_path') ? 'http' : 'binary';
  return {
    ...loginPublishedBy(server, connection),
    transport_mode: server.transportMode ?? impliedMode,
    http_path: server.httpPath ?? null,
    ...connection.extra,
    use_ssl:
      asksForTls(extra) || server.useSsl === true || extra.firstSet(['ca', 'verify']) !== undefined,
  };
}

function loginPublishedBy(server: Partial<Registration>, connection: Connection): JsonObject {
  const offered = (server.authentication ?? '').toUpperCase().split(/\s*,\s*/);
  const own = kerberosSettings(connection, {}, 'hive');
  const hasChosen =
    own !== undefined || new Extra(connection).firstSet(MECHANISM_KEYS) !== undefined;
  const mayUsePassword = Boolean(connection.password) && offered.length > 1;
  const takesKerberos = offered.includes('KERBEROS') && (own ?? !(hasChosen || mayUsePassword));
  if (takesKerberos) {
    // An extra `principal` that was not taken for our own has named the server.
    const namesServer = own && !own.principal && new Extra(connection).text('principal');
    return namesServer ? {} : { kerberos_service_name: server.principal ?? 'hive' };
  }
  return offered.includes('NOSASL') && !hasChosen ? { auth_mechanism: 'NOSASL' } : {};
}

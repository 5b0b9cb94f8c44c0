import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { Connection } from '../../core/connections/connection.ts';
import { hiveConnection, sessionValuesOf } from '../../core/connections/hive.ts';
import { type Address, addressesOf } from '../addresses.ts';
import { Extra } from '../extra.ts';
import { hadoopUser } from '../hadoop-user.ts';
import { kerberosSettings, type KerberosSettings, MECHANISM_KEYS } from '../kerberos/index.ts';
import { asksForTls, type Trust, trustOf } from '../trust.ts';
import { completeExtra, type Registration } from './registration.ts';

export interface HiveSettings {
  connId: string;
  /** HiveServer2 servers or, with `discovery`, the members of a ZooKeeper ensemble. */
  servers: Address[];
  discovery: Discovery | undefined;
  schema: string | null;
  /** The connection's Hive settings and variables, under HiveServer2's keys for them. */
  configuration: Record<string, string>;
  /** The path of the HTTP transport, from its first slash. Undefined for the binary transport. */
  httpPath: string | undefined;
  /** Added to each HTTP request. */
  httpHeaders: Record<string, string>;
  /** Undefined without TLS. */
  tls: Trust | undefined;
  mechanism: 'PLAIN' | 'NOSASL' | 'GSSAPI';
  /** When set, it takes the place of `username` and `password`. */
  kerberos: KerberosSettings | undefined;
  username: string;
  password: string;
  proxyUser: string | undefined;
  /** How long a server may take to accept the connection and the login, in milliseconds. */
  timeout: number;
}

interface Discovery {
  /** The znode under which the servers register. */
  path: string;
  /** The connection's settings, completed by what one server has published. */
  settingsFor(registration: Registration): Promise<HiveSettings>;
}

export async function hiveSettings(
  written: Connection,
  env: NodeJS.ProcessEnv,
): Promise<HiveSettings> {
  const connection = hiveConnection(written);
  const extra = new Extra(connection);
  if (!extra.flag('high_availability')) return directSettings(connection, env);

  const settingsFor = async (registration?: Registration): Promise<HiveSettings> =>
    directSettings({ ...connection, extra: completeExtra(connection, registration) }, env);
  return {
    ...(await settingsFor()),
    servers: addressesOf(connection, 2181),
    discovery: { path: namespacePathOf(extra), settingsFor },
  };
}

function namespacePathOf(extra: Extra): string {
  const parts = (extra.text('zoo_keeper_namespace') ?? 'hiveserver2').split('/').filter(Boolean);
  if (parts.length > 0 && !parts.some((part) => /^\.\.?$|\p{Cc}/u.test(part))) {
    return `/${parts.join('/')}`;
  }
  throw extra.invalid('zoo_keeper_namespace', 'must be a znode, such as "hiveserver2".');
}

async function directSettings(
  connection: Connection,
  env: NodeJS.ProcessEnv,
): Promise<HiveSettings> {
  const extra = new Extra(connection);
  const httpPath = httpPathOf(extra);
  const kerberos = kerberosSettings(connection, env, 'hive');
  const username = hadoopUser(connection, env);
  return {
    connId: connection.connId,
    servers: addressesOf(connection, httpPath === undefined ? 10_000 : 10_001),
    discovery: undefined,
    schema: connection.schema,
    configuration: configurationOf(connection),
    httpPath,
    httpHeaders: httpHeadersOf(extra),
    tls: await tlsOf(extra),
    mechanism: kerberos ? 'GSSAPI' : mechanismOf(extra),
    kerberos,
    username,
    // SASL PLAIN rejects an empty password even where the server checks none.
    password: connection.password || 'anonymous',
    proxyUser: extra.text('proxy_user'),
    timeout: extra.duration('timeout') ?? 20_000,
  };
}

function configurationOf(connection: Connection): Record<string, string> {
  const { hiveconfs, hivevars } = sessionValuesOf(connection);
  const keyed = (prefix: string, values: Record<string, string>): [string, string][] =>
    Object.entries(values).map(([name, value]) => [prefix + name, value]);
  return Object.fromEntries([
    ...keyed('set:hiveconf:', hiveconfs),
    ...keyed('set:hivevar:', hivevars),
  ]);
}

function httpHeadersOf(extra: Extra): Record<string, string> {
  const headers = new Map<string, string>();
  const add = (key: string, name: string, value: string): void => {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw extra.invalid(key, 'has a character that an HTTP header cannot hold.');
    }
    headers.set(name, [headers.get(name) ?? [], value].flat().join('; '));
  };
  for (const [name, value] of extra.under('http.header.')) {
    add(`http.header.${name}`, name.toLowerCase(), value);
  }
  for (const [name, value] of extra.under('http.cookie.')) {
    add(`http.cookie.${name}`, 'cookie', `${name}=${value}`);
  }
  return Object.fromEntries(headers);
}

function httpPathOf(extra: Extra): string | undefined {
  const mode = extra.text('transport_mode') ?? 'binary';
  const path = extra.text('http_path');
  if (/^http$/i.test(mode)) {
    const parts = (path ?? 'cliservice').split('/').filter(Boolean);
    return `/${parts.map(encodeURIComponent).join('/')}`;
  }
  if (!/^binary$/i.test(mode)) {
    throw extra.invalid('transport_mode', `must be "binary" or "http", not "${mode}".`);
  }
  if (path === undefined || extra.text('transport_mode')) return undefined;
  throw extra.invalid('http_path', 'has no effect without transport_mode=http.');
}

async function tlsOf(extra: Extra): Promise<Trust | undefined> {
  if (asksForTls(extra)) return trustOf(extra);
  // Whoever sets these believes that the password is encrypted on its way.
  const key = extra.firstSet(['ca', 'verify']);
  if (key === undefined) return undefined;
  throw extra.invalid(key, 'has no effect without use_ssl=true.');
}

function mechanismOf(extra: Extra): HiveSettings['mechanism'] {
  for (const key of MECHANISM_KEYS) {
    const name = extra.text(key);
    if (name === undefined) continue;
    if (/^NOSASL$/i.test(name)) return 'NOSASL';
    if (/^(PLAIN|NONE|LDAP|CUSTOM|PAM)$/i.test(name)) return 'PLAIN';
    throw extra.invalid(
      key,
      `is "${name}", which is not supported. Use PLAIN (also for NONE, LDAP and CUSTOM), ` +
        'NOSASL or KERBEROS.',
    );
  }
  return 'PLAIN';
}

import { unescape } from 'node:querystring';
import { UsageError } from '../errors.ts';
import type { Json, JsonObject } from '../json.ts';
import { type Connection, SERVICES } from './connection.ts';
import { parseExtra, parsePort, parseType } from './fields.ts';
import { withAmpersands, withHiveSettings } from './hive-uri.ts';
import { parseVariables } from './jdbc-url.ts';

// The WHATWG URL parser refuses much of what Airflow and Hadoop users write: `hive_cli://`,
// `local[*]`, `h1:2181,h2:2181`, and a second scheme that belongs to the host.
const SCHEME = /[a-z][\w+.-]*/.source;
const URI = new RegExp(
  `^(?<type>${SCHEME})://(?<protocol>(?:k8s://|jdbc:)?${SCHEME}://)?` +
    '(?<authority>[^/?#]*)/?(?<path>[^?#]*)\\??(?<query>[^#]*)(?<fragment>.*)$',
  'is',
);

const ENCODE_PASSWORD = 'In a password, write "/" as %2F, "?" as %3F and "#" as %23.';

/** Reads Airflow's URI form. In a malformed URI any part may be the password, so none is quoted. */
export function parseUri(connId: string, uri: string): Connection {
  const parts = URI.exec(uri.trim())?.groups;
  if (!parts) {
    throw new UsageError(
      /^\s*jdbc:/i.test(uri)
        ? 'of JDBC URLs, only jdbc:hive2:// is read. Write it as type://login:password@host:port/schema.'
        : 'it is neither a URI (type://login:password@host:port/schema) nor a JSON object.',
    );
  }
  const { type = '', protocol = '', authority = '', path = '', query = '', fragment = '' } = parts;
  const connType = parseType(type);
  const isHive = SERVICES.hiveserver2.types.includes(connType);
  const queryKeys = query.replaceAll(/=[^&]*/g, '');
  // JDBC's settings and variables may hold anything, as in `;principal=hive/_HOST@EXAMPLE.COM`.
  const [barePath = '', bareFragment = ''] = [path, fragment].map((part) =>
    isHive ? part.replaceAll(/[;#][\w.:-]+=[^;]*/g, '') : part,
  );
  if (authority.includes(':') && (barePath + queryKeys + bareFragment).includes('@')) {
    throw new UsageError(`its "@" comes after the host seems to end. ${ENCODE_PASSWORD}`);
  }
  if (barePath.includes('://')) throw new UsageError(`it has too many "://". ${ENCODE_PASSWORD}`);

  const at = authority.lastIndexOf('@');
  const [login, ...password] = at < 0 ? [] : authority.slice(0, at).split(':');
  const { host, port } = parseAddress(authority.slice(at + 1));
  const pairs = isHive ? withAmpersands(query) : query;
  const extra = pairs === '' ? null : parseQuery(pairs, isHive);
  const variables = isHive ? parseVariables(fragment.slice(1)) : [];
  const connection: Connection = {
    connId,
    connType,
    host: host && protocol.toLowerCase() + host,
    port,
    schema: unescape(path),
    login: login === undefined ? null : unescape(login),
    password: unescape(password.join(':')) || null,
    extra: variables.length > 0 ? { ...extra, hivevars: Object.fromEntries(variables) } : extra,
  };
  return isHive ? withHiveSettings(connection, path, pairs) : connection;
}

export function parseAddress(address: string): { host: string; port: number | null } {
  const servers = address.split(',').map((server) => {
    const [, name = server, port] = /^(\[.*\]|[^:]*):(.*)$/s.exec(server) ?? [];
    const isBareIpv6 = /^\[[^\]]*\]$/.test(server);
    return isBareIpv6 ? { name: server, port: null } : { name, port: parsePort(port) };
  });
  // A port after the last server only is everyone's; otherwise each server keeps its own.
  if (servers.slice(0, -1).some(({ port }) => port !== null)) {
    return { host: decodeHost(address), port: null };
  }
  const names = servers.map(({ name }) => name).join(',');
  return {
    host: decodeHost(names.replace(/^\[([^\]]*)\]$/, '$1')),
    port: servers.at(-1)?.port ?? null,
  };
}

/** A host that is really a path or a URL keeps its case. */
function decodeHost(host: string): string {
  const decoded = unescape(host);
  return decoded.includes('/') ? decoded : unescape(host.replace(/^[^%]*/, (s) => s.toLowerCase()));
}

function parseQuery(query: string, isHive: boolean): JsonObject | null {
  const pairs = Object.fromEntries(new URLSearchParams(query));
  if ('__extra__' in pairs) return parseExtra(pairs.__extra__);
  // Hive is sent these as text, and `1.10` must not become `1.1` on the way.
  const isText = (key: string): boolean => isHive && /[.:]|^(user|password)$/.test(key);
  return Object.fromEntries(
    Object.entries(pairs).map(([key, text]) => [key, isText(key) ? text : parseValue(text)]),
  );
}

/** JSON where it is JSON, as in Airflow; but a number too large to hold exactly stays text. */
function parseValue(text: string): Json {
  try {
    const value = JSON.parse(text) as Json;
    return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? text : value;
  } catch {
    return text;
  }
}

import { UsageError } from '../errors.ts';
import { isPlainObject, type Json, type JsonObject } from '../json.ts';
import { isSensitiveName } from '../secret-names.ts';
import type { Connection } from './connection.ts';
import { LIST_THE_SERVERS, meaningOf, type Place } from './hive-names.ts';
import { splitDecoded } from './hive-uri.ts';
import { type Pair, parseJdbcUrl, parsePairs } from './jdbc-url.ts';
import { parseAddress } from './uri.ts';

interface Setting {
  name: string;
  value: Json;
  place: Place;
}

type SessionValues = Record<'hiveconfs' | 'hivevars', Record<string, string>>;

type Group = 'fields' | 'extra' | 'hiveconfs' | 'hivevars';

/** Where one setting goes in the connection. */
interface Assignment {
  name: string;
  group: Group;
  key: string;
  value: Json;
}

const JAVA_TRUST_STORE =
  'names a Java trust store, which Howdah cannot read. Export its certificates with ' +
  '"keytool -list -rfc -keystore STORE > ca.pem", and give ca=/path/to/ca.pem in its place.';

/** As `normalizeHive`, for a connection that is about to be used. */
export function hiveConnection(connection: Connection): Connection {
  try {
    return normalizeHive(connection);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`Connection "${connection.connId}": ${error.message}`);
  }
}

/** The settings and variables that the connection gives each of its sessions. */
export function sessionValuesOf(connection: Connection): SessionValues {
  const { hiveconfs = {}, hivevars = {} } = hiveConnection(connection).extra ?? {};
  return { hiveconfs, hivevars } as SessionValues;
}

/**
 * The same connection with every setting under Howdah's name, whether it was written in a JDBC URL
 * as the host, after the schema or in `extra`. Refuses a setting that would have no effect.
 */
export function normalizeHive(connection: Connection): Connection {
  const url = parseJdbcUrl(connection.host ?? '');
  if (!url && connection.connType === 'jdbc') {
    throw new UsageError('its host is not a jdbc:hive2:// URL, the one kind that Howdah speaks.');
  }
  const [schema, ...afterSchema] =
    typeof connection.schema === 'string' ? splitDecoded(connection.schema) : [];
  const settings = [
    ...settingsAt('session', [...(url?.session ?? []), ...parsePairs(afterSchema)]),
    ...settingsAt('query', url?.hiveconfs ?? []),
    ...settingsAt('query', prefixed('hivevar:', url?.hivevars ?? [])),
    ...Object.entries(connection.extra ?? {}).flatMap(settingsInExtra),
  ].filter(({ value }) => value !== null);

  const needsNoTrustStore = settings.some(replacesTrustStore);
  const assignments = settings.flatMap((setting) => assignmentOf(setting, needsNoTrustStore) ?? []);
  const { fields, extra, ...variables } = gather(assignments);
  for (const [key, values] of Object.entries(variables)) {
    if (Object.keys(values).length > 0) extra[key] = values;
  }
  const { host, port } = url ? parseAddress(url.address) : connection;
  return {
    ...connection,
    connType: 'hiveserver2',
    host,
    port: port ?? connection.port,
    schema: url?.database || (schema ?? null),
    // As in Hive's driver, the URL's login wins over one that is given beside it.
    ...fields,
    extra: Object.keys(extra).length > 0 ? extra : null,
  };
}

function settingsAt(place: Place, pairs: readonly Pair[]): Setting[] {
  return pairs.map(([name, value]) => ({ name, value, place }));
}

function prefixed(prefix: string, pairs: readonly Pair[]): Pair[] {
  return pairs.map(([name, value]) => [prefix + name, value]);
}

function settingsInExtra([name, value]: [string, Json]): Setting[] {
  if (name === 'hiveconfs' || name === 'hivevars') {
    if (!isPlainObject(value)) throw new UsageError(`"${name}" must be a JSON object.`);
    const pairs = Object.entries(value).map(([key, each]): Pair => [key, textOf(each)]);
    return settingsAt('extra', prefixed(`${name.slice(0, -1)}:`, pairs));
  }
  const meaning = meaningOf(name, 'extra');
  const isOwnKey = meaning.kind === 'extra' && meaning.key === name;
  if (typeof value !== 'string' || isOwnKey) return [{ name, value, place: 'extra' }];
  // 0.1.0 split a URI's query only at "&", and so stored JDBC's `?a=1;b=2` as one value.
  const joined = `${name}=${value}`;
  const [first = '', ...others] = isSensitiveName(name)
    ? splitDecoded(joined)
    : joined.replace(/;$/, '').split(/;(?=[\w.:-]+=)/);
  return settingsAt('extra', [[name, first.slice(name.length + 1)], ...parsePairs(others)]);
}

/** Certificates are given another way, or TLS is switched off. */
function replacesTrustStore({ name, value, place }: Setting): boolean {
  const meaning = meaningOf(name, place);
  if (meaning.kind !== 'extra' || value === '') return false;
  return meaning.key === 'use_ssl'
    ? comparable(value) === 'false'
    : /^(ca|verify)$/.test(meaning.key);
}

function assignmentOf(
  { name, value, place }: Setting,
  needsNoTrustStore: boolean,
): Assignment | undefined {
  const meaning = meaningOf(name, place);
  const text = textOf(value);
  const refusal = (reason: string): UsageError => new UsageError(`"${name}" ${reason}`);
  if (meaning.kind === 'hiveconfs' || meaning.kind === 'hivevars') {
    return { name, group: meaning.kind, key: meaning.key, value: text };
  }
  // Airflow's forms store their empty fields.
  if (text === '') return undefined;
  switch (meaning.kind) {
    case 'extra':
      if (meaning.key !== 'principal' || place === 'extra') {
        return { name, group: 'extra', key: meaning.key, value };
      }
      if (text.includes('/')) return { name, group: 'extra', key: 'kerberos_service_name', value };
      throw refusal(
        "in a JDBC URL is the server's, such as hive/_HOST@EXAMPLE.COM. " +
          'Give your own in the extra "principal".',
      );
    case 'login':
    case 'password':
      return { name, group: 'fields', key: meaning.kind, value: text };
    case 'discoveryMode':
      if (/^(zooKeeper|none)$/i.test(text)) {
        return { name, group: 'extra', key: 'high_availability', value: !/^none$/i.test(text) };
      }
      throw refusal(
        `can only be zooKeeper or none. For an active and a passive server: ${LIST_THE_SERVERS}`,
      );
    case 'trustStore':
      if (needsNoTrustStore) return undefined;
      throw refusal(JAVA_TRUST_STORE);
    case 'refused':
      if (meaning.unless?.test(text)) return undefined;
      throw refusal(meaning.reason);
    case 'noEffect':
      return undefined;
  }
}

function gather(assignments: readonly Assignment[]): Record<Group, JsonObject> {
  const valuesOf = (group: Group): JsonObject => {
    const byKey = new Map<string, Assignment>();
    for (const each of assignments.filter((it) => it.group === group)) {
      const earlier = byKey.get(each.key);
      if (earlier && comparable(earlier.value) !== comparable(each.value)) {
        const other =
          earlier.name === each.name ? 'is given twice' : `and "${earlier.name}" differ`;
        throw new UsageError(`"${each.name}" ${other}. Keep one of the two.`);
      }
      byKey.set(each.key, each);
    }
    return Object.fromEntries([...byKey].map(([key, { value }]) => [key, value]));
  };
  return {
    fields: valuesOf('fields'),
    extra: valuesOf('extra'),
    hiveconfs: valuesOf('hiveconfs'),
    hivevars: valuesOf('hivevars'),
  };
}

function comparable(value: Json): string {
  return textOf(value).replace(/^(true|false)$/i, (flag) => flag.toLowerCase());
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

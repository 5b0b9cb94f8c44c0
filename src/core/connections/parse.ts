import { UsageError } from '../errors.ts';
import { isPlainObject, type JsonObject } from '../json.ts';
import { didYouMean } from '../suggest.ts';
import type { Connection } from './connection.ts';
import { parseExtra, parseJson, parsePort, parseText, parseType } from './fields.ts';
import { normalizeHive } from './hive.ts';
import { isHiveJdbcUrl } from './jdbc-url.ts';
import { parseUri } from './uri.ts';

const FIELDS = ['conn_type', 'host', 'port', 'schema', 'login', 'password', 'extra'];
const ALSO_ACCEPTED = ['conn_id', 'description', 'uri', 'extra_dejson', 'connId', 'connType'];

/**
 * Reads a URI, Hive's JDBC URL, a record with Airflow's field names, or the JSON text of one. An
 * error begins with `source`, which says where the value came from, and quotes no value.
 */
export function parseConnection(
  connId: string,
  value: unknown,
  source = `Connection "${connId}"`,
): Connection {
  try {
    if (typeof value !== 'string') return parseRecord(connId, value);
    if (!value.trimStart().startsWith('{')) return parseUriOrJdbcUrl(connId, value);
    return parseRecord(connId, parseJson(value.trim(), 'it'));
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`${source} is not valid: ${error.message}`);
  }
}

/** The record that Airflow exports and imports, with `extra` as text. */
export function toRecord(connection: Connection): JsonObject {
  const { connType, host, port, schema, login, password, extra } = connection;
  const extraText = extra && JSON.stringify(extra);
  return { conn_type: connType, host, port, schema, login, password, extra: extraText };
}

function parseUriOrJdbcUrl(connId: string, text: string): Connection {
  if (!isHiveJdbcUrl(text)) return parseUri(connId, text);
  return normalizeHive(parseRecord(connId, { conn_type: 'jdbc', host: text }));
}

function parseRecord(connId: string, record: unknown): Connection {
  if (!isPlainObject(record)) throw new UsageError('it is neither a URI nor a set of fields.');
  checkFieldNames(record);
  if ((record.conn_id ?? record.connId ?? connId) !== connId) {
    throw new UsageError('its conn_id differs from the id that it is listed under.');
  }
  if (record.extra && record.extra_dejson)
    throw new UsageError('it has both extra and extra_dejson.');
  const given = record.extra ?? record.extra_dejson;
  const extra = isPlainObject(given) && Object.keys(given).length === 0 ? null : parseExtra(given);

  const uri = parseText(record.uri, 'uri');
  if (uri) {
    const clash = FIELDS.find((field) => field !== 'extra' && record[field]);
    if (clash) throw new UsageError(`it has both a URI and a ${clash}. Give one or the other.`);
    const connection = parseUriOrJdbcUrl(connId, uri);
    return extra ? { ...connection, extra: { ...connection.extra, ...extra } } : connection;
  }
  return {
    connId,
    connType: parseType(parseText(record.conn_type ?? record.connType, 'conn_type') || 'generic'),
    host: parseText(record.host, 'host'),
    port: parsePort(record.port),
    schema: parseText(record.schema, 'schema'),
    login: parseText(record.login, 'login'),
    password: parseText(record.password, 'password') || null,
    extra,
  };
}

function checkFieldNames(record: Record<string, unknown>): void {
  const unknown = Object.keys(record).find((key) => ![...FIELDS, ...ALSO_ACCEPTED].includes(key));
  if (unknown === undefined) return;
  // A key without a value may be the rest of an unquoted password, as in `{ password: ab,cd }`.
  const named = /^\w+$/.test(unknown) && record[unknown] !== null ? ` "${unknown}"` : '';
  const hint = didYouMean(unknown, FIELDS) || ` The fields are ${FIELDS.join(', ')}.`;
  throw new UsageError(`it has an unknown field${named}.${hint}`);
}

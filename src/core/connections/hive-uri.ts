import { unescape } from 'node:querystring';
import { UsageError } from '../errors.ts';
import { isPlainObject } from '../json.ts';
import { isSensitiveName } from '../secret-names.ts';
import type { Connection } from './connection.ts';
import { meaningOf, resemblesSetting } from './hive-names.ts';
import { type Pair, parseEncodedPairs } from './jdbc-url.ts';

// JDBC's settings within a URI. A connection keeps its schema and extra decoded, where a value's
// semicolon looks like one between two settings. So such a value goes where nothing is split again.

/** JDBC's `?a=1;b=2` as a URI's query. */
export function withAmpersands(query: string): string {
  if (/(^|&)__extra__=/.test(query)) return query;
  return query.replaceAll(/;(?=[\w.:-]+=|&|$)/g, '&');
}

/** Completes a parsed URI from its path and its query, both still encoded. */
export function withHiveSettings(parsed: Connection, path: string, query: string): Connection {
  const [database = '', ...texts] = path.split(';');
  const session = parseEncodedPairs(texts);
  const inQuery = [...new URLSearchParams(query)];
  assertGivenOnce([...session, ...inQuery]);

  const mustMove = ([name, value]: Pair): boolean =>
    value.includes(';') || /^password$/i.test(name);
  const kept = session.filter((pair) => !mustMove(pair)).map((pair) => pair.join('='));
  const moved = [...session, ...inQuery].filter(
    (pair) => pair[0] !== '__extra__' && mustMove(pair),
  );
  return moved.reduce(move, { ...parsed, schema: [unescape(database), ...kept].join(';') });
}

function assertGivenOnce(pairs: readonly Pair[]): void {
  const last = new Map(pairs);
  // After a semicolon, the principal is the server's, and in the query the user's.
  const [name] = pairs.find(([key, value]) => key !== 'principal' && last.get(key) !== value) ?? [];
  if (name) throw new UsageError(`"${name}" is given twice. Keep one of the two.`);
}

function move(connection: Connection, [name, value]: Pair): Connection {
  const extra = { ...connection.extra };
  delete extra[name];
  const meaning = meaningOf(name, 'extra');
  const fields: Partial<Connection> = {};
  if (meaning.kind === 'login' || meaning.kind === 'password') {
    if (value !== '') fields[meaning.kind] = value;
  } else if (meaning.kind === 'hiveconfs' || meaning.kind === 'hivevars') {
    const others = extra[meaning.kind];
    extra[meaning.kind] = { ...(isPlainObject(others) && others), [meaning.key]: value };
  } else {
    extra[meaning.kind === 'extra' ? meaning.key : name] = value;
  }
  return { ...connection, ...fields, extra: Object.keys(extra).length > 0 ? extra : null };
}

/**
 * Splits settings that were decoded while still joined, as 0.1.0 stored them and Airflow exports them.
 * A secret runs on to the next known name, so that its end is never shown as a setting.
 */
export function splitDecoded(text: string): string[] {
  const settings: string[] = [];
  const nameIn = (setting = ''): string => /^\s*([\w.:-]+)\s*=/.exec(setting)?.[1] ?? '';
  for (const part of text.replace(/;$/, '').split(';')) {
    const isInSecret = isSensitiveName(nameIn(settings.at(-1))) && !resemblesSetting(nameIn(part));
    settings.push(isInSecret ? `${settings.pop()};${part}` : part);
  }
  return settings;
}

import { unescape } from 'node:querystring';
import { UsageError } from '../errors.ts';

// jdbc:hive2://HOSTS/DATABASE;SESSION_SETTINGS?HIVE_SETTINGS#VARIABLES

export type Pair = readonly [name: string, value: string];

export interface JdbcUrl {
  /** `host:port`, or several with commas between them. */
  address: string;
  database: string;
  session: Pair[];
  hiveconfs: Pair[];
  hivevars: Pair[];
}

const PARTS =
  /^jdbc:hive2:\/\/(?<address>[^/;?#]*)\/?(?<path>[^?#]*)\??(?<query>[^#]*)#?(?<fragment>.*)$/is;
const NAME = /[\w.:-]+/.source;
const PAIR = new RegExp(`^\\s*(${NAME})\\s*=(.*)$`, 's');
/** Only `;` is Hive's, but `&` is what people write after a `?`. */
const QUERY_SEPARATOR = new RegExp(`;|&(?=${NAME}=)`);

export function isHiveJdbcUrl(text: string): boolean {
  return PARTS.test(text.trim());
}

/** Undefined for any other text. Any part may hold a password, so an error quotes none. */
export function parseJdbcUrl(text: string): JdbcUrl | undefined {
  const parts = PARTS.exec(text.trim())?.groups;
  if (!parts) return undefined;
  const { address = '', path = '', query = '', fragment = '' } = parts;
  if (address === '') {
    throw new UsageError('its JDBC URL names no server. Howdah has no embedded Hive.');
  }
  if (address.includes('@')) {
    throw new UsageError('its JDBC URL has an "@" in its host. Write ;user=NAME;password=WORD.');
  }
  const [database = '', ...session] = path.split(';');
  if (database.includes('=')) {
    throw new UsageError('its JDBC URL has a setting in place of a database. Put ";" before it.');
  }
  return {
    address,
    database: unescape(database),
    session: parseEncodedPairs(session),
    hiveconfs: parseEncodedPairs(query.split(QUERY_SEPARATOR)),
    hivevars: parseVariables(fragment),
  };
}

/** What follows the `#`. */
export function parseVariables(fragment: string): Pair[] {
  return parseEncodedPairs(fragment.split(';'));
}

export function parsePairs(texts: readonly string[]): Pair[] {
  return texts
    .filter((text) => text.trim() !== '')
    .map((text) => {
      const [, name, value = ''] = PAIR.exec(text) ?? [];
      if (name !== undefined) return [name, value];
      throw new UsageError(
        'one of its settings is not of the form name=value. ' +
          'In a value, write ";" as %3B, "?" as %3F and "#" as %23.',
      );
    });
}

export function parseEncodedPairs(texts: readonly string[]): Pair[] {
  return parsePairs(texts).map(([name, value]) => [name, unescape(value)]);
}

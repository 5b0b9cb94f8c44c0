import { distance } from 'fastest-levenshtein';
import { isProductSetting } from '../hiveql/commands.ts';
import { didYouMean } from '../suggest.ts';

// The names that a Hive connection's settings go by: Howdah's, Airflow's, and those of Hive's JDBC
// driver (`JdbcConnectionParams` in its Utils.java).

/** After a `;`, after the `?` of a JDBC URL, or in `extra`. */
export type Place = 'session' | 'query' | 'extra';

export type Meaning =
  | { kind: 'extra' | 'hiveconfs' | 'hivevars'; key: string }
  | { kind: 'login' | 'password' | 'discoveryMode' | 'trustStore' | 'noEffect' }
  /** `unless` matches the values that ask for nothing. */
  | { kind: 'refused'; reason: string; unless?: RegExp };

/** The keys of `extra` that the client reads, each with its other spellings. */
const EXTRAS = {
  auth_mechanism: ['hive.server2.authentication'],
  authMechanism: [],
  auth: [],
  transport_mode: ['transportMode', 'hive.server2.transport.mode'],
  http_path: ['httpPath', 'hive.server2.thrift.http.path'],
  use_ssl: ['ssl', 'hive.server2.use.SSL'],
  ca: [],
  verify: [],
  proxy_user: ['hive.server2.proxy.user'],
  high_availability: [],
  zoo_keeper_namespace: ['zooKeeperNamespace', 'hive.server2.zookeeper.namespace'],
  principal: [],
  keytab: [],
  ticket_cache: [],
  kerberos_service_name: ['hive.server2.authentication.kerberos.principal'],
  yarn_conn_id: [],
  timeout: [],
};

/** These change neither who logs in, nor how safely, nor what a statement does. */
const NO_EFFECT = [
  // Airflow's choice of a client
  ...['use_beeline', 'run_set_variable_statements', 'placeholder'],
  ...['driver_path', 'driver_class', 'drv_path', 'drv_clsname'],
  ...['sqlalchemy_scheme', 'sqlalchemy_driver', 'sqlalchemy_query'],
  // The Java driver's tuning
  ...['retries', 'retryInterval', 'fetchSize', 'socketTimeout', 'thrift.client.max.message.size'],
  ...['cookieAuth', 'cookieName', 'requestTrack'],
  ...['kerberosAuthType', 'kerberosEnableCanonicalHostnameCheck'],
  // How to open a store. The setting that names the store is refused.
  ...['trustStorePassword', 'trustStoreType', 'trustManagerFactoryAlgorithm'],
  ...['keyStorePassword', 'keyStoreType', 'storePasswordPath'],
  ...['Keystore', 'Truststore'].flatMap((store) =>
    ['Location', 'Password', 'Type'].map((part) => `zooKeeper${store}${part}`),
  ),
];

const OFF = /^(false|0)$/i;
const lacking = (feature: string, advice: string, unless = OFF): Meaning => ({
  kind: 'refused',
  reason: `asks for ${feature}, which is not supported. ${advice}`,
  unless,
});
const CLIENT_CERTIFICATE = lacking('a client certificate', 'Log in with a password or Kerberos.');
const SASL_PROTECTION = lacking(
  "SASL's own protection",
  'Remove it, and use a server with ssl=true or transportMode=http.',
  /^auth$/i,
);

export const LIST_THE_SERVERS = 'List the HiveServer2 servers themselves as the host.';

const MEANINGS: Record<string, Meaning> = {
  ...Object.fromEntries(
    Object.entries(EXTRAS).flatMap(([key, others]) =>
      [key, ...others].map((name) => [name, { kind: 'extra', key }]),
    ),
  ),
  user: { kind: 'login' },
  password: { kind: 'password' },
  serviceDiscoveryMode: { kind: 'discoveryMode' },
  sslTrustStore: { kind: 'trustStore' },
  wmPool: { kind: 'hivevars', key: 'wmpool' },
  applicationName: { kind: 'hivevars', key: 'wmapp' },
  hiveCreateAsExternalLegacy: { kind: 'hiveconfs', key: 'hive.create.as.external.legacy' },
  ...Object.fromEntries(NO_EFFECT.map((name) => [name, { kind: 'noEffect' }])),
  cert: CLIENT_CERTIFICATE,
  key: CLIENT_CERTIFICATE,
  twoWay: CLIENT_CERTIFICATE,
  sslKeyStore: CLIENT_CERTIFICATE,
  saslQop: SASL_PROTECTION,
  'sasl.qop': SASL_PROTECTION,
  'hive.server2.thrift.sasl.qop': SASL_PROTECTION,
  jwt: lacking('a login by token', 'Log in with a password or Kerberos.'),
  zooKeeperSSLEnable: lacking('TLS to ZooKeeper', LIST_THE_SERVERS),
  initFile: lacking('a script at login', "Put its statements in the task's script."),
  hive_cli_params: lacking('command-line options', 'Give settings in the extra "hiveconfs".'),
  AuthMech: {
    kind: 'refused',
    reason: "belongs to Cloudera's driver. Use Apache Hive's auth, principal, user and password.",
  },
};

const BY_LOWER_CASE = new Map(Object.entries(MEANINGS).map(([k, v]) => [k.toLowerCase(), v]));

export function meaningOf(written: string, place: Place): Meaning {
  // Airflow's forms once put this before each key.
  const name = written.replace(/^extra__\w+?__/, '');
  const known = BY_LOWER_CASE.get(name.toLowerCase());
  if (known) return known;
  if (/^http\.(header|cookie)\../.test(name)) return { kind: 'extra', key: name };
  const [, prefix, key] = /^(hiveconf|hivevar):(.+)$/.exec(name) ?? [];
  // As a session's setting, `hive.server2.proxy.user` and its like would do nothing.
  if (prefix === 'hiveconf' && key?.startsWith('hive.server2.')) return meaningOf(key, 'query');
  if (key) return { kind: prefix === 'hiveconf' ? 'hiveconfs' : 'hivevars', key };

  // Spark takes any setting, so a slip in one of these would pass in silence.
  const isSlip = nearestName(name) !== undefined;
  // Hive's driver sends the server all that follows a "?".
  const isForServer = place === 'query' || (place === 'extra' && isProductSetting(name));
  if (isForServer && !isSlip) return { kind: 'hiveconfs', key: name };
  if (!name.includes('.')) {
    const names = [...Object.keys(MEANINGS), 'hiveconfs', 'hivevars'];
    return unknown(
      didYouMean(name, names) || ' Remove it, or see docs/hive.md for those there are.',
    );
  }
  if (isSlip) return unknown(` Did you mean "${nearestName(name)}"?`);
  return unknown(
    place === 'session'
      ? ' Hive\'s own settings go after a "?".'
      : ` Remove it or, if the server is to get it, write "hiveconf:${name}".`,
  );
}

/** Whether it is a setting's name, or a slip for one. */
export function resemblesSetting(name: string): boolean {
  return meaningOf(name, 'extra').kind !== 'refused' || nearestName(name) !== undefined;
}

/** A short name such as `day` is near many others by chance. */
function nearestName(name: string): string | undefined {
  const slips = Math.min(2, Math.floor(name.length / 4));
  return Object.keys(MEANINGS).find(
    (each) => distance(each.toLowerCase(), name.toLowerCase()) <= slips,
  );
}

function unknown(hint: string): Meaning {
  return { kind: 'refused', reason: `is not a setting of a Hive connection.${hint}` };
}

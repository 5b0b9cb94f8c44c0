import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readConnections } from '../../../src/core/connections/files.ts';
import { hiveConnection } from '../../../src/core/connections/hive.ts';
import { parseConnection, redact, secretsOf } from '../../../src/core/connections/index.ts';
import { toRecord } from '../../../src/core/connections/parse.ts';
import { secretsOfUnparsable } from '../../../src/core/connections/secrets.ts';

const check = (...property) => fc.assert(fc.property(...property), { seed: 16, numRuns: 300 });
const read = (value) => hiveConnection(parseConnection('dw', value));

test('a JDBC URL becomes a hiveserver2 connection', () => {
  const url =
    'jdbc:hive2://H1:10001/sales;ssl=true;transportMode=http;httpPath=gw/hive;user=etl;' +
    'password=p@ss&word;hive.server2.proxy.user=bob;principal=hive/_HOST@EX.COM;wmPool=etl;' +
    '?tez.queue.name=etl;hive.exec.parallel=true#day=5;empty=';
  expect(parseConnection('dw', url)).toEqual({
    ...{ connId: 'dw', connType: 'hiveserver2', host: 'h1', port: 10_001, schema: 'sales' },
    ...{ login: 'etl', password: 'p@ss&word' },
    extra: {
      ...{ use_ssl: 'true', transport_mode: 'http', http_path: 'gw/hive', proxy_user: 'bob' },
      kerberos_service_name: 'hive/_HOST@EX.COM',
      hiveconfs: { 'tez.queue.name': 'etl', 'hive.exec.parallel': 'true' },
      hivevars: { wmpool: 'etl', day: '5', empty: '' },
    },
  });
});

test.each([
  'jdbc:hive2://h:1/db;ssl=true;transportMode=http?tez.b=1.10#v=x@y',
  'JDBC:HIVE2://h:1/db;SSL=true?hive.server2.transport.mode=http;tez.b=1.10#v=x@y',
  'jdbc:hive2://h:1/db?ssl=true&transportMode=http&hiveconf:tez.b=1.10;hivevar:v=x@y',
  'hiveserver2://h:1/db;ssl=true;transportMode=http?tez.b=1.10#v=x@y',
  'hive_cli://h:1/db;ssl=true?transportMode=http;tez.b=1.10;#v=x@y',
  // As Airflow exports a jdbc connection, before and since it kept the host's scheme apart.
  `jdbc://${encodeURIComponent('jdbc:hive2://h:1/db;ssl=true;transportMode=http?tez.b=1.10#v=x@y')}`,
  `jdbc://jdbc:hive2://${encodeURIComponent('h:1/db;ssl=true;transportMode=http?tez.b=1.10#v=x@y')}`,
  // As 0.1.0 stored it.
  {
    ...{ conn_type: 'hiveserver2', host: 'h', port: 1, schema: 'db;ssl=true' },
    extra: { transportMode: 'http;tez.b=1.10;hivevar:v=x@y' },
  },
])('%j means the same', (value) => {
  expect(read(value)).toMatchObject({ host: 'h', port: 1, schema: 'db' });
  expect(read(value).extra).toEqual({
    ...{ use_ssl: 'true', transport_mode: 'http' },
    ...{ hiveconfs: { 'tez.b': '1.10' }, hivevars: { v: 'x@y' } },
  });
});

test("a URI's principal is the server's only after a semicolon", () => {
  expect(read('hiveserver2://h:1/db;principal=hive/h@EX.COM?principal=etl/x@EX.COM').extra).toEqual(
    {
      kerberos_service_name: 'hive/h@EX.COM',
      principal: 'etl/x@EX.COM',
    },
  );
});

test('an import takes a URL, and keeps a jdbc connection as it is for tasks that read its host', () => {
  const url = 'jdbc:hive2://h:1/db;ssl=true#v=1';
  const lines = `a=${url}\nb=${JSON.stringify({ conn_type: 'jdbc', host: url })}\n`;
  const { a, b } = Object.fromEntries(readConnections(lines, 'env'));
  expect(b).toMatchObject({ connType: 'jdbc', host: url });
  expect(hiveConnection(b)).toEqual({ ...a, connId: 'b' });
});

test("Airflow's extras that choose a client, and its empty fields, have no effect", () => {
  const extra = {
    ...{ use_beeline: true, run_set_variable_statements: false, hive_cli_params: '' },
    ...{ proxy_user: '', principal: null, extra__jdbc__drv_path: '/opt/hive.jar' },
  };
  expect(read({ conn_type: 'hive_cli', host: 'h', extra }).extra).toBeNull();
});

test('a trust store may stay in the URL beside a ca', () => {
  const url = 'jdbc:hive2://h/;ssl=true;sslTrustStore=/a.jks;trustStorePassword=x;ca=/a.pem';
  expect(read(url).extra).toEqual({ use_ssl: 'true', ca: '/a.pem' });
});

test.each([
  [';sssl=true', /"sssl" is not a setting.*Did you mean "ssl"/],
  ['?transportMod=http', /Did you mean "transport_mode"/],
  [';tez.queue.name=etl', /"tez.queue.name" .* after a "\?"/],
  [';constructor=1', /"constructor" is not a setting/],
  [';sslTrustStore=/a.jks;trustStorePassword=hunter2', /"sslTrustStore" .*keytool .* ca=/],
  [';twoWay=true', /"twoWay" asks for a client certificate/],
  [';saslQop=auth-conf', /"saslQop" asks for/],
  [';initFile=/a.sql', /"initFile" asks for/],
  [';jwt=hunter2', /"jwt" asks for/],
  [';zooKeeperSSLEnable=true', /"zooKeeperSSLEnable" asks for/],
  [';serviceDiscoveryMode=zooKeeperHA', /"serviceDiscoveryMode" .* servers themselves/],
  [';principal=etl@EX.COM', /"principal" in a JDBC URL is the server's/],
  [';ssl=true?use_ssl=false', /"use_ssl" and "ssl" differ/],
  [';password=hunter2;password=other', /"password" is given twice/],
  [';password=a;hunter2', /name=value/],
  [';password=a#hunter2', /name=value/],
])('%s is refused, in a URL and in a URI', (settings, reason) => {
  for (const start of ['jdbc:hive2', 'hiveserver2']) {
    const attempt = () => read(`${start}://h:1/db${settings}`);
    expect(attempt).toThrow(reason);
    expect(attempt).not.toThrow('hunter2');
  }
});

test.each([
  ['jdbc:hive2:///db', /names no server/],
  ['jdbc:hive2://etl:hunter2@h/db', /;user=NAME/],
  ['jdbc:hive2://h/password=hunter2', /in place of a database/],
  [{ conn_type: 'jdbc', host: 'jdbc:mysql://h/db' }, /not a jdbc:hive2:\/\/ URL/],
  ['hiveserver2://h?hivevars=1', /"hivevars" must be a JSON object/],
])('%j is refused', (value, reason) => {
  expect(() => read(value)).toThrow(reason);
  expect(() => read(value)).not.toThrow('hunter2');
});

test('any value arrives whole when encoded, and again after it was stored', () => {
  check(fc.string({ unit: 'grapheme', minLength: 1 }), (value) => {
    const text = encodeURIComponent(value);
    const given = parseConnection('dw', `jdbc:hive2://h/;password=${text}?a.b=${text}#v=${text}`);
    const stored = read(JSON.stringify(toRecord(given)));
    expect(stored).toEqual(given);
    expect([stored.password, stored.extra]).toEqual([
      value,
      { hiveconfs: { 'a.b': value }, hivevars: { v: value } },
    ]);
  });
});

test('a password is a secret wherever its URL is kept', () => {
  const names = fc.constantFrom('password', 'trustStorePassword', 'jwt', 'http.cookie.id');
  const ends = fc.constantFrom('', ';ssl=true', '?a.b=1', '#v=1');
  check(names, fc.stringMatching(/^Q[Z&,}"' =@/:!]{2,9}Q$/), ends, (name, secret, end) => {
    const url = `jdbc:hive2://h/db;${name}=${secret}${end}`;
    expect(secretsOfUnparsable(url)).toContain(secret);
    for (const fields of [{ host: url }, { schema: `db;${name}=${secret};ssl=true` }]) {
      const connection = parseConnection('dw', { conn_type: 'jdbc', ...fields });
      expect(secretsOf(connection)).toContain(secret);
      expect(JSON.stringify(redact(connection))).not.toMatch(/[QZ]/);
    }
  });
});

test('an encoded semicolon stays in its value, in a URI and after that was stored', () => {
  const tails = fc.constantFrom('', 'Q', 'Q=x', 'ssl=false', '%3B', 'tez.a=1;Q');
  check(fc.string({ unit: 'grapheme' }), tails, (start, tail) => {
    const value = `Z${start};${tail}`;
    const text = encodeURIComponent(value);
    const settings = `password=${text};httpPath=${text};http.header.A=${text};user=a`;
    for (const mark of ';?') {
      const given = parseConnection('dw', `hiveserver2://h/db${mark}${settings};hivevar:v=${text}`);
      expect(redact(given)).toMatchObject({
        password: '***',
        schema: expect.not.stringMatching(/[QZ]/),
      });
      const used = hiveConnection(read(JSON.stringify(toRecord(given))));
      expect([used.schema, used.login, used.password, used.extra]).toEqual([
        ...['db', 'a', value],
        { http_path: value, 'http.header.A': value, hivevars: { v: value } },
      ]);
    }
  });
});

test.each(['first;secondHalf', 'first;secondHalf=x'])(
  'the password %j, as 0.1.0 stored it, works and is hidden whole',
  (password) => {
    for (const fields of [
      { schema: `db;user=a;password=${password};ssl=true` },
      { extra: { password: `${password};ssl=true` } },
    ]) {
      const stored = parseConnection('dw', { conn_type: 'hiveserver2', host: 'h', ...fields });
      expect(hiveConnection(stored)).toMatchObject({ password, extra: { use_ssl: 'true' } });
      expect(JSON.stringify(redact(stored))).not.toMatch(/first|second/);
    }
  },
);

test.each([
  ['hiveserver2://h?my.api.url=x', /"my.api.url" is not a setting.*"hiveconf:my.api.url"/],
  [{ conn_type: 'hiveserver2', host: 'h', extra: { 'team.owner': 'x' } }, /"team.owner" is not/],
  ['hiveserver2://h/db;password=x;bogus=1', /"bogus" is not a setting/],
  ['hiveserver2://h?hiveconf:hive.server2.proxy.usr=bob', /Did you mean "hive.server2.proxy.user"/],
  ['hiveserver2://h?hive.server2.thrift.sasl.qop=auth-conf', /asks for SASL/],
])('%j does not reach the server', (value, reason) => {
  expect(() => read(value)).toThrow(reason);
});

test.each([
  ['hiveserver2://h?hive.server2.authentication=KERBEROS', { auth_mechanism: 'KERBEROS' }],
  ['hiveserver2://h?hiveconf:hive.server2.proxy.user=bob', { proxy_user: 'bob' }],
  ['hiveserver2://h?hiveconf:my.rate=1.10', { hiveconfs: { 'my.rate': '1.10' } }],
  ['jdbc:hive2://h/default?day=5;my.zone=a', { hiveconfs: { day: '5', 'my.zone': 'a' } }],
  ['jdbc:hive2://h/default;ssl=false;sslTrustStore=/x.jks', { use_ssl: 'false' }],
])('%s takes effect', (value, extra) => {
  expect(read(value).extra).toEqual(extra);
});

test.each([
  'http.header.Cookie',
  'http.header.X-Session',
  'fs.azure.account.key.store.dfs.core.windows.net',
  'fs.azure.sas.box.store.blob.core.windows.net',
  'hadoop.security.credential.value',
])('the value of %s is a secret', (name) => {
  for (const start of ['jdbc:hive2://h/?', 'hiveserver2://h/?', 'hiveserver2://h/db;']) {
    const connection = parseConnection('dw', `${start}${name}=hunter2`);
    expect(secretsOf(connection)).toContain('hunter2');
    expect(JSON.stringify(redact(connection))).not.toContain('hunter2');
  }
});

import { expect, test } from 'vitest';
import { hiveSettings } from '../../../src/clients/hive/settings.ts';

const settings = (fields, env = {}) => hiveSettings({ connId: 'dw', host: 'a', ...fields }, env);

test('each server has its own port, the connection’s, or 10000', async () => {
  expect((await settings({ host: 'a:1, b,[::1]:3', port: 2 })).servers).toEqual([
    { host: 'a', port: 1 },
    { host: 'b', port: 2 },
    { host: '::1', port: 3 },
  ]);
  expect((await settings({})).servers).toEqual([{ host: 'a', port: 10_000 }]);
});

test.each([
  [undefined, '/cliservice'],
  ['/gateway/my dw/hive/', '/gateway/my%20dw/hive'],
  ['/', '/'],
])('over HTTP the port is 10001, and the path %j is %j', async (path, httpPath) => {
  expect(await settings({ extra: { transport_mode: 'HTTP', http_path: path } })).toMatchObject({
    servers: [{ host: 'a', port: 10_001 }],
    httpPath,
  });
});

test('without a login, the user is HADOOP_USER_NAME', async () => {
  expect((await settings({}, { HADOOP_USER_NAME: 'etl' })).username).toBe('etl');
});

test.each([
  [{}, 'PLAIN'],
  [{ auth_mechanism: 'LDAP', use_ssl: 'False' }, 'PLAIN'],
  [{ authMechanism: 'NOSASL' }, 'NOSASL'],
  [{ auth: 'noSasl' }, 'NOSASL'],
])('reads the mechanism from %j', async (extra, mechanism) => {
  expect((await settings({ extra })).mechanism).toBe(mechanism);
});

test.each([
  ['transport_mode', 'grpc'],
  ['http_path', 'cliservice'],
  ['use_ssl', 'maybe'],
  ['verify', true],
  ['cert', '/etc/client.pem'],
  ['ca', '/etc/ca.pem'],
  ['auth_mechanism', 'SAML'],
  ['auth', 'jwt'],
  ['timeout', 'soon'],
  ['http.header.X-Team', 'a\r\nb: c'],
])('refuses %s=%s by name', async (key, value) => {
  await expect(settings({ extra: { [key]: value } })).rejects.toThrow(`Connection "dw": "${key}" `);
});

test.each([
  [null, 'has no host'],
  ['thrift://a', 'is not a host'],
  ['a:70000', 'is not a host'],
])('refuses the host %j', async (host, message) => {
  await expect(settings({ host })).rejects.toThrow(message);
});

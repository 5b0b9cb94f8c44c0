import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findServerAgain } from '../../../src/clients/hive/discovery.ts';
import { parseRegistration } from '../../../src/clients/hive/registration.ts';
import { hiveSettings } from '../../../src/clients/hive/settings.ts';
import { parseConnection } from '../../../src/core/connections/index.ts';

const name = 'serverUri=named:9;version=4.0.1;sequence=0000000001';
const published = (text) => text.replaceAll(/(^|;)/g, '$1hive.server2.');
const SERVER = { host: 'h', port: 1 };

const ensemble = (settings = '', hosts = 'z2:2182,z1') =>
  hiveSettings(
    parseConnection('dw', `jdbc:hive2://${hosts}/;serviceDiscoveryMode=zooKeeper${settings}`),
    {},
  );
const settingsFor = async (settings, registration) =>
  (await ensemble(settings)).discovery.settingsFor({ ...SERVER, ...registration });

test('the members are on port 2181, and the servers under /hiveserver2', async () => {
  expect(await ensemble()).toMatchObject({
    servers: [
      { host: 'z2', port: 2182 },
      { host: 'z1', port: 2181 },
    ],
    discovery: { path: '/hiveserver2' },
  });
  expect((await ensemble(';zooKeeperNamespace=/a/b/')).discovery.path).toBe('/a/b');
  await expect(ensemble(';zooKeeperNamespace=..')).rejects.toThrow('must be a znode');
});

test.each([
  ['h:1', false, SERVER],
  [published('thrift.bind.host=0.0.0.0;thrift.port=1'), false, { host: 'named', port: 1 }],
  [published('transport.mode=all;thrift.port=1;thrift.http.port=2'), false, { port: 1 }],
  [published('transport.mode=all;thrift.port=1;thrift.http.port=2'), true, { port: 2 }],
])('reads the znode %s', (data, wantsHttp, expected) => {
  expect(parseRegistration({ name, data }, wantsHttp)).toMatchObject(expected);
});

test.each(['', '10.0.0.1', '{"a":1}', 'a=b'])('passes over the znode %j', (data) => {
  expect(parseRegistration({ name: 'leader', data }, false)).toBeUndefined();
});

test.each([
  ['', 'KERBEROS', { service: 'published' }],
  [';auth=kerberos', 'KERBEROS', { service: 'published' }],
  [';keytab=/k;user=etl', 'KERBEROS', { service: 'published' }],
  [';principal=own/_HOST@R', 'KERBEROS', { service: 'own' }],
  ['', 'KERBEROS,LDAP', { service: 'published' }],
  [';password=p', 'KERBEROS,LDAP', undefined],
  [';auth=LDAP', 'KERBEROS', undefined],
])('with %j, a server on %s is taken for %j', async (settings, authentication, server) => {
  const { kerberos } = await settingsFor(settings, {
    authentication,
    principal: 'published/_HOST@R',
  });
  expect(kerberos?.server).toEqual(server);
});

test('no znode switches off TLS or Kerberos', async () => {
  const registrations = fc.record({
    useSsl: fc.constantFrom(true, false, undefined),
    transportMode: fc.constantFrom('http', 'binary', undefined),
    authentication: fc.constantFrom('NONE', 'NOSASL', 'LDAP', 'KERBEROS', undefined),
  });
  const tls = fc.constantFrom(';ssl=true', ';ca=-----BEGIN');
  const kerberos = fc.constantFrom(';principal=hive/_HOST@R', ';keytab=/k', ';auth=KERBEROS');
  const property = fc.asyncProperty(tls, kerberos, registrations, async (a, b, registration) => {
    expect(await settingsFor(a + b, registration)).toMatchObject({
      tls: { rejectUnauthorized: true },
      mechanism: 'GSSAPI',
    });
  });
  await fc.assert(property, { seed: 16, numRuns: 200 });
});

test("a lost try's server is reached only while the connection names its ensemble", async () => {
  const discovered = { ensemble: ['z1:2181'], registration: { ...SERVER, useSsl: true } };
  const job = { server: 'h:1', discovered };
  expect(await findServerAgain(await ensemble(), job)).toMatchObject({
    server: SERVER,
    settings: { tls: { rejectUnauthorized: true } },
  });
  expect(await findServerAgain(await ensemble('', 'other'), job)).toBeUndefined();
});

import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import {
  fileSource,
  glob,
  putFile,
  testWebHdfs,
  textSource,
  withWebHdfs,
} from '../../../src/clients/webhdfs/index.ts';
import { webHdfsSettings } from '../../../src/clients/webhdfs/settings.ts';
import { closedPort } from '../../loopback.js';
import { project } from '../../support.js';
import { hdfsStub, remoteException } from './stub.js';

const never = new Promise(() => {});
const inTurn =
  (...replies) =>
  () =>
    replies.shift();
const find = (connection, pattern) => withWebHdfs(connection, {}, (hdfs) => glob(hdfs, pattern));

function put({ connection }, { signal, source = textSource('abc'), ...options } = {}) {
  return withWebHdfs(connection, { signal }, (hdfs) =>
    putFile(hdfs, '/in/a', source, { save: async () => {}, warn: () => {}, ...options }),
  );
}

describe('looking for a file', () => {
  test('passes over NameNodes that are down, standby or starting, and stays with the active one', async () => {
    const standby = await hdfsStub({ ANY: () => remoteException('StandbyException') });
    const starting = await hdfsStub({ ANY: () => remoteException('RetriableException') });
    const active = await hdfsStub();
    active.files.set('/a', { type: 'FILE', length: 1 });
    const ports = [await closedPort(), standby.port, starting.port, active.port];
    const host = ports.map((port) => `127.0.0.1:${port}`).join(',');

    expect(await find({ host }, '/{a,b}')).toMatchObject([{ path: '/a' }]);
    expect([standby.calls.length, active.calls.length]).toEqual([1, 2]);
  });

  test.each([
    ['a standby NameNode', remoteException('StandbyException'), 'StandbyException'],
    ['a denied permission', remoteException('AccessControlException'), 'AccessControlException'],
    ['a refused login', { status: 401, text: '<html>' }, 'Check the login and password'],
    ["another server's 404", { status: 404, text: '<html>' }, 'is not from WebHDFS'],
    ["another server's 200", { json: { hello: 1 } }, 'is not from WebHDFS'],
    ['silence', never, 'no answer within 2s'],
  ])('%s never reads as no file', async (_, reply, message) => {
    const { connection } = await hdfsStub({ ANY: () => reply });
    await expect(find({ ...connection, extra: { timeout: 2 } }, '/a')).rejects.toThrow(message);
  });

  test('rides out a brief outage', async () => {
    const { connection } = await hdfsStub({ ANY: inTurn({ status: 503 }) });
    expect(await find(connection, '/')).toHaveLength(1);
  });

  test('fails on a listing whose pages never end', async () => {
    const partialListing = { FileStatuses: { FileStatus: [{ pathSuffix: 'a', type: 'FILE' }] } };
    const json = { DirectoryListing: { partialListing, remainingEntries: 1 } };
    const { connection } = await hdfsStub({ LISTSTATUS_BATCH: () => ({ json }) });
    await expect(find(connection, '/in/*')).rejects.toThrow('lists /in in a circle');
  });
});

describe('writing a file', () => {
  test("sends the bytes again after a DataNode's 503", async () => {
    const stub = await hdfsStub({ DATA: inTurn({ status: 503 }) });
    await put(stub);
    expect([...stub.files]).toMatchObject([['/in/a', { length: 3 }]]);
  });

  test.each([
    [
      'stores too few bytes',
      { DATA: (call) => ((call.body = 'a'), call.usual()) },
      '1 of the 3 bytes',
    ],
    ['declines the rename', { RENAME: () => ({ json: { boolean: false } }) }, 'declined to rename'],
  ])('fails, leaving nothing, when HDFS %s', async (_, overrides, message) => {
    const stub = await hdfsStub(overrides);
    await expect(put(stub)).rejects.toThrow(message);
    expect(stub.files.size).toBe(0);
  });

  test('a stop removes the unfinished file', async () => {
    const stop = new AbortController();
    const stub = await hdfsStub({
      DATA: (call) => (call.usual(), stop.abort(new Error('stopped')), never),
    });
    await expect(put(stub, { signal: stop.signal })).rejects.toThrow('stopped');
    expect(stub.files.size).toBe(0);
  });

  test('succeeds when the reply to the rename is lost', async () => {
    const stub = await hdfsStub({
      RENAME({ usual, request }) {
        const reply = usual();
        if (!reply.status) request.socket.destroy();
        return reply;
      },
    });
    await put(stub);
    expect([...stub.files.keys()]).toEqual(['/in/a']);
  });

  test('a retry accepts the file that its earlier try wrote, and no other', async () => {
    const stub = await hdfsStub();
    let earlier;
    await put(stub, { save: async (progress) => (earlier = progress) });
    await put(stub, { earlier });
    await put(stub, { overwrite: true });
    await expect(put(stub, { earlier })).rejects.toThrow('already exists');
  });

  test("takes no stranger's file for its own on a server that gives no file ids", async () => {
    const stub = await hdfsStub();
    stub.files.set('/in/a', { type: 'FILE', length: 1 });
    await expect(put(stub)).rejects.toThrow('already exists');
  });

  test('a retry removes what a crashed try left', async () => {
    const stub = await hdfsStub();
    stub.files.set('/in/.left', { type: 'FILE', length: 1 });
    await put(stub, { earlier: { upload: '/in/.left', fileId: null } });
    expect([...stub.files.keys()]).toEqual(['/in/a']);
  });

  test.each(['a', 'abcdef'])('fails when the local file changes from abc to %s', async (text) => {
    const { dir, write } = project({ data: 'abc' });
    const source = await fileSource(join(dir, 'data'));
    write('data', text);
    const stub = await hdfsStub();
    await expect(put(stub, { source })).rejects.toThrow('changed size');
    expect(stub.files.size).toBe(0);
  });
});

describe('the connection', () => {
  test.each([8020, 9000])('at port %i is told to use the HTTP port', async (port) => {
    await expect(webHdfsSettings({ host: 'nn', port }, {})).rejects.toThrow(/RPC port.*9870/);
  });

  test.each(['cert', 'ca'])('is refused by name for "%s"', async (key) => {
    await expect(webHdfsSettings({ host: 'nn', extra: { [key]: 'x' } }, {})).rejects.toThrow(
      `"${key}"`,
    );
  });

  test('with ssl=true, as Hive spells it, sends no password in the clear', async () => {
    const stub = await hdfsStub();
    const connection = { ...stub.connection, password: 'pw', extra: { ssl: true } };
    await expect(testWebHdfs(connection, {})).rejects.toThrow('https://');
    expect(stub.calls).toEqual([]);
  });

  test('gives its password to a gateway, and not to the host of a redirect', async () => {
    const dataNode = await hdfsStub();
    const location = `http://127.0.0.1:${dataNode.port}/webhdfs/v1/a?op=DATA`;
    const gateway = await hdfsStub({
      CREATE: () => ({ status: 307, headers: { location } }),
      GETFILESTATUS: () => ({ json: { FileStatus: dataNode.files.get('/a') } }),
    });
    const connection = { ...gateway.connection, password: 'pw', schema: 'gateway/default' };
    await withWebHdfs(connection, {}, (hdfs) => hdfs.create('/a', textSource('')));

    expect(gateway.calls.at(-1).url.pathname).toBe('/gateway/default/webhdfs/v1/a');
    expect(gateway.calls[0].request.headers.authorization).toBe(`Basic ${btoa('etl:pw')}`);
    expect(dataNode.calls[0].request.headers.authorization).toBeUndefined();
  });

  test('with TLS trusts only what it is told to, and never falls back to plain HTTP', async () => {
    const options =
      '-x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=stub -addext subjectAltName=IP:127.0.0.1';
    const { stdout: pem } = await execa('openssl', ['req', ...options.split(' ')]);
    const location = `http://127.0.0.1:${await closedPort()}/`;
    const stub = await hdfsStub({
      tls: { key: pem, cert: pem },
      CREATE: () => ({ status: 307, headers: { location } }),
    });
    const file = join(project({ 'ca.pem': pem }).dir, 'ca.pem');
    const secured = (extra) => ({ ...stub.connection, extra: { use_ssl: 'true', ...extra } });

    await expect(testWebHdfs(secured({}), {})).rejects.toThrow(/self-signed certificate.*"ca"/);
    for (const extra of [{ ca: file }, { ca: pem }, { verify: file }, { verify: false }]) {
      expect(await testWebHdfs(secured(extra), {})).toContain('https://');
    }
    await expect(put({ connection: secured({ ca: file }) })).rejects.toThrow('not encrypted');
  });
});

import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import kerberos from 'kerberos';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { closedPort, listen } from '../../loopback.js';
import { REALM, startKdc } from '../../servers/kdc.js';
import { dagFile, project, ROOT } from '../../support.js';
import { hdfsStub } from '../webhdfs/stub.js';

// The KDC and every ticket are real. MIT's library checks them in Hadoop's stead, since a
// kerberized cluster takes minutes: test/long/kerberos.test.js has one.
const SERVER = 'HTTP/127.0.0.1';
const BRIEF_LIFE_SECONDS = 5;
const PUT = dagFile(
  'put',
  `new HdfsPutOperator({ dag, taskId: 'put', content: 'x', remotePath: '/a' });`,
);

let kdc;
beforeAll(async () => {
  kdc = await startKdc([SERVER, 'HTTP/balancer', 'etl', 'audit', 'brief', 'rotated', 'stale']);
  await kdc.admin('modprinc', '-maxlife', `${BRIEF_LIFE_SECONDS}s`, 'brief');
  await kdc.rekey('HTTP/balancer', kdc.keytab(SERVER));
  vi.stubEnv('KRB5_CONFIG', kdc.env.KRB5_CONFIG);
  vi.stubEnv('KRB5_KTNAME', kdc.keytab(SERVER));
  vi.stubEnv('KRB5RCACHEDIR', kdc.path('.'));
});
afterAll(() => kdc?.stop());

/** A NameNode that wants a ticket with each request, and takes none twice. */
async function securedHdfs({ onRequest, ...overrides } = {}) {
  const callers = [];
  const stub = await hdfsStub({
    ...overrides,
    async ANY({ op, request, url }) {
      const token = request.headers.authorization?.replace(/^Negotiate /, '');
      if (!token) return { status: 401, headers: { 'www-authenticate': 'Negotiate' }, text: '<a>' };
      const context = await kerberos.initializeServer('');
      const refusal = await context.step(token).then(() => undefined, String);
      if (refusal) return { status: 403, text: `<p>GSSException: ${refusal}</p>` };
      callers.push({ op, principal: context.username, server: context.targetName, url });
      await onRequest?.(stub);
      const Path = `/user/mapped-${context.username.split('@')[0]}`;
      return op === 'GETHOMEDIRECTORY' ? { json: { Path } } : undefined;
    },
  });
  const uri = (extra) => `webhdfs://127.0.0.1:${stub.port}?${new URLSearchParams(extra)}`;
  return { ...stub, callers, uri };
}

const loginOf = (principal) => ({ principal, keytab: kdc.keytab(principal) });
const loginsBy = (principal) =>
  kdc.log().match(new RegExp(`AS_REQ.*ISSUE.* ${principal}@`, 'g'))?.length ?? 0;

function testConnection(uri, env) {
  const user = project({}, { ...kdc.env, HOWDAH_CONN_LAKE: uri, ...env });
  return user.howdah(['connections', 'test', 'lake']);
}

async function kinit(principal) {
  const cache = kdc.path(`${principal}.tickets`);
  await kdc.run('kinit', '-c', cache, '-kt', kdc.keytab(principal), principal);
  return cache;
}

describe('logging in', () => {
  test('tasks that run at once keep their own identities, and no task inherits a ticket', async () => {
    const hdfs = await securedHdfs();
    const body = `
      for (const who of ['etl', 'audit']) {
        new HdfsPutOperator({ dag, taskId: who, hdfsConnId: who, content: 'x', remotePath: 'a' })
          .setDownstream(new BashOperator({ dag, taskId: 'after_' + who, bashCommand: 'klist -s; echo $?' }));
      }`;
    const user = project({ 'dags/both.ts': dagFile('both', body) }, kdc.env);
    const keytab = join(user.dir, "Ann's 密钥.keytab");
    copyFileSync(kdc.keytab('audit'), keytab);
    const env = {
      HOWDAH_CONN_ETL: hdfs.uri(loginOf('etl')),
      HOWDAH_CONN_AUDIT: hdfs.uri({ keytab }),
    };

    const run = await user.run('both', [], { env });
    expect(run.state, run.stderr).toBe('success');
    expect([...hdfs.files.keys()].sort()).toEqual(['/user/mapped-audit/a', '/user/mapped-etl/a']);
    for (const { op, principal, url } of hdfs.callers) {
      if (op === 'RENAME') expect(url.pathname).toContain(`mapped-${principal.split('@')[0]}/`);
      expect(url.searchParams.has('user.name')).toBe(false);
    }
    expect([run.task('after_etl').result, run.task('after_audit').result]).toEqual(['1', '1']);
  });

  test("kinit's tickets serve, from the usual cache or a named one", async () => {
    const hdfs = await securedHdfs();
    const usual = { KRB5CCNAME: await kinit('etl') };
    const named = { ticket_cache: await kinit('audit') };
    const first = await testConnection(hdfs.uri({ auth_mechanism: 'KERBEROS' }), usual);
    expect(first.all).toContain('as mapped-etl');
    expect((await testConnection(hdfs.uri(named), usual)).all).toContain('as mapped-audit');
  });

  test("kerberos_service_name can name a server's host other than the address", async () => {
    const hdfs = await securedHdfs();
    const uri = hdfs.uri({ ...loginOf('etl'), kerberos_service_name: 'HTTP/balancer' });
    const { exitCode, all } = await testConnection(uri);
    expect(exitCode, all).toBe(0);
    expect(hdfs.callers[0].server).toBe(`HTTP/balancer@${REALM}`);
  });

  test("a standby ResourceManager's redirect is followed with a new ticket", async () => {
    const callers = [];
    const manager = (reply) =>
      listen(
        createServer(async (request, response) => {
          const context = await kerberos.initializeServer('');
          const token = request.headers.authorization.replace(/^Negotiate /, '');
          await context.step(token);
          callers.push(context.username);
          reply(request, response);
        }),
      );
    const answers = {
      clusterMetrics: { activeNodes: 3 },
      clusterInfo: { state: 'STARTED' },
      state: 'RUNNING',
    };
    const active = await manager((_, response) => response.end(JSON.stringify(answers)));
    const standby = await manager(({ url }, response) =>
      response.writeHead(307, { location: `http://127.0.0.1:${active}${url}` }).end(),
    );
    const uri = `yarn://127.0.0.1:${standby}?${new URLSearchParams(loginOf('etl'))}`;
    expect((await testConnection(uri)).all).toContain(`${active} is STARTED, with 3 active nodes`);
    expect(callers).toEqual(Array(4).fill(`etl@${REALM}`));
  });

  test('tickets in hand serve while the KDC is away', async () => {
    const { dir, write, run } = project();
    const KRB5_CONFIG = join(dir, 'krb5.conf');
    const config = readFileSync(kdc.env.KRB5_CONFIG, 'utf8');
    const nowhere = config.replaceAll(/127\.0\.0\.1:\d+/g, `127.0.0.1:${await closedPort()}`);
    write('krb5.conf', config);
    write('dags/put.ts', PUT);
    const hdfs = await securedHdfs({ onRequest: () => write('krb5.conf', nowhere) });
    const env = { ...kdc.env, KRB5_CONFIG, HOWDAH_CONN_HDFS_DEFAULT: hdfs.uri(loginOf('etl')) };
    expect((await run('put', [], { env })).state).toBe('success');
    expect((await run('put', [], { env })).stderr).toContain('cannot reach the KDC');
  });

  test('no ticket follows a redirect to a DataNode', async () => {
    const dataNode = await hdfsStub();
    const location = `http://127.0.0.1:${dataNode.port}/webhdfs/v1/a?op=DATA`;
    const hdfs = await securedHdfs({ CREATE: () => ({ status: 307, headers: { location } }) });
    const env = { ...kdc.env, HOWDAH_CONN_HDFS_DEFAULT: hdfs.uri(loginOf('etl')) };
    await project({ 'dags/put.ts': PUT }, env).run('put');
    expect(dataNode.calls.map(({ request }) => request.headers.authorization)).toEqual([undefined]);
  });
});

describe('when tickets expire', () => {
  const SENSOR = dagFile(
    'wait',
    `new HdfsSensor({ dag, taskId: 'wait', filepath: '/late', pokeInterval: 1, timeout: 100 });`,
  );
  const waitWith = (uri) =>
    project({ 'dags/wait.ts': SENSOR }, { ...kdc.env, HOWDAH_CONN_HDFS_DEFAULT: uri }).run('wait');

  /** Delivers the file once the first ticket that it was shown has ended. */
  function lateHdfs(meanwhile) {
    let first;
    return securedHdfs({
      GET_BLOCK_LOCATIONS: () => ({ json: { LocatedBlocks: { isUnderConstruction: false } } }),
      async onRequest({ files }) {
        if (first === undefined) {
          first = Date.now();
          await meanwhile?.();
        }
        if (Date.now() - first < (BRIEF_LIFE_SECONDS + 1) * 1000) return;
        files.set('/late', { type: 'FILE', length: 1 });
      },
    });
  }

  test('a keytab logs in again, and the task never notices', async () => {
    const before = loginsBy('brief');
    const run = await waitWith((await lateHdfs()).uri(loginOf('brief')));
    expect(run.task('wait'), run.stderr).toMatchObject({ state: 'success', tries: 1 });
    expect(loginsBy('brief') - before).toBeGreaterThan(1);
  });

  test('a keytab that got a new key meanwhile is read again', async () => {
    await kdc.admin('modprinc', '-maxlife', `${BRIEF_LIFE_SECONDS}s`, 'rotated');
    const hdfs = await lateHdfs(() => kdc.rekey('rotated'));
    const run = await waitWith(hdfs.uri(loginOf('rotated')));
    expect(run.state, run.stderr).toBe('success');
    expect(loginsBy('rotated')).toBeGreaterThan(1);
  });

  test('without a keytab, the task fails and says to run kinit', async () => {
    const hdfs = await securedHdfs();
    const run = await waitWith(hdfs.uri({ ticket_cache: await kinit('brief') }));
    expect(run.state).toBe('failed');
    expect(await run.log('wait')).toMatch(/an expired Kerberos ticket\. Run kinit/);
  });
});

describe('a failed login names its cause', () => {
  test.each([
    ['no Kerberos settings', () => ({}), 'wants a Kerberos ticket. Give the connection "keytab"'],
    ['no tickets', () => ({ principal: 'etl' }), 'has no Kerberos ticket for "etl". Run kinit'],
    ['a missing keytab', () => ({ keytab: kdc.path('none') }), 'none cannot be read (ENOENT'],
    ['a text file', () => ({ keytab: kdc.env.KRB5_CONFIG }), 'krb5.conf is not a Kerberos keytab'],
    [
      "another principal's keytab",
      () => ({ ...loginOf('etl'), principal: 'audit' }),
      'etl.keytab has no key for "audit"',
    ],
    [
      'a server that the KDC does not know',
      () => ({ ...loginOf('etl'), kerberos_service_name: 'hdfs' }),
      "does not know the server's principal (Server hdfs/127.0.0.1@",
    ],
  ])('%s', async (_, extra, message) => {
    const { exitCode, all } = await testConnection((await securedHdfs()).uri(extra()));
    expect(all).toContain(message);
    expect(exitCode).toBe(1);
  });

  test('an outdated keytab is not tried again on another NameNode', async () => {
    await kdc.rekey('stale', kdc.path('newer.keytab'));
    const [one, two] = [await securedHdfs(), await securedHdfs()];
    const uri = one.uri(loginOf('stale'));
    const refusals = () => kdc.log().match(/PREAUTH_FAILED: stale@/g).length;
    expect((await testConnection(uri)).all).toContain('refused the key of "stale"');
    const ofOneLogin = refusals();
    await testConnection(uri.replace('?', `,127.0.0.1:${two.port}?`));
    expect(refusals()).toBe(2 * ofOneLogin);
  });

  test("a ticket that the server's keytab cannot open", async () => {
    await kdc.admin('addprinc', '-randkey', 'HTTP/elsewhere');
    const extra = { ...loginOf('etl'), kerberos_service_name: 'HTTP/elsewhere' };
    const { all } = await testConnection((await securedHdfs()).uri(extra));
    expect(all).toContain('it refused the Kerberos ticket');
  });

  test('a KDC whose clock is an hour ahead, and then one that is down', async () => {
    const ahead = await startKdc([SERVER, 'etl'], { clockOffset: 3600 });
    onTestFinished(ahead.stop);
    const { dir } = project();
    const [keytab, KRB5_CONFIG] = [join(dir, 'etl.keytab'), join(dir, 'krb5.conf')];
    copyFileSync(ahead.keytab('etl'), keytab);
    copyFileSync(ahead.env.KRB5_CONFIG, KRB5_CONFIG);
    const uri = (await securedHdfs()).uri({ keytab, principal: 'etl' });

    expect((await testConnection(uri, { KRB5_CONFIG })).all).toContain('set the clocks by NTP');
    await ahead.stop();
    expect((await testConnection(uri, { KRB5_CONFIG })).all).toContain('cannot reach the KDC');
  });

  test('an installation without the optional package, which still does all else', async () => {
    const { dir } = project();
    for (const name of ['dist', 'package.json']) {
      cpSync(join(ROOT, name), join(dir, name), { recursive: true });
    }
    mkdirSync(join(dir, 'node_modules'));
    for (const name of readdirSync(join(ROOT, 'node_modules'))) {
      if (name === 'kerberos') continue;
      symlinkSync(join(ROOT, 'node_modules', name), join(dir, 'node_modules', name));
    }
    const testWithout = (HOWDAH_CONN_LAKE) =>
      execa(process.execPath, ['dist/lib/cli.js', 'connections', 'test', 'lake'], {
        cwd: dir,
        env: { ...kdc.env, HOWDAH_CONN_LAKE },
        extendEnv: false,
        all: true,
        reject: false,
      });

    const { all } = await testWithout((await securedHdfs()).uri(loginOf('etl')));
    expect(all).toMatch(/needs the optional package "kerberos".*libkrb5-dev/);
    expect((await testWithout(`webhdfs://127.0.0.1:${(await hdfsStub()).port}`)).exitCode).toBe(0);
  });
});

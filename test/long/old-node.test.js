import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import kerberos from 'kerberos';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { firstPassword } from '../integration/api/support.js';
import { hdfsStub } from '../integration/webhdfs/stub.js';
import { examples } from '../manual.js';
import { canMakeHosts, startNetwork } from '../servers/hosts.js';
import { REALM, startKdc } from '../servers/kdc.js';
import { startPostgres } from '../servers/postgres.js';
import { dagFile, ROOT } from '../support.js';

const PACKAGES = [
  ...['sysroot_linux-64=2.17', 'bash=4.4', 'coreutils=8.31', 'tar=1.32', 'util-linux=2.35'],
  ...['krb5=1.16', 'findutils=4.10', 'grep=3.11', 'gzip=1.14'],
];
/** Known only to the root's stand-in for sssd. */
const ANN = '5000:5000';

const DUE_TASKS = `
  new BashOperator({ dag, taskId: 'bash', bashCommand: 'true' });
  new FunctionOperator({ dag, taskId: 'function', run: (): number => 1 });`;

/** Answers that every name is 127.0.0.77, and has no other kind of address. */
const NAME_SERVER = `
  const socket = require('dgram').createSocket('udp4').bind(53, '127.0.0.1', () => console.log('up'));
  socket.on('message', (query, from) => {
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const answers = question.at(-3) === 1 ? 1 : 0;
    const head = [query[0], query[1], 0x81, 0x80, 0, 1, 0, answers, 0, 0, 0, 0];
    const answer = answers ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 77] : [];
    socket.send(Buffer.from([...head, ...question, ...answer]), from.port, from.address);
  });`;

const hasMicromamba = !(await execa('micromamba', ['--version'], { reject: false })).failed;
const canRun = hasMicromamba && canMakeHosts && process.arch === 'x64';
if (!canRun)
  console.error('The tests on glibc 2.17 need micromamba, root and x64, and are SKIPPED.');

describe.runIf(canRun)('the archive, on a master with glibc 2.17', () => {
  let prefix, network, host;

  /** Runs Bash in the old root, as Ann unless told otherwise. */
  function old(commands, { user = ANN, env, ...options } = {}) {
    const args = [
      `--userspec=${user}`,
      '/old',
      '/bin/bash',
      '--norc',
      '-ec',
      `cd /srv; ${commands}`,
    ];
    const oldEnv = { HOME: '/srv', LANG: 'C', ...env };
    return host.run('chroot', args, { reject: true, env: oldEnv, ...options });
  }
  const json = async (command, options) =>
    JSON.parse((await old(`howdah ${command} --json`, options)).stdout);
  const write = (file, content) => host.write(`/old${file}`, content);

  async function results(dagId, options) {
    const { tasks } = await json(`run ${dagId}`, options);
    return Object.fromEntries(tasks.map(({ taskId, result }) => [taskId, result]));
  }

  beforeAll(async () => {
    prefix = mkdtempSync(join(tmpdir(), 'howdah-old-'));
    const into = ['--prefix', `${prefix}/env`, '--channel', 'conda-forge'];
    await execa('micromamba', ['create', '--yes', ...into, ...PACKAGES]);
    network = await startNetwork();
    host = await network.addHost('old', { shares: [prefix] });
    const env = { OTHER_BASH: process.env.HOWDAH_TEST_BASH && '/bin/bash' };
    const script = join(ROOT, 'test/servers/hosts/old-root.sh');
    await host.run('bash', [script, `${prefix}/env`, '/old'], { env, reject: true });

    const packed = await host.howdah(['bootstrap', 'pack'], { cwd: '/old/srv', reject: true });
    expect(packed.stderr).toMatch(/^Nodes fetch it from there\.[^\n]*$/);
    const [, install] = await examples('docs/installing.md', 'Without Node.js');
    await old(`sudo() { "$@"; }\n${install}\nchown -R ${ANN} /srv`, { user: '0:0' });
    await old('howdah init');
  });
  afterAll(async () => {
    await network?.stop();
    if (prefix) rmSync(prefix, { recursive: true, force: true });
  });

  test('holds a Node.js that does not start there by itself, and the licences', async () => {
    expect((await old('getconf GNU_LIBC_VERSION')).stdout).toBe('glibc 2.17');
    const plain = await old('/opt/howdah-*/runtime/node --version', { reject: false });
    expect(plain.stderr).toMatch(/not found|cannot open shared object/);
    expect((await old('/opt/howdah-*/bin/node --version')).stdout).toBe(process.version);

    const { stdout } = await old('cat /opt/howdah-*/runtime/licenses/{ORIGINS.txt,*/*}');
    expect(stdout).toMatch(/libc\.so\.6: .*from the source glibc/);
    for (const title of ['Node.js is licensed', 'LESSER GENERAL PUBLIC', 'GCC RUNTIME LIBRARY']) {
      expect(stdout).toContain(title);
    }
  });

  test("runs a DAG in TypeScript, whose programs keep the host's libraries", async () => {
    const tasks = `
      import { execFileSync } from 'node:child_process';
      import { once } from 'node:events';
      import { Worker } from 'node:worker_threads';
      const libraries: string = 'echo $(getconf GNU_LIBC_VERSION; env | grep -E "^(LD_|NODE_OPT)"; grep -c /runtime/ /proc/$$/maps)';
      new BashOperator({ dag, taskId: 'bash', bashCommand: libraries });
      new FunctionOperator({ dag, taskId: 'program', run: (): string =>
        execFileSync('bash', ['--norc', '-c', libraries], { encoding: 'utf8' }).trim() });
      new FunctionOperator({ dag, taskId: 'child', run: async () => {
        const thread = new Worker("require('worker_threads').parentPort.postMessage(process.execPath)", { eval: true });
        const [node] = await once(thread, 'message');
        return execFileSync(node, ['-p', '6 * 7'], { env: {}, encoding: 'utf8' }).trim();
      } });`;
    write('/srv/dags/work.ts', dagFile('work', tasks));
    const clean = 'glibc 2.17 0';
    expect(await results('work')).toEqual({ bash: clean, program: clean, child: '42' });

    const env = { LD_LIBRARY_PATH: '/usr/lib64' };
    expect((await results('work', { env })).bash).toBe('glibc 2.17 LD_LIBRARY_PATH=/usr/lib64 0');
    expect(await json('runs list work')).toMatchObject([
      { state: 'success' },
      { state: 'success' },
    ]);
  });

  test("looks names up in the host's files, its DNS and its NSS modules", async () => {
    const nameServer = host.run(process.execPath, ['-e', NAME_SERVER]);
    await new Promise((resolve) => nameServer.stdout.once('data', resolve));
    const tasks = `
      import { lookup } from 'node:dns/promises';
      import { userInfo } from 'node:os';
      new FunctionOperator({ dag, taskId: 'names', run: async () => [
        (await lookup('localhost')).address, (await lookup('master-1.test')).address, userInfo().username,
      ] });`;
    // nis and db belong to the old glibc. They must be passed over, and crash nothing.
    write('/etc/nsswitch.conf', 'passwd: files nis db sss\nhosts: files nis dns myhostname\n');
    write('/srv/dags/names.ts', dagFile('names', tasks));
    expect((await results('names')).names).toEqual(['127.0.0.1', '127.0.0.77', 'ann']);
  });

  test("logs in to Kerberos with the host's library", async () => {
    const kdc = await startKdc(['HTTP/127.0.0.1', 'etl']);
    onTestFinished(kdc.stop);
    vi.stubEnv('KRB5_CONFIG', kdc.env.KRB5_CONFIG);
    vi.stubEnv('KRB5_KTNAME', kdc.keytab('HTTP/127.0.0.1'));
    vi.stubEnv('KRB5RCACHEDIR', kdc.path('.'));
    const callers = new Set();
    const hdfs = await hdfsStub({
      async ANY({ request }) {
        const context = await kerberos.initializeServer('');
        await context.step(request.headers.authorization.replace('Negotiate ', ''));
        callers.add(context.username);
      },
      DATA: ({ usual }) => usual(),
      GETHOMEDIRECTORY: () => ({ json: { Path: '/user/etl' } }),
    });
    const config = readFileSync(kdc.env.KRB5_CONFIG, 'utf8');
    await host.reach([hdfs.port, /kdc = 127.0.0.1:(\d+)/.exec(config)[1]]);
    write('/etc/krb5.conf', config);
    write('/srv/etl.keytab', readFileSync(kdc.keytab('etl')));
    const put = "new HdfsPutOperator({ dag, taskId: 'put', content: 'x', remotePath: '/a' });";
    write('/srv/dags/put.ts', dagFile('put', put));

    const uri = `webhdfs://127.0.0.1:${hdfs.port}?keytab=/srv/etl.keytab`;
    await results('put', { env: { HOWDAH_CONN_HDFS_DEFAULT: uri, KRB5_CONFIG: '/etc/krb5.conf' } });
    expect([...hdfs.files.keys()]).toEqual(['/a']);
    expect([...callers]).toEqual([`etl@${REALM}`]);
  });

  test('loads every native addon, and syncs a folder', async () => {
    const load = `for (const file of process.argv.slice(1)) process.dlopen({ exports: {} }, file), console.log(file)`;
    const { stdout } = await old(
      `cd /opt/howdah-*; bin/node -e '${load}' $(find "$PWD" -name '*.node' ! -name 'test_*')`,
    );
    expect(stdout).toContain('better_sqlite3.node');
    expect(stdout).toContain('kerberos.node');
    await old('howdah sync --from /srv/dags --to /srv/copy; test -f copy/hello.ts');
  });

  test('serves the UI, schedules a DAG, and drains on SIGTERM', async () => {
    write(
      '/srv/dags/due.ts',
      dagFile('due', DUE_TASKS, { schedule: '@once', startDate: '2026-01-01' }),
    );
    await old('howdah dags unpause due');
    const service = old('exec howdah serve --port 8080', { reject: false });
    let output = '';
    service.all.on('data', (chunk) => (output += chunk));
    await firstPassword({ output: () => output });
    await expect.poll(() => json('runs list due')).toMatchObject([{ state: 'success' }]);

    const browse = `
      const get = async (path) => (await fetch(new URL(path, 'http://127.0.0.1:8080/'))).text();
      const script = /src="([^"]+\\.js)"/.exec(await get('/'))[1];
      console.log((await get(script)).length);`;
    const page = await host.run(process.execPath, ['--input-type=module', '-e', browse]);
    expect(Number(page.stdout), page.all).toBeGreaterThan(10_000);
    service.signalProgram('SIGTERM');
    expect((await service).exitCode, output).toBe(0);
  });

  test("with PostgreSQL, ends a killed worker's programs", async () => {
    const hold = "new BashOperator({ dag, taskId: 'hold', bashCommand: 'sleep 6001' });";
    write('/srv/dags/hold.ts', dagFile('hold', hold));
    const { networkUri } = await startPostgres({ network });
    const env = {
      HOWDAH_HOME: '/srv/worker',
      HOWDAH_DATABASE_URL: networkUri,
      HOWDAH_SECRET_KEY: 'k'.repeat(32),
    };
    const run = old('exec howdah run hold', { env, reject: false });
    const programs = () => host.sh('ps -e -o args');
    await expect.poll(programs).toContain('sleep 6001');
    run.signalProgram('SIGKILL');
    await expect.poll(programs).not.toContain('sleep 6001');
  });

  test('packs the same archive for its nodes, and that one runs from any folder', async () => {
    const { sha256 } = await json('bootstrap pack --archive again.tgz');
    expect(host.read('/old/srv/howdah-node.tar.gz.sha256')).toContain(sha256);
    const env = { TO: "/srv/Ann's $TO; a:b 新" };
    const { all } = await old(
      'mkdir "$TO"; tar -xzf again.tgz -C "$TO"; "$TO/bin/howdah" run hello',
      {
        env,
      },
    );
    expect(all).toContain('HELLO FROM');
  });

  test('is not packed in silence where SQLite or the compiler is missing', async () => {
    const packer = await network.addHost('packer');
    const hide = (path) =>
      packer.sh(`mount -t tmpfs none "$ROOT"/node_modules/${path}`, { env: { ROOT } });
    await hide('better-sqlite3/build');
    const warned = await packer.howdah(['bootstrap', 'pack']);
    expect(warned.stderr).toContain('The archive has no working SQLite');
    expect(warned.exitCode).toBe(0);

    await hide('@esbuild');
    const refused = await packer.howdah(['bootstrap', 'pack', '--archive', 'broken.tgz']);
    expect(refused.stderr).toContain('The archive could not compile a DAG');
    expect(refused.exitCode).toBe(2);
    expect(await packer.sh('ls')).not.toContain('broken');
  });
});

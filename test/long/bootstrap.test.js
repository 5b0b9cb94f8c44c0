import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { footprint, startMaster } from '../integration/bootstrap/support.js';
import { canMakeHosts } from '../servers/hosts.js';
import { dagFile, ROOT } from '../support.js';

const TASKS = `
  import { runtime } from './runtime.ts';
  chain(
    new BashOperator({ dag, taskId: 'hold', bashCommand:
      'while [ -e /srv/hold ]; do touch /tmp/held; sleep 0.1; done; echo "$GREETING"' }),
    new FunctionOperator({ dag, taskId: 'runtime', run: runtime }),
  );`;

describe.runIf(canMakeHosts)('a node after its set-up', () => {
  let cluster, master;
  beforeAll(async () => {
    cluster = await startMaster();
    ({ master } = cluster);
    master.write('/srv/dags/runtime.ts', 'export const runtime = () => process.execPath;');
    master.write('/srv/dags/job.ts', dagFile('job', TASKS));
    await master.howdah(['variables', 'set', 'word', 'elephant'], { reject: true });
    await master.howdah(['dags', 'unpause', 'job'], { reject: true });
    master.howdah(['serve', '--roles', 'scheduler']);
  });
  afterAll(() => cluster?.stop());

  const worker = (node, property) => node.sh(`systemctl show --value -p ${property} howdah-worker`);
  const trigger = async () => (await cluster.json(['dags', 'trigger', 'job'])).runId;

  async function setUp(node, ...args) {
    const { exitCode, all } = await node.bootstrap(...args);
    expect(exitCode, all).toBe(0);
    return all;
  }

  async function tasksOf(runId) {
    const show = () => cluster.json(['runs', 'show', 'job', runId]);
    await expect.poll(show).toMatchObject({ state: expect.stringMatching(/success|failed/) });
    return (await show()).tasks;
  }

  test("works when set up from the manual's lines, and a project's installed package", async () => {
    // As npm installs it: the published files, with the dependencies beside them.
    await master.sh(
      `mkdir -p ~etl/node_modules/howdah
       ln -s "$ROOT"/node_modules/* ~etl/node_modules/
       cd "$ROOT"; cp -r $(node -p "require('./package.json').files.filter(fs.existsSync).join(' ')") \\
         package.json ~etl/node_modules/howdah/
       cp -r /srv/dags ~etl/; chown -hR etl ~etl`,
      { env: { ROOT } },
    );
    const manual = readFileSync(join(ROOT, 'docs/bootstrap.md'), 'utf8').replaceAll(/^ {3}/gm, '');
    const [pack, secrets] = manual.match(/(?<=```sh\n).*?(?=```)/gs);
    const steps = `
      howdah() { node node_modules/howdah/dist/lib/cli.js "$@"; }
      aws() { cp node-secrets stored; }
      ${pack.trim()} >&2
      ${secrets}
      howdah bootstrap --secrets-file /root/secrets`;
    const asEtl = { cwd: '/home/etl', reject: true };
    const { stdout } = await master.run(
      'runuser',
      ['-u', 'etl', '--', 'bash', '--norc', '-ec', steps],
      asEtl,
    );

    const node = await cluster.addNode('by-the-book');
    node.write('/root/secrets', master.read('/home/etl/stored'));
    node.write('/srv/howdah-bootstrap.sh', master.read(/^# Copy (\S+)/.exec(stdout)[1]));
    const { all } = await node.run('bash', ['-c', stdout]);
    expect(all).toContain('Done: the worker is running');
    expect((await tasksOf(await trigger()))[1].state).toBe('success');
  });

  test("works on the archive's own libraries, and with tools that lack newer options", async () => {
    const node = await cluster.addNode('old');
    await node.sh('rm /usr/lib/*/libstdc++.so.6*');
    const oldTools = {
      systemctl: `*--version*) echo 'systemd 219'; exit;; *--value*|*--now*) exit 1;;`,
      journalctl: '*--sync*) exit 1;;',
      sync: '-*) exit 1;;',
    };
    for (const [tool, cases] of Object.entries(oldTools)) {
      const text = `#!/bin/sh\ncase $* in ${cases} esac\nexec /usr/bin/${tool} "$@"\n`;
      node.write(`/usr/local/bin/${tool}`, text, 0o755);
    }
    await master.sh(`for end in '' .sha256; do ln howdah-node.tar.gz$end "Ann's.tgz$end"; done`);

    await setUp(node, '--archive', "/srv/Ann's.tgz");
    expect(await tasksOf(await trigger())).toMatchObject([
      { state: 'success' },
      { state: 'success', result: expect.stringMatching(/\/runtime\/start-node$/) },
    ]);
    const unit = node.read('/etc/systemd/system/howdah-worker.service');
    expect(unit).not.toMatch(/^(OOMPolicy|TasksMax)/m);
    await node.sh('systemctl stop howdah-worker');
    expect(await node.sh('systemctl show -p Result howdah-worker')).toBe('Result=success');
  });

  test('is upgraded by the script, which lets a running task finish', async () => {
    const node = await cluster.addNode('upgraded');
    await setUp(node);
    expect(await tasksOf(await trigger())).toMatchObject([{}, { state: 'success' }]);

    const checksum = master.read('/srv/howdah-node.tar.gz.sha256').slice(0, 64);
    expect((await cluster.json(['bootstrap', 'pack'])).sha256).toBe(checksum);
    // The same files, in other bytes.
    await master.sh(
      'gzip < /dev/null | cat howdah-node.tar.gz - > next.tgz; sha256sum next.tgz > next.tgz.sha256',
    );
    const release = master.read('/srv/next.tgz.sha256').slice(0, 16);

    node.write('/srv/hold', '');
    const runId = await trigger();
    await expect.poll(() => existsSync(node.path('/tmp/held'))).toBe(true);
    const upgrade = setUp(node, '--archive', '/srv/next.tgz');
    await expect.poll(() => worker(node, 'ActiveState')).toBe('deactivating');
    await node.sh('rm /srv/hold');
    await upgrade;
    expect(await tasksOf(runId)).toMatchObject([
      { state: 'success', tries: 1 },
      { state: 'success', result: `/opt/howdah/releases/${release}/runtime/node` },
    ]);
    expect(await node.sh('journalctl -t howdah-worker')).toContain('for running tasks');
    expect(await node.sh('ls /opt/howdah/releases')).toBe(release);
  });

  test('comes back after a crash or a boot, and stays down after a drain', async () => {
    const node = await cluster.addNode('drained');
    const greeting = String.raw`你好 "a" 'b' $HOME \n \\ %i #`;
    node.write('/root/secrets', `export GREETING='${greeting}'\n${cluster.secrets}`);
    await setUp(node, '--queues', 'default,heavy');
    expect(await node.sh('systemd-analyze verify /etc/systemd/system/howdah-*.service 2>&1')).toBe(
      '',
    );

    const settings = ['OOMPolicy', 'StartLimitIntervalUSec'].map((name) => worker(node, name));
    expect(await Promise.all(settings)).toEqual(['continue', '0']);

    await node.sh(`kill -KILL ${await worker(node, 'MainPID')}`);
    expect((await tasksOf(await trigger()))[0]).toMatchObject({ result: greeting });
    await node.sh('systemctl stop howdah-worker howdah-sync; systemctl start multi-user.target');
    expect(await node.sh('systemctl is-active howdah-worker howdah-sync')).toBe('active\nactive');
    expect((await tasksOf(await trigger()))[1].state).toBe('success');

    await master.howdah(['workers', 'drain', 'drained'], { reject: true });
    await expect.poll(() => worker(node, 'SubState')).toBe('dead');
    expect(await setUp(node, '--queues', 'default,heavy')).toContain('Starting howdah-worker');
  });

  test('says why its worker does not start, and is mended by the next run', async () => {
    const node = await cluster.addNode('mended');
    node.write('/root/secrets', cluster.secrets.replace('k3y', 'another'));
    const wrongKey = await node.bootstrap();
    expect(wrongKey.all).toMatch(/secret key.*The worker refused to start/s);
    expect(wrongKey.exitCode).toBe(2);

    node.write('/root/secrets', cluster.secrets.replace(`:${cluster.postgres.port}/`, ':1/'));
    const unreachable = await node.bootstrap('--timeout', '30s');
    expect(unreachable.all).toMatch(/refused.*The worker did not start within 30s/is);
    expect(unreachable.all).not.toContain(cluster.postgres.password);
    expect(unreachable.exitCode).toBe(1);

    node.write('/root/secrets', cluster.secrets);
    await setUp(node);
    expect((await tasksOf(await trigger()))[1].state).toBe('success');

    // A master that is not the pinned one changes nothing on a node that works.
    const before = await footprint(node);
    const args = cluster.usualArgs;
    const wrong = args.with(args.indexOf('--host-key') + 1, master.read('/root/stranger.pub'));
    expect((await node.run('./howdah-bootstrap.sh', wrong)).exitCode).toBe(2);
    expect(await footprint(node)).toBe(before);
  });

  test('waits out a master that is away, and finishes what a killed run began', async () => {
    const node = await cluster.addNode('patient');
    await node.cut();
    const unit = 'systemd-run --unit first /srv/howdah-bootstrap.sh'.split(' ');
    await node.run(unit[0], [...unit.slice(1), ...cluster.usualArgs], { reject: true });
    await expect.poll(() => node.sh('journalctl -t howdah-bootstrap')).toContain('Trying again');
    await node.heal();
    const isFetching = () => existsSync(node.path('/opt/howdah/incoming/archive'));
    await expect.poll(isFetching, { interval: 10 }).toBe(true);
    await node.sh('systemctl kill --signal KILL first');

    // Two at once take turns.
    const outputs = await Promise.all([setUp(node), setUp(node)]);
    expect(outputs.filter((output) => output.includes('Installed Howdah'))).toHaveLength(1);
    expect((await tasksOf(await trigger()))[1].state).toBe('success');
    expect(await node.sh('ls /opt/howdah /run/howdah-bootstrap')).toBe(
      '/opt/howdah:\ncurrent\ndags\nreleases\n\n/run/howdah-bootstrap:',
    );
  });
});

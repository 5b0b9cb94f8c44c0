import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import pRetry from 'p-retry';
import { CLI, ROOT } from '../support.js';
import { listenOnLoopback, RELAY, relay } from './hosts/relay.js';

/** Hosts have users and mounts of their own, which takes root. */
export const canMakeHosts = process.platform === 'linux' && process.getuid() === 0;

/** Set aside for examples. It has no gateway, so nothing leaves it. */
const SUBNET = '192.0.2';
const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const NAMESPACES = ['--net', '--mount', '--pid', '--uts', '--ipc', '--cgroup'];

const script = (name) => fileURLToPath(new URL(`hosts/${name}`, import.meta.url));
const until = (check) => pRetry(check, { retries: 3000, minTimeout: 20, factor: 1 });

function ownCgroup() {
  const mount = /^\S+ (\S+) cgroup2 /m.exec(readFileSync('/proc/mounts', 'utf8'))?.[1];
  if (!mount) throw new Error('Hosts need cgroup v2, which is not mounted.');
  return join(mount, /^0::(.*)/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))[1]);
}

/** Keeps namespaces alive through `command`, which prints the pid to enter them by. */
async function keep(command, namespaces, env = {}) {
  const name = `howdah-host-${randomUUID().slice(0, 8)}`;
  const [cgroup, dir] = [join(ownCgroup(), name), join(tmpdir(), name)];
  // Detached, so that it outlives a Ctrl-C for long enough to tidy up.
  const keeper = spawn('bash', [script('keep.sh'), cgroup, dir, ...command], {
    detached: true,
    env: { PATH: SYSTEM_PATH, FOLDER: dir, ...env },
  });
  const ended = once(keeper, 'exit');
  const end = async () => void (keeper.stdin.destroy(), await ended);
  const complaint = text(keeper.stderr);
  const { value } = await keeper.stdout[Symbol.asyncIterator]().next();
  if (!value) throw new Error(`Cannot make a host:\n${await end().then(() => complaint)}`);
  const pid = Number(value);
  const enter = [
    ...['/bin/sh', '-c', 'echo $$ > "$0/cgroup.procs" && exec "$@"', cgroup],
    ...['/usr/bin/nsenter', `--target=${pid}`, ...namespaces],
  ];
  const ip = (...lines) =>
    execa('nsenter', [`--target=${pid}`, '--net', 'ip', '-batch', '-'], {
      input: `${lines.join('\n')}\n`,
    });
  return { pid, cgroup, dir, enter, ip, end };
}

function startRelay([file, ...args], ...relayArgs) {
  const stdio = ['ignore', 'ignore', 'pipe', 'ipc'];
  return spawn(file, [...args, process.execPath, RELAY, ...relayArgs], { stdio, env: {} });
}

/** Every Node.js that the machine's PATH, or a system's, leads to. */
function nodePrograms() {
  const folders = `${process.env.PATH}:${SYSTEM_PATH}`.split(delimiter);
  const found = folders.flatMap((folder) => ['node', 'nodejs'].map((name) => join(folder, name)));
  return [process.execPath, ...found.filter(existsSync).map((path) => realpathSync(path))];
}

async function startHost(hub, name, number, options) {
  const { bare = false, systemd = false, shares = [], env: hostEnv = {} } = options;
  const boot = ['unshare', ...NAMESPACES, '--kill-child', 'bash', script('boot.sh')];
  const { pid, cgroup, enter, ip, end } = await keep(boot, NAMESPACES, {
    NAME: name,
    OTHER_BASH: process.env.HOWDAH_TEST_BASH ?? '',
    INIT: systemd ? 'systemd' : 'none',
    SHARED: [...(bare ? [] : [ROOT, process.execPath]), ...shares].join('\n'),
    HIDDEN: (bare ? [ROOT, ...nodePrograms()] : []).join('\n'),
  });
  const [address, link] = [`${SUBNET}.${number}`, `host${number}`];
  await hub.ip(
    `link add ${link} type veth peer name eth0 netns ${pid}`,
    `link set ${link} master switch up`,
  );
  await ip(`address add ${address}/24 dev eth0`, 'link set eth0 up');

  const path = (file) => join(`/proc/${pid}/root`, file);
  const PATH = bare ? SYSTEM_PATH : `${dirname(process.execPath)}:${SYSTEM_PATH}`;
  const relays = new Map();
  let isCut = false;

  function run(program, args = [], { cwd = '/srv', env, ...rest } = {}) {
    const child = execa(enter[0], [...enter.slice(1), 'env', '-C', cwd, program, ...args], {
      env: { PATH, HOME: '/root', LANG: 'C.UTF-8', ...hostEnv, ...env },
      extendEnv: false,
      reject: false,
      all: true,
      ...rest,
    });
    // The child is nsenter, which passes no signal on to the program.
    child.signalProgram = (signal) => {
      const children = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8');
      if (children === '') throw new Error(`${program} is not running on ${name}.`);
      process.kill(Number(children), signal);
    };
    return child;
  }

  async function sh(commands, runOptions) {
    return (await run('bash', ['-ec', commands], { reject: true, ...runOptions })).stdout;
  }

  async function setCut(cut) {
    isCut = cut;
    for (const each of relays.values()) each.pause(cut);
    await hub.ip(`link set ${link} ${cut ? 'nomaster' : 'master switch'}`);
  }

  async function setFrozen(frozen) {
    writeFileSync(join(cgroup, 'cgroup.freeze'), String(frozen));
    await until(() => {
      const events = readFileSync(join(cgroup, 'cgroup.events'), 'utf8');
      if (!events.includes(`frozen ${frozen}`)) throw new Error(`${name} says: ${events}`);
    });
  }

  async function reach(ports) {
    const wanted = new Set(ports.map(Number).filter((port) => !relays.has(port)));
    const listener = startRelay(
      ['/usr/bin/nsenter', `--target=${pid}`, '--net'],
      'listen',
      ...wanted,
    );
    listener.on('message', (port, server) => {
      relays.set(port, relay(server, port));
      relays.get(port).pause(isCut);
    });
    const [complaint, [code]] = await Promise.all([text(listener.stderr), once(listener, 'close')]);
    if (code !== 0) throw new Error(`Cannot listen on ${name}:\n${complaint}`);
  }

  if (systemd) await until(() => sh('systemctl is-active multi-user.target'));
  return {
    ...{ name, address, path, run, sh },
    howdah: (args, runOptions) => run(process.execPath, [CLI, ...args], runOptions),
    read: (file) => readFileSync(path(file), 'utf8'),
    write(file, content, mode = 0o644) {
      mkdirSync(dirname(path(file)), { recursive: true });
      writeFileSync(path(file), content, { mode });
    },
    /** Has these ports of the host's loopback lead to the same ports of the machine's. */
    reach,
    /** Drops its packets in silence, both ways. */
    cut: () => setCut(true),
    heal: () => setCut(false),
    /** Stops all of its processes at once. Its kernel still answers. */
    freeze: () => setFrozen(1),
    thaw: () => setFrozen(0),
    /** Pulls the plug: nobody is told, and its disk is gone. */
    async remove() {
      await hub.ip(`link set ${link} nomaster`);
      for (const each of relays.values()) each.close();
      await end();
    },
  };
}

/**
 * A private network, with no way in or out but `publish` and `reach`. A host on it has its own
 * name, processes and disk, which starts as a copy of the machine's with an empty /tmp. Pass the
 * network to `startPostgres` or `startSshd` for a server at `network.address`.
 */
export async function startNetwork() {
  if (!canMakeHosts) throw new Error('Separate hosts need Linux and root.');
  const hub = await keep(
    ['unshare', '--net', 'sh', '-c', 'echo $$; exec sleep infinity'],
    ['--net'],
  );
  const address = `${SUBNET}.1`;
  await hub.ip(
    ...['link set lo up', 'link add switch address 02:00:00:00:00:01 type bridge'],
    ...[`address add ${address}/24 dev switch`, 'link set switch up'],
  );
  const hosts = new Set();
  let count = 1;

  /**
   * `bare` leaves out Node.js and the project; `systemd` boots the real one; `shares` are folders
   * of the machine to show read-only; `env` is for every command.
   */
  async function addHost(name, options = {}) {
    const started = await startHost(hub, name, (count += 1), options);
    const host = { ...started, remove: async () => hosts.delete(host) && started.remove() };
    hosts.add(host);
    const names = [...hosts].map((each) => `${each.address} ${each.name}\n`).join('');
    for (const each of hosts) each.write('/etc/hosts', `127.0.0.1 localhost\n${names}`);
    return host;
  }

  /** Has a port of the machine's loopback lead to the same port at the network's own address. */
  async function publish(port) {
    const dialer = startRelay(hub.enter, 'dial');
    const [server] = await Promise.all([listenOnLoopback(port), once(dialer, 'message')]);
    dialer.send(port, server);
    await once(dialer, 'message');
    server.close();
  }

  async function stop() {
    await Promise.all([...hosts].map((host) => host.remove()));
    await hub.end();
  }

  return { address, dir: hub.dir, enter: hub.enter, addHost, publish, stop };
}

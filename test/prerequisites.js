// Runs before `npm test`: installs the programs that the tests start, where it may.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import {
  findChromium,
  findKdc,
  findMariaDb,
  findNssWrapper,
  findPostgres,
  findZooKeeper,
} from './servers/programs.js';

const POLICY = '/usr/sbin/policy-rc.d';

async function runs(command, ...args) {
  return !(await execa(command, args, { reject: false, stdio: 'ignore' })).failed;
}

const { JAVA_HOME } = process.env;
const javac = JAVA_HOME ? join(JAVA_HOME, 'bin/javac') : 'javac';

/** Debian's packages, each with the sign that it is not needed. The core ones hold no service. */
const PACKAGES = {
  'mariadb-server-core mariadb-client-core': () => findMariaDb(),
  postgresql: () => findPostgres(),
  openssl: () => runs('openssl', 'version'),
  'openssh-server openssh-client': () => existsSync('/usr/sbin/sshd') && runs('ssh', '-V'),
  'libnss-wrapper': () => findNssWrapper(),
  'default-jdk-headless': () => runs(javac, '-version'),
  'krb5-kdc krb5-admin-server krb5-user': () => findKdc(),
  'libkrb5-dev': () => runs('krb5-config', '--version'),
  iproute2: () => runs('ip', '-V'),
  systemd: () => existsSync('/lib/systemd/systemd'),
  sudo: () => runs('sudo', '--version'),
  procps: () => runs('ps', '--version'),
  strace: () => runs('strace', '-V'),
  shellcheck: () => runs('shellcheck', '--version'),
  tmux: () => runs('tmux', '-V'),
  chromium: () => findChromium(),
  maven: () => runs('mvn', '--version'),
  'python3 python3-pip': () => runs('python3', '-m', 'pip', '--version'),
};

/** Asked for by test/docker/with-engine.js, where no engine answers. */
if (process.argv.includes('--docker-engine')) {
  PACKAGES['docker.io'] = async () => (await runs('dockerd', '-v')) && runs('docker', '-v');
  PACKAGES.debootstrap = () => runs('debootstrap', '--version');
  PACKAGES.tini = () => runs('tini', '--version');
}

/** Asked for by test/isolated/run.js. It brings some forty packages. */
if (process.argv.includes('--zookeeper')) PACKAGES['libzookeeper-java'] = () => findZooKeeper();

/** Debian starts a service as it installs it, unless a policy says 101. One in place is obeyed. */
const INSTALL = `
  set -e
  if [ ! -e ${POLICY} ]; then
    trap 'rm -f ${POLICY}' EXIT
    trap 'exit 1' HUP INT TERM
    printf '#!/bin/sh\\nexit 101\\n' > ${POLICY}
    chmod +x ${POLICY}
  fi
  export DEBIAN_FRONTEND=noninteractive
  apt-get update -q
  apt-get install -qy --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"
`;

async function missingPackages() {
  const checks = Object.entries(PACKAGES).map(async ([names, isThere]) =>
    (await isThere()) ? [] : names.split(' '),
  );
  return (await Promise.all(checks)).flat();
}

/** What to put before a command to run it as root, if anything will do. */
async function wayToRoot() {
  if (process.getuid() === 0) return [];
  return (await runs('sudo', '-n', 'true')) ? ['sudo', '-n'] : undefined;
}

async function install(packages) {
  const asRoot = await wayToRoot();
  if (!asRoot || !(await runs('apt-get', '--version'))) return;
  console.error(`Installing what the tests need: ${packages.join(' ')}`);
  const hadCluster = existsSync('/etc/postgresql');
  const shell = (script, ...args) => {
    const [command, ...rest] = [...asRoot, 'sh', '-c', script, 'sh', ...args];
    return execa(command, rest, { stdio: 'inherit', reject: false });
  };
  await shell(INSTALL, ...packages);
  // The package also makes a cluster, which would start at the next boot.
  if (packages.includes('postgresql') && !hadCluster) {
    await shell("sed -i 's/^auto$/manual/' /etc/postgresql/*/main/start.conf");
  }
}

let missing = await missingPackages();
if (missing.length > 0) {
  await install(missing);
  missing = await missingPackages();
}
if (missing.length > 0) {
  console.error(
    'The tests need programs that this machine lacks. On Debian or Ubuntu, run:\n' +
      `  sudo apt-get install --no-install-recommends ${missing.join(' ')}`,
  );
  process.exitCode = 1;
}

// npm leaves this optional package out, without a word, when it has no headers to build it with.
const hasKerberos = () => runs(process.execPath, '-e', "require('kerberos')");
if (missing.length === 0 && !(await hasKerberos())) {
  const shown = { stdio: 'inherit', reject: false };
  // Without scripts, the project is not built a second time.
  await execa('npm', ['run', '--silent', 'setup', '--', '--ignore-scripts'], shown);
  await execa('npm', ['rebuild', 'kerberos'], shown);
  if (!(await hasKerberos())) {
    console.error('The package "kerberos" did not build. To see why, run: npm install --verbose');
    process.exitCode = 1;
  }
}

if (process.getuid() !== 0) {
  console.error(
    'The tests on separate hosts need root, and are SKIPPED: failover, chaos, bootstrap.',
  );
}

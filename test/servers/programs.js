import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const PATH = (process.env.PATH ?? '').split(delimiter);
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

/** The paths of all the programs by name, or undefined when one is missing. */
function findAll(names, folders) {
  const find = (name) => folders.map((folder) => join(folder, name)).find(existsSync);
  if (!names.every(find)) return undefined;
  return Object.fromEntries(names.map((name) => [name, find(name)]));
}

export function findMariaDb() {
  return findAll(['mariadbd', 'mariadb-install-db', 'my_print_defaults'], [...PATH, '/usr/sbin']);
}

export function findChromium() {
  return findAll(['chromium'], PATH)?.chromium;
}

export function findKdc() {
  const names = ['krb5kdc', 'kdb5_util', 'kadmin.local', 'kinit', 'klist'];
  return findAll(names, [...PATH, '/usr/sbin']);
}

/** Debian keeps the server off the PATH, in a folder for each version. */
export function findPostgres() {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const folders = versions.sort((a, b) => b - a).map((name) => join(DEBIAN_POSTGRES, name, 'bin'));
  return [...folders, ...PATH]
    .map((folder) => findAll(['postgres', 'initdb', 'psql'], [folder]))
    .find(Boolean);
}

export function findNssWrapper() {
  const folders = ['/usr/lib64', ...readdirSync('/usr/lib').map((name) => join('/usr/lib', name))];
  return folders.map((folder) => join(folder, 'libnss_wrapper.so')).find(existsSync);
}

/** Debian's jar, whose manifest names the others. */
export function findZooKeeper() {
  return findAll(['zookeeper.jar'], ['/usr/share/java'])?.['zookeeper.jar'];
}

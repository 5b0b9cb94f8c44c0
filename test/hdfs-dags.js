import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import webhdfs from 'webhdfs';
import { dagFile, project } from './support.js';

export const newFolder = () => `/tmp/hdfs-test-${randomUUID().slice(0, 8)}`;

/** Names that a URL, a shell or a narrow charset would spoil. */
export const ODD_NAMES = ['a+b c', '100% %20 %2B', '中文 한글', `q'";&=#`];

/** A client that shares no code with Howdah's. */
export function independentClient({ hostname, port, username }) {
  const client = webhdfs.createClient({ host: hostname, port, user: username });
  const [read, write, list, mkdir] = ['readFile', 'writeFile', 'readdir', 'mkdir'].map((name) =>
    promisify(client[name]).bind(client),
  );
  const namesIn = async (folder) => (await list(folder)).map(({ pathSuffix }) => pathSuffix);

  /** The text of every file under a folder, by its path from there. An empty folder is `null`. */
  async function contents(folder, prefix = '') {
    const entries = await list(folder);
    if (entries.length === 0 && prefix) return { [prefix]: null };
    const found = entries.map(async ({ pathSuffix: name, type }) =>
      type === 'FILE'
        ? { [prefix + name]: String(await read(`${folder}/${name}`)) }
        : contents(`${folder}/${name}`, `${prefix}${name}/`),
    );
    return Object.assign({}, ...(await Promise.all(found)));
  }

  /** Makes a new folder with such contents, in their order, and gives its path. */
  async function folderOf(files) {
    const folder = newFolder();
    for (const [path, text] of Object.entries(files)) {
      await (text === null ? mkdir(`${folder}/${path}`) : write(`${folder}/${path}`, text));
    }
    return folder;
  }

  /** Any other operation, as in `call('PUT', path, 'SETOWNER&group=staff')`. */
  function call(method, path, operation, user = username) {
    const address = `http://${hostname}:${port}/webhdfs/v1${path}`;
    return fetch(`${address}?user.name=${user}&op=${operation}`, { method });
  }

  /** Sets the access of a path, given as `accessOf` gives it, but with a whole ACL. */
  async function grant(path, access) {
    const [mode, owners, acl] = access.split(' ');
    const [owner, group] = owners.split(':');
    const operations = [
      `SETOWNER&owner=${owner}&group=${group}`,
      `SETPERMISSION&permission=${mode}`,
    ];
    if (acl) operations.push(`MODIFYACLENTRIES&aclspec=${acl}`);
    for (const each of operations) expect((await call('PUT', path, each)).status).toBe(200);
  }

  /** As in `640 etl:staff user:bob:r--,group::r--`. */
  async function accessOf(path) {
    const { AclStatus } = await (await call('GET', path, 'GETACLSTATUS')).json();
    const { permission, owner, group, entries } = AclStatus;
    return `${permission} ${owner}:${group} ${entries}`.trim();
  }

  return { read, write, list, mkdir, namesIn, contents, folderOf, call, grant, accessOf };
}

/** The text that adds a task to a DAG file. */
export const task = (type, taskId, options) =>
  `new ${type}({ dag, ...${JSON.stringify({ taskId, ...options })} })`;
export const [put, get, copy, move, remove, makeFolder] = 'Put Get Copy Move Delete Mkdir'
  .split(' ')
  .map((verb) => (taskId, options) => task(`Hdfs${verb}Operator`, taskId, options));
/** Their timeout is far shorter than their interval, so they check once. */
export const [sensor, folderSensor, regexSensor] = ['', 'Folder', 'Regex'].map(
  (kind) => (taskId, options) =>
    task(`Hdfs${kind}Sensor`, taskId, { timeout: '1ms', pokeInterval: '1h', ...options }),
);
/** The options of a sensor that waits. */
export const PATIENT = { pokeInterval: '200ms', timeout: '5m' };
export const inOrder = (...tasks) => `chain(${tasks.join(', ')})`;

/** A project whose DAG `d` has these tasks. `waitsFor(id)` is what a sensor last saw. */
export function projectOf(tasks, env) {
  const work = project({ 'dags/d.js': dagFile('d', tasks.join(';\n')) }, env);
  const date = ['--date', '2026-01-05'];
  return {
    ...work,
    start: () => work.run('d', date),
    spawn: () => work.howdah(['run', 'd', ...date]),
    waitsFor: (taskId) => work.query('select note from tasks where taskId = ?', taskId)[0]?.note,
    said: async (taskId) => (await work.howdah(['tasks', 'logs', 'd', taskId, ...date])).stdout,
  };
}

/** Each task's result if it succeeded, and otherwise its state. */
export function outcomes({ tasks }) {
  return Object.fromEntries(
    tasks.map(({ taskId, state, result }) => [taskId, state === 'success' ? result : state]),
  );
}

/** Each task's result if it succeeded, and otherwise the cause, for `failure` to match. */
export function verdicts({ tasks }) {
  return Object.fromEntries(
    tasks.map(({ taskId, state, result, note }) => [
      taskId,
      state === 'success' ? result : { state, note },
    ]),
  );
}

export const failure = (words) => ({ state: 'failed', note: expect.stringContaining(words) });

import { randomUUID } from 'node:crypto';
import { execa } from 'execa';
import { runStatement, withHive } from '../../dist/src/clients/hive/index.js';
import { task } from '../hdfs-dags.js';
import { dagFile, project } from '../support.js';

const HDFS = 'HOWDAH_CONN_HDFS_DEFAULT';
const HIVE = 'HOWDAH_CONN_HIVE_DEFAULT';

export const COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE";
export const CSV = { delimiter: ',', header: true, quote: '"' };
export const load = (taskId, options) => task('HiveLoadOperator', taskId, options);

/** HDFS as its superuser sees it, through no code of Howdah's. What it makes belongs to `user`. */
function hdfsOf(env, user) {
  const { host } = new URL(env[HDFS]);
  const url = (path, query) =>
    `http://${host}/webhdfs/v1${path.split('/').map(encodeURIComponent).join('/')}?${query}`;
  const get = async (path, op) => (await fetch(url(path, `op=${op}`))).json();
  async function change(path, query, method = 'PUT') {
    const reply = await fetch(url(path, `op=${query}`), { method });
    if (!reply.ok) throw new Error(await reply.text());
    return reply;
  }
  async function put(path, body, mode = '644') {
    await change(path.replace(/\/[^/]+$/, ''), `MKDIRS&user.name=${user}`);
    const query = `CREATE&overwrite=true&noredirect=true&permission=${mode}&user.name=${user}`;
    const { Location } = await (await change(path, query)).json();
    await execa('curl', ['-fsST', '-', Location], { input: body });
  }
  const entries = async (path) => (await get(path, 'LISTSTATUS')).FileStatuses?.FileStatus ?? [];
  const list = async (path) => (await entries(path)).map(({ pathSuffix }) => pathSuffix);
  /** The paths of the files under a folder that Hive would read. */
  async function dataFiles(folder) {
    const found = (await entries(folder))
      .filter(({ pathSuffix }) => !/^[._]/.test(pathSuffix))
      .map(({ type, pathSuffix: name }) =>
        type === 'FILE' ? `${folder}/${name}` : dataFiles(`${folder}/${name}`),
      );
    return (await Promise.all(found)).flat();
  }
  async function access(path) {
    const { permission, owner, group, entries: acl } = (await get(path, 'GETACLSTATUS')).AclStatus;
    return { mode: permission, owner, group, acl };
  }
  /** Whether HDFS itself lets this user read the file. */
  const mayRead = async (reader, path) =>
    (await fetch(url(path, `op=CHECKACCESS&fsaction=r--&user.name=${reader}`))).ok;
  const chmod = (path, mode) => change(path, `SETPERMISSION&permission=${mode}`);
  const read = async (path) => Buffer.from(await (await fetch(url(path, 'op=OPEN'))).arrayBuffer());
  return { change, chmod, put, read, list, dataFiles, access, mayRead };
}

/**
 * A new database and HDFS folder on this server, for `user`, who by default is no superuser.
 * Tables lie in `${folder}/db`, and a load's source is `${folder}/in/TASK_ID` unless it says so.
 */
export async function warehouse(server, { user = 'etl' } = {}) {
  const schema = `load_${randomUUID().slice(0, 8)}`;
  const folder = `/tmp/${schema}`;
  const asUser = (uri) => Object.assign(new URL(uri), { username: user }).href;
  const env = { ...server.env, [HDFS]: asUser(server.env[HDFS]), [HIVE]: asUser(server.env[HIVE]) };
  const hdfs = hdfsOf(env, user);

  /** Runs statements as they are, in the database, and gives the last one's rows. */
  function sql(...statements) {
    const { hostname: host, port } = new URL(env[HIVE]);
    const connection = { connId: 'test', host, port: Number(port), login: user, extra: {} };
    return withHive(connection, {}, async (session) => {
      let result;
      for (const statement of [
        `CREATE DATABASE IF NOT EXISTS ${schema} LOCATION '${folder}/db'`,
        `USE ${schema}`,
        ...statements,
      ]) {
        result = await runStatement(session, statement, { wantRows: true });
      }
      return result.rows;
    });
  }
  const sorted = (rows) => rows.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
  const rowsOf = async (table) => sorted(await sql(`SELECT * FROM ${table}`));

  /** `loads` has the options by task id. `files`, by name or as one text, become the source. */
  async function projectOf(loads, overrides) {
    const tasks = [];
    for (const [taskId, { files, ...options }] of Object.entries(loads)) {
      const source = `${folder}/in/${taskId}`;
      const named = typeof files === 'string' || Buffer.isBuffer(files) ? { data: files } : files;
      for (const [name, body] of Object.entries(named ?? {}))
        await hdfs.put(`${source}/${name}`, body);
      tasks.push(load(taskId, { source, ...options }));
    }
    const defaultArgs = { schema, stagingDir: `${folder}/staging` };
    const file = dagFile('d', tasks.join(';\n'), { defaultArgs, maxActiveTasks: 1 });
    return project({ 'dags/d.js': file }, { ...env, ...overrides });
  }

  /** Runs the loads in their order. Gives each one's rows or, if it failed, the cause. */
  async function run(loads) {
    const { tasks } = await (await projectOf(loads)).run('d');
    return Object.fromEntries(
      tasks.map(({ taskId, state, result, note }) => [
        taskId,
        state === 'success' ? result.rows : note,
      ]),
    );
  }

  /** What a load has left of its own. */
  const leftovers = async () => [
    ...(await hdfs.list(`${folder}/staging`)),
    ...(await sql('SHOW TABLES')).flat().filter((name) => /^howdah_/.test(name)),
  ];

  await hdfs.change(`${folder}/staging`, `MKDIRS&user.name=${user}`);
  await hdfs.change(`${folder}/db`, 'MKDIRS');
  await hdfs.chmod(`${folder}/db`, '777');
  return { env, schema, folder, hdfs, sql, rowsOf, projectOf, run, leftovers };
}

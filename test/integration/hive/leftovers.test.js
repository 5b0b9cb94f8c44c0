import { expect, test } from 'vitest';
import { DATE } from '../../hive/support.js';
import { closedPort } from '../../loopback.js';
import { dagFile, project } from '../../support.js';
import { hiveStub, refusal } from './stub.js';

/** Runs a task with one retry, whose first connection drops as its statement starts. */
async function runAfterDrop(task, closeReply, moreEnv) {
  const events = [];
  let sessions = 0;
  const nameOf = ({ sessionHandle }) => `session ${sessionHandle.sessionId.secret[15]}`;
  const stub = await hiveStub({
    OpenSession() {
      const sessionId = { guid: Buffer.alloc(16, 0xff), secret: Buffer.alloc(16, ++sessions) };
      return { serverProtocolVersion: 7, sessionHandle: { sessionId } };
    },
    ExecuteStatement(request, socket) {
      if (request.statement.startsWith('SET ')) return;
      events.push(`run in ${nameOf(request)}`);
      if (sessions === 1) socket.destroy();
    },
    CloseSession: (request) => (events.push(`close ${nameOf(request)}`), closeReply),
  });
  const env = {
    HOWDAH_CONN_HIVE_DEFAULT: `hiveserver2://127.0.0.1:${stub.port}`,
    HOWDAH_CONN_SPARK_DEFAULT: 'spark://local?thrift_conn_id=hive_default',
    ...moreEnv,
  };
  const defaultArgs = { retries: 1, retryDelay: 0 };
  const work = project({ 'dags/d.js': dagFile('d', task, { defaultArgs }) }, env);
  const run = await work.run('d', DATE);
  return { task: run.task('t'), events, work };
}

const HIVE = `new HiveOperator({ dag, taskId: 't', hql: 'insert 1' })`;

test.each([
  ['HiveOperator', HIVE],
  ['SparkSqlOperator', `new SparkSqlOperator({ dag, taskId: 't', sql: 'insert 1' })`],
])('%s closes the session of a dropped connection before its retry', async (_, source) => {
  const { task, events } = await runAfterDrop(source);
  expect(task).toMatchObject({ state: 'success', tries: 2 });
  expect(events).toEqual([
    'run in session 1',
    'close session 1',
    'run in session 2',
    'close session 2',
  ]);
});

test('a task is retried when the server no longer knows its session', async () => {
  const { task } = await runAfterDrop(HIVE, refusal('Invalid SessionHandle: SessionHandle [ff]'));
  expect(task).toMatchObject({ state: 'success', tries: 2 });
});

test('a YARN that is down does not hold up the retry once the server has closed the session', async () => {
  const env = { HOWDAH_CONN_YARN_DEFAULT: `yarn://127.0.0.1:${await closedPort()}` };
  const { task, work } = await runAfterDrop(HIVE, undefined, env);
  expect(task).toMatchObject({ state: 'success', tries: 2 });
  const { stdout } = await work.howdah(['tasks', 'logs', 'd', 't', ...DATE, '--try', '1']);
  expect(stdout).toContain("An application may be left in YARN's queue");
});

test('no retry starts beside a session whose end the server will not confirm', async () => {
  const { task, events } = await runAfterDrop(HIVE, refusal('Out of memory'));
  expect(task).toMatchObject({ state: 'failed', tries: 1 });
  expect(task.note).toMatch(/may still be running.*did not confirm.*Out of memory/s);
  expect(events).toEqual(['run in session 1', 'close session 1']);
});

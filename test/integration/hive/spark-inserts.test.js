import { expect, test } from 'vitest';
import { runHiveScript } from '../../../src/clients/hive/index.ts';
import { hiveStub, page, refusal } from './stub.js';

const PLAN =
  'InsertIntoHadoopFsRelationCommand hdfs://a/t, false, ORC, [serialization.format=1], Append, `db`.`t`';

/** What a Spark server is sent for an insert that it refuses. */
async function sentFor(singleSession) {
  let values = [];
  const stub = await hiveStub({
    GetInfo: () => ({ infoValue: { stringValue: 'Spark SQL' } }),
    ExecuteStatement({ statement }) {
      const [, name] = /^SET ([\w.]+)$/.exec(statement) ?? [];
      const value = name?.endsWith('singleSession') ? singleSession : true;
      values = /convertInserting\w+$|singleSession$/.test(statement) ? [`${name}=${value}`] : [];
      if (statement.startsWith('EXPLAIN')) values = [PLAN];
      return statement.startsWith('INSERT') ? refusal('No room') : undefined;
    },
    FetchResults: ({ fetchType }) => page(fetchType === 1 ? [] : values.splice(0)),
  });
  await expect(runHiveScript(stub.connection, 'INSERT INTO t SELECT 1')).rejects.toThrow('No room');
  return stub.requests('ExecuteStatement').map(({ statement }) => statement);
}
const changes = (sent) => sent.flatMap((text) => /convertInserting\w+=(\w+)/.exec(text)?.[1] ?? []);

test("the choice of Hive's writer is undone when the insert fails", async () => {
  expect(changes(await sentFor(false))).toEqual(['false', 'false', 'true', 'true']);
});

test('with singleSession, an insert takes the lock and changes no setting', async () => {
  const sent = await sentFor(true);
  expect(changes(sent)).toEqual([]);
  expect(sent).toContainEqual(expect.stringContaining('CREATE GLOBAL TEMPORARY VIEW howdah_lock_'));
});

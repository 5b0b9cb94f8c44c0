import { expect, test } from 'vitest';
import { requestsFor } from '../../src/clients/spark/sql-requests.ts';
import { splitStatements } from '../../src/core/hiveql/statements.ts';

const job = { conf: { 'spark.a': '${env:HOME}' }, envVars: { DAY: '5', NESTED: '${env:HOME}' } };
const requests = (script) => requestsFor(splitStatements(script), job);

test('a name in envVars is replaced before spark-sql sees it', async () => {
  expect(await requests("SELECT '${env:DAY}'")).toEqual([{ text: "SELECT '5'", serves: 0 }]);
});

test.each(['env:HOME', 'env:NESTED', 'env:constructor', 'spark.a'])(
  "${%s} cannot read the worker's environment",
  (name) => expect(requests(`SELECT '\${${name}}'`)).rejects.toThrow('Give the value in envVars'),
);

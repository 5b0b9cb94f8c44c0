import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { parseConnection } from '../../../src/core/connections/index.ts';
import { secretsOfUnparsable } from '../../../src/core/connections/secrets.ts';
import { UsageError } from '../../../src/core/errors.ts';

const { cases } = JSON.parse(
  readFileSync(new URL('../../fixtures/airflow/connections.json', import.meta.url)),
);

/** Airflow refuses or misreads these, though each has one obvious meaning. */
const OBVIOUS = {
  'underscore-scheme': { connType: 'hive_cli', host: 'hive.example.com', port: 10000 },
  'spark-double-scheme': { connType: 'spark', host: 'spark://master.example.com', port: 7077 },
  'comma-hosts-ports': { host: 'zk1.example.com:2181,zk2.example.com:2181', port: null },
};

test.each(cases.filter((c) => c.parsed && !OBVIOUS[c.id]))(
  '$id is read as Airflow reads it',
  (c) => {
    expect(parseConnection('c', c.input)).toEqual({ connId: 'c', ...c.parsed });
  },
);

test.each(cases.filter((c) => c.error && !OBVIOUS[c.id]))('$id is refused', (c) => {
  expect(() => parseConnection('c', c.input)).toThrow(UsageError);
});

test.each([
  ...cases.filter((c) => OBVIOUS[c.id]).map((c) => [c.input, OBVIOUS[c.id]]),
  ['spark://local[*]', { host: 'local[*]', port: null }],
  ['spark://local[2,3]?queue=a', { host: 'local[2,3]', extra: { queue: 'a' } }],
  ['spark://k8s://https://api:6443', { host: 'k8s://https://api', port: 6443 }],
  ['webhdfs://[::1]', { host: '::1', port: null }],
  ['webhdfs://[::1]:1,[::2]:2', { host: '[::1]:1,[::2]:2', port: null }],
  [' HDFS://nn:9870\n', { connType: 'hdfs', host: 'nn', port: 9870 }],
  ['mysql://etl:100%:x@db', { login: 'etl', password: '100%:x' }],
  ['ssh://edge:22?user=a@b&url=http://c', { extra: { user: 'a@b', url: 'http://c' } }],
  ['http://api?token=12345678901234567890', { extra: { token: '12345678901234567890' } }],
  ['{"conn_type": " WebHDFS"}', { connType: 'webhdfs' }],
  ['{"uri": "yarn://rm:8088", "description": "x"}', { connType: 'yarn', port: 8088 }],
  ['{"host": "h", "port": "", "extra": {}}', { connType: 'generic', port: null, extra: null }],
])('%j has its obvious meaning', (text, fields) => {
  expect(parseConnection('c', text)).toMatchObject(fields);
});

test.each([
  ['mysql://etl:hunter2/x@db', /%2F/, 'hunter2/x'],
  ['mysql://etl:123/hunter2@db', /%2F/, '123/hunter2'],
  ['mysql://etl:123?hunter2@db', /%3F/, '123?hunter2'],
  ['mysql://etl:x@y#hunter2@db', /%23/, 'x@y#hunter2'],
  ['mysql://etl:hunter2', /port/, 'hunter2'],
  ['etl:hunter2@db', /neither a URI/, 'hunter2'],
  ['jdbc:mysql://h:3306/d?password=hunter2', /JDBC/, 'hunter2'],
  ['mysql://db?__extra__={"password":"hunter2"', /extra is not valid JSON/, 'hunter2'],
  ['{"password": hunter2}', /not valid JSON/, 'hunter2'],
  ['{"extra": "{\\"token\\": \\"hunter2\\""}', /extra is not valid JSON/, 'hunter2'],
  ['{"password": "hunter2", "shema": "x"}', /"shema". Did you mean "schema"/, 'hunter2'],
  ['{"password": "hunter2", "uri": "a://b"}', /both a URI and a password/, 'hunter2'],
])('%j is refused without showing its password, which is still masked', (text, cause, password) => {
  let error;
  try {
    parseConnection('c', text);
  } catch (thrown) {
    error = thrown;
  }
  expect(error.message).toMatch(cause);
  expect(inspect(error)).not.toContain('hunter2');
  expect(secretsOfUnparsable(text)).toContain(password);
});

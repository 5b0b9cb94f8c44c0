import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { parsePlace } from '../../../dist/src/sync/place.js';

const ssh = (user, hosts, path) => ({ kind: 'ssh', user, hosts, path });

test.each([
  ['dags/', { kind: 'local', path: resolve('dags') }],
  ['./a:b', { kind: 'local', path: resolve('a:b') }],
  ['hdfs:///apps/dags/', { kind: 'hdfs', path: '/apps/dags' }],
  ['HDFS://nn:8020/100% a', { kind: 'hdfs', path: '/100% a', host: 'nn:8020' }],
  ['ssh:///srv/dags', ssh(undefined, [], '/srv/dags')],
  ['ssh://etl@a:2222, [::1],a:2222/x@y:z/', ssh('etl', ['a:2222', '[::1]'], '/x@y:z')],
  ['ssh://me@corp@master:/dags', ssh('me@corp', ['master'], '/dags')],
  ['etl@master:/srv/dags', ssh('etl', ['master'], '/srv/dags')],
])('%s is a place', (text, place) => {
  expect(parsePlace(text, '--from')).toEqual(place);
});

test.each(['', ' ', 'master:dags', 'master:~/dags', 'ssh://master', 's3://bucket/dags'])(
  '%j is refused',
  (text) => expect(() => parsePlace(text, '--from')).toThrow(/^--from (is empty|must be a folder)/),
);

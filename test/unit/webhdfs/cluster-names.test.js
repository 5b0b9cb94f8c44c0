import { expect, test } from 'vitest';
import { isNamed, namesIn } from '../../../src/clients/webhdfs/cluster-names.ts';

const SITE = {
  'dfs.nameservices': 'prod, prod2',
  'dfs.namenode.http-address': '0.0.0.0:9870',
  'dfs.namenode.rpc-address.prod.a': 'nn1.example.com:8020',
  'dfs.namenode.rpc-address.prod.b': 'nn2.example.com:8020',
  'dfs.namenode.rpc-address.prod2.a': 'nn1.dr.example.com:8020',
};
const namesOf = (settings) => namesIn(new Map(Object.entries(settings)));

test.each([
  ['a NameNode', { 'dfs.nameservice.id': 'prod', 'fs.defaultFS': 'hdfs://nn1.example.com:8020' }],
  ['HttpFS', { 'fs.defaultFS': 'hdfs://prod/' }],
])("the settings of %s tell its cluster's names from another's", (_, settings) => {
  const names = namesOf({ ...SITE, ...settings });
  const own = ['prod', 'PROD:8020', 'nn2.example.com', 'NN2.example.com:9870', 'etl@nn1:8020'];
  const others = ['prod2', 'nn1.dr.example.com:8020', 'nn1.example.com:9000', 'nn3', '0'];
  expect([...own, ...others].filter((each) => isNamed(each, names))).toEqual(own);
});

test('a default file system without a port has the usual one', () => {
  expect(isNamed('master:8020', namesOf({ 'fs.defaultFS': 'hdfs://master' }))).toBe(true);
});

test('settings that name no cluster tell nothing', () => {
  expect(namesOf({ 'fs.defaultFS': 'file:///' })).toBeUndefined();
});

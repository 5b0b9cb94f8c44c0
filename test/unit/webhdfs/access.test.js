import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  inheritedFrom,
  limitedBy,
  readerBitsOf,
} from '../../../src/clients/webhdfs/access-rules.ts';
import { parseUmask } from '../../../src/clients/webhdfs/server-settings.ts';

const GROUPS = ['g', 'h', 'i'];
const letters = fc.constantFrom('---', 'r--', 'rw-', 'r-x', 'rwx', '--x');
const named = fc.subarray(['user:u', 'user:v', 'group:g', 'group:h'], { minLength: 1 });
const acl = named.chain((names) =>
  fc.tuple(...[...names, 'group:'].map((name) => letters.map((each) => `${name}:${each}`))),
);
const access = fc.record({
  mode: fc.nat(0o777),
  group: fc.constantFrom(...GROUPS),
  acl: fc.oneof(fc.constant([]), acl),
});
const person = fc.record({
  user: fc.constantFrom('u', 'v', 'w'),
  groups: fc.subarray(GROUPS),
  right: fc.nat(2),
});

/** The check that the HDFS Permissions Guide describes, for someone who is not the owner. */
function may({ user, groups, right }, { mode, group, acl }) {
  const [inMask, inOther] = [mode & (0o40 >> right), mode & (0o4 >> right)].map(Boolean);
  const entries = (acl.length > 0 ? acl : ['group::rwx']).map((entry) => entry.split(':'));
  const own = entries.filter(([type, name]) => type === 'user' && name === user);
  const shared = entries.filter(
    ([type, name]) => type === 'group' && groups.includes(name || group),
  );
  const deciding = own.length > 0 ? own : shared;
  return deciding.length > 0
    ? inMask && deciding.some((entry) => entry[2][right] !== '-')
    : inOther;
}

const SEEDED = { seed: 5, numRuns: 5000 };

test('a limited access gives nobody a right that either side withholds', () => {
  const holds = (a, b, who) => !may(who, limitedBy(a, b)) || (may(who, a) && may(who, b));
  fc.assert(fc.property(access, access, person, holds), SEEDED);
});

test('an access is unchanged by itself, and by one that is open to all', () => {
  const isUnchanged = (a) => {
    expect(limitedBy(a, a)).toEqual(a);
    expect(limitedBy(a, { mode: 0o777, group: 'x', acl: [] })).toEqual(a);
  };
  fc.assert(fc.property(access, isUnchanged), { ...SEEDED, numRuns: 500 });
});

test.each([
  [0o644, [], false, 0o777],
  [0o640, [], false, 0o770],
  [0o640, ['user:u:r--', 'group::---'], false, 0o700],
  [0o644, ['user:u:---', 'group::r--'], false, 0o700],
  [0o754, [], true, 0o770],
])('the readers of mode %o with %j', (mode, acl, isFolder, bits) => {
  expect(readerBitsOf({ mode, group: 'g', acl }, isFolder)).toBe(bits);
});

test('something new gets the default ACL of its folder, or else the umask', () => {
  const defaults = ['user::rwx', 'user:u:rwx', 'group::r-x', 'mask::rwx', 'other::---'].map(
    (entry) => `default:${entry}`,
  );
  const folder = { mode: 0o777, group: 'g', acl: [] };
  const entries = ['user:u:rwx', 'group::r-x'];

  expect(inheritedFrom(folder, false, 0o027)).toEqual({ ...folder, mode: 0o640 });
  expect(inheritedFrom({ ...folder, acl: defaults }, false, 0o077)).toEqual({
    ...folder,
    mode: 0o660,
    acl: entries,
  });
  expect(inheritedFrom({ ...folder, acl: defaults }, true, 0o077)).toEqual({
    ...folder,
    mode: 0o770,
    acl: [...entries, ...defaults],
  });
});

test.each([
  ['027', 0o027],
  ['u=rwx,g=rx,o=', 0o027],
  ['a=rx', 0o022],
  ['', 0],
])('reads the umask %j', (text, umask) => {
  expect(parseUmask(text)).toBe(umask);
});

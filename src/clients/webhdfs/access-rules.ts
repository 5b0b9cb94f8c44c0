import { type Access, isDefaultEntry, lettersOf } from './access.ts';

// Sums over modes and ACLs, as HDFS checks them: a named user's entry counts first, then those of
// the user's groups, and `other` only for someone in none of them.

const ALL = 0o7;

/** What each may do, after the mask. `groups` has the owning group too. */
interface Grants {
  users: Map<string, number>;
  groups: Map<string, number>;
  other: number;
}

interface AclEntry {
  type: string;
  name: string;
  bits: number;
}

function parseEntry(text: string): AclEntry {
  const [type = '', name = '', letters = ''] = text.replace(/^default:/, '').split(':');
  const bits = [...letters].reduce((sum, letter) => sum * 2 + Number(letter !== '-'), 0);
  return { type, name, bits };
}

function formatEntry({ type, name, bits }: AclEntry): string {
  return `${type}:${name}:${lettersOf(bits)}`;
}

function accessEntriesOf({ acl }: Access): AclEntry[] {
  return acl.filter((entry) => !isDefaultEntry(entry)).map(parseEntry);
}

function grantsOf(access: Access): Grants {
  const mask = (access.mode >> 3) & ALL;
  const entries = accessEntriesOf(access);
  const grants: Grants = { users: new Map(), groups: new Map(), other: access.mode & ALL };
  if (entries.length === 0) grants.groups.set(access.group, mask);
  for (const { type, name, bits } of entries) {
    const [holders, key] = [type === 'user' ? grants.users : grants.groups, name || access.group];
    holders.set(key, (holders.get(key) ?? 0) | (bits & mask));
  }
  return grants;
}

/** What all the entries allow, but for those whose names are in `except`. */
function leastOf(holders: Map<string, number>, except?: Map<string, number>): number {
  return [...holders].reduce(
    (least, [name, bits]) => (except?.has(name) ? least : least & bits),
    ALL,
  );
}

/** Changes what each entry allows, the owner's aside. The mask shrinks with the entries. */
function mapGrants(access: Access, change: (entry: AclEntry) => number): Access {
  const mask = (access.mode >> 3) & ALL;
  const entries = accessEntriesOf(access);
  const owning = { type: 'group', name: '', bits: mask };
  const changed = (entries.length > 0 ? entries : [owning]).map((entry) => {
    const bits = change({ ...entry, name: entry.name || access.group, bits: entry.bits & mask });
    return bits === (entry.bits & mask) ? entry : { ...entry, bits };
  });
  const isSame = changed.every((entry, at) => entry === (entries[at] ?? owning));
  const union = changed.reduce(
    (sum, entry, at) => sum | (entry === entries[at] ? entry.bits & mask : entry.bits),
    0,
  );
  const other = change({ type: 'other', name: '', bits: access.mode & ALL });
  return {
    mode: (access.mode & ~0o77) | ((isSame ? mask : union) << 3) | other,
    group: access.group,
    acl: [
      ...(entries.length > 0 ? changed.map(formatEntry) : []),
      ...access.acl.filter(isDefaultEntry),
    ],
  };
}

/**
 * `access`, less whatever it could give someone that `limit` does not. It is not known who is in
 * which group, so each entry keeps only what all whom it may cover are sure to have.
 */
export function limitedBy(access: Access, limit: Access): Access {
  const [own, { users, groups, other }] = [grantsOf(access), grantsOf(limit)];
  const anyGroup = other & leastOf(groups);
  const otherUsers = leastOf(users, own.users);
  return mapGrants(access, ({ type, name, bits }) => {
    if (type === 'user') return bits & (users.get(name) ?? anyGroup);
    if (type === 'group') return bits & otherUsers & (groups.get(name) ?? anyGroup);
    return bits & otherUsers & other & leastOf(groups, own.groups);
  });
}

/** As a limit, it lets those who can read a file or folder keep everything, and others nothing. */
export function readersOf(access: Access, isFolder: boolean): Access {
  const needed = isFolder ? 0o5 : 0o4;
  return mapGrants(access, ({ bits }) => ((bits & needed) === needed ? ALL : 0));
}

/** The same limit as mode bits, for a file system that has other users and groups. */
export function readerBitsOf(access: Access, isFolder: boolean): number {
  const open = { mode: 0o777, group: access.group, acl: [] };
  return limitedBy(open, readersOf(access, isFolder)).mode;
}

/** What HDFS gives something new in a folder: its group, and its default ACL or else the umask. */
export function inheritedFrom(parent: Access, isFolder: boolean, umask: number): Access {
  const { group } = parent;
  const full = isFolder ? 0o777 : 0o666;
  const defaults = parent.acl.filter(isDefaultEntry);
  if (defaults.length === 0) return { mode: full & ~umask, group, acl: [] };

  const entries = defaults.map(parseEntry);
  const unnamed = (wanted: string): number | undefined =>
    entries.find(({ type, name }) => type === wanted && !name)?.bits;
  const mask = unnamed('mask');
  const [user = 0, middle = 0, other = 0] = [
    unnamed('user'),
    mask ?? unnamed('group'),
    unnamed('other'),
  ];
  const extended =
    mask === undefined ? [] : entries.filter(({ type, name }) => name || type === 'group');
  return {
    mode: ((user << 6) | (middle << 3) | other) & full,
    group,
    acl: [...extended.map(formatEntry), ...(isFolder ? defaults : [])],
  };
}

export function isSameAccess(a: Access, b: Access): boolean {
  return a.mode === b.mode && a.group === b.group && a.acl.join() === b.acl.join();
}

/** As in `640 analysts` or `640 analysts, with an ACL`. */
export function describeAccess({ mode, group, acl }: Access): string {
  return `${mode.toString(8).padStart(3, '0')} ${group}${acl.length > 0 ? ' with an ACL' : ''}`;
}

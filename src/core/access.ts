import { DAY } from './duration.ts';

export const LONGEST_TOKEN_MS = 3650 * DAY;

/** Each role may do all that those before it may. */
export const USER_ROLES = ['viewer', 'operator', 'editor', 'approver', 'admin'] as const;
export type UserRole = (typeof USER_ROLES)[number];

/** Users and connections belong to no DAG, so `admin` cannot be granted on one. */
export const GRANT_ROLES = ['viewer', 'operator', 'editor', 'approver'] as const;

export interface Grant {
  /** A DAG id, or the start of one followed by `*`. */
  dags: string;
  role: (typeof GRANT_ROLES)[number];
}

/** A role that holds everywhere, if any, and roles that hold on some DAGs. */
export interface Rights {
  role: UserRole | null;
  grants: Grant[];
}

function covers({ dags }: Grant, dagId: string): boolean {
  return dags.endsWith('*') ? dagId.startsWith(dags.slice(0, -1)) : dags === dagId;
}

/** Every role that these rights amount to on a DAG or, without one, everywhere. */
export function rolesOf({ role, grants }: Rights, dagId?: string): UserRole[] {
  const granted = grants.filter((grant) => dagId !== undefined && covers(grant, dagId));
  const held = [role, ...granted.map((grant) => grant.role)];
  const highest = USER_ROLES.findLastIndex((each) => held.includes(each));
  return USER_ROLES.slice(0, highest + 1);
}

export function actsAs(rights: Rights, role: UserRole, dagId?: string): boolean {
  return rolesOf(rights, dagId).includes(role);
}

import { formatInstant } from '../../core/dates.ts';
import { ConflictError, NotFoundError, UsageError } from '../../core/errors.ts';
import { instantOrNull } from '../../scheduler/actions/run-view.ts';
import type { Deed } from '../../store/audit.ts';
import {
  type Credential,
  deleteCredential,
  issueCredential,
  listTokens,
} from '../../store/credentials.ts';
import type { Db } from '../../store/tables.ts';
import type { IssuedToken, Token } from '../schemas/index.ts';
import { readUser } from './users.ts';

const MOST_PER_USER = 100;

export function viewToken({ id, username, name, ...times }: Credential): Token {
  return {
    id,
    username,
    name,
    createdAt: formatInstant(times.createdAt),
    expiresAt: instantOrNull(times.expiresAt),
    lastUsedAt: instantOrNull(times.lastUsedAt),
  };
}

export async function issueToken(
  tx: Db,
  wanted: Pick<Credential, 'username' | 'name' | 'expiresAt'>,
  now: number,
): Promise<IssuedToken> {
  if (!/^\P{Cc}{1,250}$/u.test(wanted.name)) {
    throw new UsageError("A token's name is 1 to 250 characters, on one line.");
  }
  const { username } = await readUser(tx, wanted.username);
  if ((await listTokens(tx, username)).length >= MOST_PER_USER) {
    throw new ConflictError(`"${username}" has ${MOST_PER_USER} tokens. Revoke one first.`);
  }
  const issued = await issueCredential(tx, { ...wanted, username, kind: 'token' }, now);
  return { ...viewToken(issued.credential), token: issued.secret };
}

/** With an `owner`, the tokens of others are as good as absent. */
export async function revokeToken(tx: Db, id: string, owner?: string): Promise<Token> {
  const token = (await listTokens(tx, owner)).find((each) => each.id === id);
  // The text is not repeated: it may be the token itself, given in place of its id.
  if (!token) throw new NotFoundError('There is no token with that id.');
  await deleteCredential(tx, id);
  return viewToken(token);
}

/** What the audit log keeps of a token. */
export function tokenDeed({ id, username, name, expiresAt }: Token): Omit<Deed, 'action'> {
  return { target: name, details: { id, username, expiresAt } };
}

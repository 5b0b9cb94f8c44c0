import { actsAs } from '../../core/access.ts';
import { listTokens } from '../../store/credentials.ts';
import { issueToken, revokeToken, tokenDeed, viewToken } from '../accounts/tokens.ts';
import { foldName } from '../accounts/users.ts';
import type { Caller } from '../caller.ts';
import { requireRole } from '../guard.ts';
import { pageFrom } from '../paging.ts';
import { route } from '../route.ts';
import { IssuedToken, NewToken, Nothing, pageOf, Token, TokenQuery } from '../schemas/index.ts';

/** Whose tokens are meant. Undefined, for all, is only for an admin. */
function ownerFor({ user }: Caller, named?: string): string | undefined {
  if (named === undefined) return actsAs(user, 'admin') ? undefined : user.username;
  if (foldName(named) !== user.username) requireRole(user, 'admin');
  return foldName(named);
}

export const tokenRoutes = [
  route({
    id: 'token.list',
    at: 'GET /tokens',
    summary: "List one's API tokens or, as an admin, everyone's",
    needs: 'login',
    query: TokenQuery,
    returns: pageOf(Token),
    handle: async ({ db, caller, query }) =>
      pageFrom((await listTokens(db, ownerFor(caller, query.username))).map(viewToken), query),
  }),
  route({
    id: 'token.add',
    at: 'POST /tokens',
    summary: 'Make an API token. One made with a token expires no later than it',
    needs: 'login',
    body: NewToken,
    status: 201,
    returns: IssuedToken,
    async handle({ caller, body: { name, expiresIn, ...body }, now, change }) {
      const username = ownerFor(caller, body.username) ?? caller.user.username;
      const { kind, expiresAt: ownEnd } = caller.credential;
      const end = Math.min(
        now + (expiresIn ?? Infinity) * 1000,
        (kind === 'token' && ownEnd) || Infinity,
      );
      const expiresAt = end === Infinity ? null : end;
      return change<IssuedToken>(
        (tx) => issueToken(tx, { username, name, expiresAt }, now),
        tokenDeed,
      );
    },
  }),
  route({
    id: 'token.revoke',
    at: 'DELETE /tokens/:id',
    summary: 'Revoke an API token',
    needs: 'login',
    returns: Nothing,
    async handle({ caller, params, change }) {
      await change((tx) => revokeToken(tx, params.id, ownerFor(caller)), tokenDeed);
    },
  }),
];

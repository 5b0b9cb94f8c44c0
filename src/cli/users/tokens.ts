import { LONGEST_TOKEN_MS } from '../../core/access.ts';
import { DAY } from '../../core/duration.ts';
import { UsageError } from '../../core/errors.ts';
import { issueToken, revokeToken, tokenDeed, viewToken } from '../../server/accounts/tokens.ts';
import { readUser } from '../../server/accounts/users.ts';
import type { IssuedToken, Token } from '../../server/schemas/index.ts';
import { listTokens } from '../../store/credentials.ts';
import { audited } from '../audit.ts';
import { withHome } from '../home.ts';
import { formatTable, report, say } from '../output.ts';

interface Options {
  json?: boolean;
}

export function list(name: string | undefined, { json }: Options): Promise<void> {
  return withHome(async ({ store: { db } }) => {
    const owner = name === undefined ? undefined : (await readUser(db, name)).username;
    const tokens = (await listTokens(db, owner)).map(viewToken);
    const rows = tokens.map(({ id, username, name, expiresAt, lastUsedAt }) => [
      ...[id, username, name],
      ...[expiresAt ?? 'never', lastUsedAt ?? 'never'],
    ]);
    const table = formatTable([['ID', 'USER', 'NAME', 'EXPIRES', 'LAST USED'], ...rows]);
    report(json, tokens, tokens.length > 0 ? table : 'There are no tokens.');
  });
}

export async function add(
  username: string,
  name: string,
  { json, expiresIn }: Options & { expiresIn?: number },
): Promise<void> {
  if (expiresIn !== undefined && (expiresIn === 0 || expiresIn > LONGEST_TOKEN_MS)) {
    throw new UsageError(`--expires-in is above 0, and ${LONGEST_TOKEN_MS / DAY}d at most.`);
  }
  const issued = await withHome((home) =>
    audited<IssuedToken>(
      home,
      (token) => ({ action: 'token.add', ...tokenDeed(token) }),
      (tx, now) =>
        issueToken(tx, { username, name, expiresAt: expiresIn ? now + expiresIn : null }, now),
    ),
  );
  report(json, issued, issued.token);
  say('The token is shown only now. Send it as: Authorization: Bearer TOKEN');
}

export async function revoke(id: string, { json }: Options): Promise<void> {
  const { name, username } = await withHome((home) =>
    audited<Token>(
      home,
      (token) => ({ action: 'token.revoke', ...tokenDeed(token) }),
      (tx) => revokeToken(tx, id),
    ),
  );
  report(json, { revoked: id }, `Revoked the token "${name}" of "${username}".`);
}

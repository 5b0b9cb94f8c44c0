import type { CookieSerializeOptions } from '@fastify/cookie';
import { rolesOf } from '../../core/access.ts';
import { DAY } from '../../core/duration.ts';
import { UsageError } from '../../core/errors.ts';
import { version } from '../../core/version.ts';
import { addAuditEntry } from '../../store/audit.ts';
import {
  deleteCredential,
  deleteExpiredSessions,
  issueCredential,
} from '../../store/credentials.ts';
import { findUser, updateUser } from '../../store/users.ts';
import { hashPassword } from '../accounts/passwords.ts';
import { foldName, setPassword, viewUser } from '../accounts/users.ts';
import { type Caller, csrfTokenOf, SESSION_COOKIE } from '../caller.ts';
import { ApiError } from '../errors.ts';
import { type Call, route } from '../route.ts';
import { Login, Nothing, PasswordChange, Session } from '../schemas/index.ts';

const SESSION_MS = 7 * DAY;

function viewSession({ user, csrfToken }: Omit<Caller, 'credential'>): Session {
  return { user: viewUser(user), actsAs: rolesOf(user), csrfToken, version };
}

function cookieOptions({ request, settings }: Omit<Call, 'caller'>): CookieSerializeOptions {
  // The browser's own word for it counts too, for a proxy that was not named as trusted.
  const secure = request.protocol === 'https' || /^https:/.test(request.headers.origin ?? '');
  return { httpOnly: true, sameSite: 'strict', path: settings.pathPrefix || '/', secure };
}

async function logIn(call: Omit<Call<unknown, unknown, Login>, 'caller'>): Promise<Session> {
  const { backend, db, doorkeeper, request, reply, body } = call;
  const name = foldName(body.username);
  const user = await findUser(db, name);
  const isAdmitted = await doorkeeper.admits(reply, { name, password: body.password, user });
  // An unknown name is not kept: it may be a password, typed into the wrong field.
  const actor = {
    actor: user?.username ?? '(unknown)',
    via: 'session',
    address: request.ip,
  } as const;
  const session = await backend.store.write(async (tx, now) => {
    // The password may have been reset while it was checked.
    const isIn = isAdmitted && (await findUser(tx, name))?.passwordHash === user?.passwordHash;
    const outcome = isIn ? 'done' : 'refused';
    await addAuditEntry(tx, { ...actor, action: 'session.login', outcome }, now);
    if (!isIn) return undefined;
    await deleteExpiredSessions(tx, now);
    await updateUser(tx, name, { lastLoginAt: now });
    const expiresAt = now + SESSION_MS;
    return issueCredential(tx, { kind: 'session', username: name, name: '', expiresAt }, now);
  });
  if (!user || !session) throw new ApiError('unauthenticated', 'The name or password is wrong.');
  const { secret, credential } = session;
  reply.setCookie(SESSION_COOKIE, secret, { ...cookieOptions(call), maxAge: SESSION_MS / 1000 });
  const csrfToken = csrfTokenOf(secret);
  return viewSession({ user: { ...user, lastLoginAt: credential.createdAt }, csrfToken });
}

export const sessionRoutes = [
  route({
    id: 'session.login',
    at: 'POST /session',
    summary: 'Log in, and get a cookie',
    needs: 'nothing',
    body: Login,
    bodyLimit: 8 * 1024,
    returns: Session,
    handle: logIn,
  }),
  route({
    id: 'session.show',
    at: 'GET /session',
    summary: 'Who is calling',
    needs: 'login',
    returns: Session,
    handle: ({ caller }) => Promise.resolve(viewSession(caller)),
  }),
  route({
    id: 'session.logout',
    at: 'DELETE /session',
    summary: 'Log out',
    needs: 'login',
    returns: Nothing,
    async handle(call) {
      const { kind, id } = call.caller.credential;
      if (kind === 'token') throw new UsageError('A token has no session. Revoke it instead.');
      await call.change((tx) => deleteCredential(tx, id));
      call.reply.clearCookie(SESSION_COOKIE, cookieOptions(call));
    },
  }),
  route({
    id: 'session.password',
    at: 'PUT /session/password',
    summary: "Change one's own password, which ends one's other sessions",
    needs: 'login',
    body: PasswordChange,
    returns: Nothing,
    async handle({ caller: { user, credential }, body, doorkeeper, reply, change, record }) {
      const name = user.username;
      if (!(await doorkeeper.admits(reply, { name, password: body.current, user }))) {
        await record({ outcome: 'refused' });
        throw new UsageError('The current password is wrong.');
      }
      const passwordHash = await hashPassword(body.password);
      await change((tx) => setPassword(tx, name, { passwordHash, keptSession: credential.id }));
    },
  }),
];

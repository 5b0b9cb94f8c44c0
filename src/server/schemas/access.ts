import { z } from 'zod';
import { GRANT_ROLES, LONGEST_TOKEN_MS } from '../../core/access.ts';
import { SECOND } from '../../core/duration.ts';
import { AnyObject, Instant, Name, Paging, Role, SearchText } from './basics.ts';

export const Grant = z.strictObject({
  dags: Name.describe('A DAG id, or the start of one followed by *.'),
  role: z.enum(GRANT_ROLES),
});
export type Grant = z.infer<typeof Grant>;

const Password = z.string().max(1000).meta({ format: 'password' });

const rights = {
  role: Role.nullable().describe('Holds everywhere. With null, the user has only the grants.'),
  grants: z.array(Grant).max(1000),
};

export const User = z
  .object({
    username: z.string(),
    ...rights,
    createdAt: Instant,
    lastLoginAt: Instant.nullable(),
  })
  .meta({ id: 'User' });
export type User = z.infer<typeof User>;

export const NewUser = z.strictObject({
  username: Name,
  role: rights.role,
  grants: rights.grants.default([]),
  password: Password.optional().describe('Left out, one is generated.'),
});
export type NewUser = z.input<typeof NewUser>;

export const UserChange = z.strictObject(rights).partial();
export type UserChange = z.input<typeof UserChange>;

export const PasswordReset = NewUser.pick({ password: true });
export type PasswordReset = z.input<typeof PasswordReset>;

export const UserWithPassword = z.object({
  ...User.shape,
  generatedPassword: z.string().nullable().describe('Shown this once.'),
});
export type UserWithPassword = z.infer<typeof UserWithPassword>;

export const Login = z.strictObject({ username: Name, password: Password });
export type Login = z.input<typeof Login>;

export const PasswordChange = z.strictObject({ current: Password, password: Password });
export type PasswordChange = z.input<typeof PasswordChange>;

export const Session = z
  .object({
    user: User,
    actsAs: z.array(Role).describe("The user's role, and every lesser one."),
    csrfToken: z
      .string()
      .nullable()
      .describe('Send it as X-CSRF-Token with every change. Null under an API token.'),
    version: z.string().describe("Howdah's version."),
  })
  .meta({ id: 'Session' });
export type Session = z.infer<typeof Session>;

export const Token = z
  .object({
    id: z.string(),
    username: z.string(),
    name: z.string(),
    createdAt: Instant,
    expiresAt: Instant.nullable(),
    lastUsedAt: Instant.nullable(),
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof Token>;

export const TokenQuery = Paging.extend({
  username: Name.optional().describe('An admin sees the tokens of every user, or of this one.'),
});

export const NewToken = z.strictObject({
  name: Name.describe('What it is for.'),
  expiresIn: z
    .number()
    .int()
    .min(1)
    .max(LONGEST_TOKEN_MS / SECOND)
    .nullable()
    .default(null)
    .describe('In seconds.'),
  username: Name.optional().describe('An admin may make a token for another user.'),
});
export type NewToken = z.input<typeof NewToken>;

export const IssuedToken = z.object({
  ...Token.shape,
  token: z.string().describe('Shown this once.'),
});
export type IssuedToken = z.infer<typeof IssuedToken>;

export const AuditEntry = z
  .object({
    id: z.number(),
    at: Instant,
    actor: z.string().describe("A user or, for a command, the machine's account."),
    via: z.enum(['session', 'token', 'cli']),
    address: z.string().nullable(),
    action: z.string().describe('Such as dag.trigger, task.clear or connection.save.'),
    outcome: z.enum(['done', 'refused']),
    dagId: z.string().nullable(),
    target: z.string().nullable().describe('The run, connection, user, … that it was done to.'),
    details: AnyObject,
  })
  .meta({ id: 'AuditEntry' });
export type AuditEntry = z.infer<typeof AuditEntry>;

export const AuditQuery = Paging.extend({
  actor: Name.optional(),
  dagId: Name.optional(),
  q: SearchText.optional().describe('Text in the actor, action, DAG id or target.'),
});
export type AuditQuery = z.input<typeof AuditQuery>;

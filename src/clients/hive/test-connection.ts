import type { Connection } from '../../core/connections/connection.ts';
import { withSession } from './connect.ts';
import { hiveSettings } from './settings.ts';
import { useSchema } from './task-session.ts';

/** Logs in and enters the connection's schema. Says what answered, or rejects with the cause. */
export async function testHive(connection: Connection, env: NodeJS.ProcessEnv): Promise<string> {
  const settings = await hiveSettings(connection, env);
  return withSession(settings, {}, async (session) => {
    await useSchema(session, settings.schema);
    const registration = session.discovered?.registration;
    const used = registration && (await settings.discovery?.settingsFor(registration));
    const { kerberos, username, proxyUser } = used ?? settings;
    const login = kerberos ? (kerberos.principal ?? "the Kerberos ticket's owner") : username;
    const who = proxyUser ? `${proxyUser} (through ${login})` : login;
    return `${await session.product()} at ${session.server}, as ${who}`;
  });
}

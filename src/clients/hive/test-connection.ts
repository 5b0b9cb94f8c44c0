import type { Connection } from '../../core/connections/connection.ts';
import { withSession } from './connect.ts';
import { hiveSettings } from './settings.ts';
import { useSchema } from './task-session.ts';

/** Logs in and enters the connection's schema. Says what answered, or rejects with the cause. */
export async function testHive(connection: Connection, env: NodeJS.ProcessEnv): Promise<string> {
  const settings = await hiveSettings(connection, env);
  return withSession(settings, {}, async (session) => {
    await useSchema(session, connection.schema);
    const { kerberos, username } = settings;
    const who = kerberos ? (kerberos.principal ?? "the Kerberos ticket's owner") : username;
    return `${await session.product()} at ${session.server}, as ${who}`;
  });
}

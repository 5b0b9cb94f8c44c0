import type { Connection } from '../../core/connections/connection.ts';
import { formatAddress } from '../addresses.ts';
import { driverFor, withSession } from './session.ts';

const DEADLINE = 120_000;

/** Logs in to MySQL or PostgreSQL. Says what answered, or rejects with the cause. */
export async function testSql(connection: Connection): Promise<string> {
  const driver = await driverFor(connection);
  const signal = AbortSignal.timeout(DEADLINE);
  return withSession(connection, { driver, signal }, async (session, { server, tls }) => {
    const [product] = (await session.firstRow(driver.versionQuery, []))?.row ?? [];
    return `${product} at ${formatAddress(server)}, ${tls ? 'over' : 'without'} TLS`;
  });
}

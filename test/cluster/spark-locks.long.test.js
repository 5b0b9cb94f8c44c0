import { randomUUID } from 'node:crypto';
import { expect, inject, test } from 'vitest';
import { runStatement, withHive } from '../../src/clients/hive/index.ts';
import { withFolderLocks } from '../../src/clients/hive/spark-locks.ts';

const { hostname: host, port } = new URL(inject('sandbox').env.HOWDAH_CONN_HIVE_DEFAULT);
const connection = { connId: 'hive', host, port: Number(port), login: 'etl', extra: {} };

/** Resolves once the lock is held, with the promise of its release. */
function hold(folder, work) {
  return new Promise((resolve, reject) => {
    const ended = withHive(connection, {}, (session) =>
      withFolderLocks(session, [folder], {}, (options) => {
        resolve({ ended, heldAt: performance.now() });
        return work(session, options);
      }),
    );
    ended.catch(reject);
  });
}

test.concurrent('a lock is kept for as long as its statement runs', async () => {
  const folder = randomUUID();
  // Over VALUES it sleeps in the driver, and so takes no executor.
  const slow = "SELECT reflect('java.lang.Thread', 'sleep', n) FROM VALUES (70000L) AS t(n)";
  const first = await hold(folder, (session, options) => runStatement(session, slow, options));
  const second = await hold(folder, async () => {});
  expect(second.heldAt - first.heldAt).toBeGreaterThan(70_000);
  await Promise.all([first.ended, second.ended]);
});

test.concurrent('a lock whose holder has died is taken after a minute', async () => {
  const folder = randomUUID();
  const first = await hold(folder, async (session) => session.disconnect(new Error('died')));
  const second = await hold(folder, async () => {});
  expect(second.heldAt - first.heldAt).toBeGreaterThan(60_000);
  await Promise.all([first.ended, second.ended]);
});

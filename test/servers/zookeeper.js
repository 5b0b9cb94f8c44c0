import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import zookeeper from 'node-zookeeper-client';
import { closedPort } from '../loopback.js';
import { findZooKeeper } from './programs.js';
import { serverWorkspace } from './workspace.js';

/** Debian's ZooKeeper, alone on loopback. It gives `{ address, children, put, remove, stop }`. */
export async function startZooKeeper(port) {
  const { dir, serve } = serverWorkspace('zookeeper', { mayBeRoot: true });
  port ??= await closedPort();
  const address = `127.0.0.1:${port}`;
  const settings = [
    ...[`dataDir=${dir}`, `clientPort=${port}`, 'clientPortAddress=127.0.0.1'],
    ...['admin.enableServer=false', 'forceSync=no'],
  ];
  writeFileSync(join(dir, 'zoo.cfg'), settings.join('\n'));

  const client = zookeeper.createClient(address, { spinDelay: 100 });
  const call = (method, ...args) => promisify(client[method]).call(client, ...args);
  client.connect();
  const main = 'org.apache.zookeeper.server.ZooKeeperServerMain';
  const args = ['-Xmx128m', '-XX:TieredStopAtLevel=1', '-cp', findZooKeeper(), main, 'zoo.cfg'];
  const probe = async () => {
    if (client.getState() !== zookeeper.State.SYNC_CONNECTED) throw new Error('Not up yet.');
  };
  const stopServer = await serve('java', args, { probe, stopSignal: 'SIGKILL' });
  return {
    address,
    children: (path) => call('getChildren', path),
    put: (path, data, ...acls) => call('mkdirp', path, Buffer.from(data), ...acls),
    remove: (path) => call('remove', path),
    async stop() {
      client.close();
      await stopServer();
    },
  };
}

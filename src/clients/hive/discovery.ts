import { type Address, formatAddress } from '../addresses.ts';
import { fromRandomStart, readChildren, ZooKeeperError } from '../zookeeper.ts';
import { parseRegistration, type Registration } from './registration.ts';
import type { HiveSettings } from './settings.ts';

/** How a server was found, which is enough to reach it again without ZooKeeper. */
export interface Discovered {
  /** Each member as `host:port`. */
  ensemble: string[];
  registration: Registration;
}

/** One HiveServer2, and how to speak to it. */
export interface Target {
  server: Address;
  settings: HiveSettings;
  discovered?: Discovered;
}

/** The servers to try, in order: those that the connection lists, or those now in ZooKeeper. */
export async function findServers(settings: HiveSettings, signal?: AbortSignal): Promise<Target[]> {
  const { servers, discovery, timeout } = settings;
  if (!discovery) return servers.map((server) => ({ server, settings }));

  const { path } = discovery;
  const znodes = await readChildren(servers, path, { timeout, signal });
  if (!znodes) throw new ZooKeeperError(`there is no ${path}. Check zooKeeperNamespace`, false);
  const wantsHttp = settings.httpPath !== undefined;
  const registrations = znodes.flatMap((znode) => parseRegistration(znode, wantsHttp) ?? []);
  if (registrations.length === 0) {
    throw new ZooKeeperError(`no server is registered under ${path}`, true);
  }
  const ensemble = servers.map(formatAddress);
  return Promise.all(
    fromRandomStart(registrations).map(async (registration) => ({
      server: { host: registration.host, port: registration.port },
      settings: await discovery.settingsFor(registration),
      discovered: { ensemble, registration },
    })),
  );
}

/**
 * The server that held a session, whether or not it is still registered. Undefined once the
 * connection leads elsewhere, since its password is then not meant for that server.
 */
export async function findServerAgain(
  settings: HiveSettings,
  { server, discovered }: { server: string; discovered?: Discovered | undefined },
): Promise<Target | undefined> {
  const { servers, discovery } = settings;
  if (!discovery || !discovered) {
    // A connection that has since changed to ZooKeeper may still lead to the server.
    return (await findServers(settings)).find((each) => formatAddress(each.server) === server);
  }
  const { ensemble, registration } = discovered;
  if (!servers.some((member) => ensemble.includes(formatAddress(member)))) return undefined;
  const { host, port } = registration;
  return { server: { host, port }, settings: await discovery.settingsFor(registration) };
}

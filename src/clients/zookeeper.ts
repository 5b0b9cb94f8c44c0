import { randomInt } from 'node:crypto';
import type { Socket } from 'node:net';
import { promisify } from 'node:util';
import type { Client, Exception } from 'node-zookeeper-client';
import { formatDuration } from '../core/duration.ts';
import { type Address, formatAddress } from './addresses.ts';
import { describeFault, isTransientFault } from './network-faults.ts';

export interface Znode {
  name: string;
  data: string;
}

/** ZooKeeper's own error codes. */
const NO_NODE = -101;
const NO_AUTH = -102;

export class ZooKeeperError extends Error {
  override name = 'ZooKeeperError';
  readonly transient: boolean;

  constructor(message: string, transient: boolean) {
    super(message);
    this.transient = transient;
  }
}

/**
 * The children of `path`, from the first member of the ensemble that answers. Undefined when there
 * is no such path. The members share `timeout`, as they do in ZooKeeper's own client.
 */
export async function readChildren(
  ensemble: readonly Address[],
  path: string,
  { timeout, signal }: { timeout: number; signal?: AbortSignal | undefined },
): Promise<Znode[] | undefined> {
  const faults: string[] = [];
  let transient = false;
  for (const member of fromRandomStart(ensemble)) {
    try {
      const share = Math.ceil(timeout / ensemble.length);
      return await withClient(member, share, signal, (client) => childrenOf(client, path));
    } catch (error) {
      signal?.throwIfAborted();
      if (zooKeeperCodeOf(error) === NO_NODE) return undefined;
      if (zooKeeperCodeOf(error) === NO_AUTH) {
        throw new ZooKeeperError(`${path} is closed to those who have not logged in`, false);
      }
      faults.push(`${formatAddress(member)}: ${describeFault(error)}`);
      transient ||= isTransientFault(error) || (error instanceof ZooKeeperError && error.transient);
    }
  }
  throw new ZooKeeperError(faults.join('; and '), transient);
}

/** Spreads clients over servers. */
export function fromRandomStart<T>(items: readonly T[]): T[] {
  const start = randomInt(items.length || 1);
  return [...items.slice(start), ...items.slice(0, start)];
}

async function childrenOf(client: Client, path: string): Promise<Znode[]> {
  const names = await promisify<string[]>((done) => client.getChildren(path, done))();
  const children = names.sort().map(async (name) => {
    try {
      const data = await promisify<Buffer | undefined>((done) =>
        client.getData(`${path}/${name}`, done),
      )();
      return [{ name, data: data?.toString() ?? '' }];
    } catch (error) {
      // It has just gone, or is another program's.
      if ([NO_NODE, NO_AUTH].includes(zooKeeperCodeOf(error))) return [];
      throw error;
    }
  });
  return (await Promise.all(children)).flat();
}

function zooKeeperCodeOf(error: unknown): number {
  return Number((error as Partial<Exception> | undefined)?.code);
}

/**
 * Left to itself, the library redials for ever, reports no fault and waits on a silent server
 * without end. So it gets one member and one socket, which is watched and closed from here.
 */
async function withClient<T>(
  member: Address,
  timeout: number,
  signal: AbortSignal | undefined,
  use: (client: Client) => Promise<T>,
): Promise<T> {
  const { default: zookeeper } = await import('node-zookeeper-client');
  signal?.throwIfAborted();
  const client = zookeeper.createClient(formatAddress(member), { sessionTimeout: 2 * timeout });
  const { connectionManager: inner } = client as unknown as {
    connectionManager: { servers: Address[]; socket: Socket };
  };
  // Its own parser misreads an IPv6 address.
  inner.servers = [member];
  client.connect();
  await new Promise((resolve) => process.nextTick(resolve));
  const { socket } = inner;

  const abandon = (): void => void socket.destroy(new Error('the task was stopped'));
  const timer = setTimeout(() => {
    socket.destroy(new Error(`no answer within ${formatDuration(timeout)}`));
  }, timeout);
  signal?.addEventListener('abort', abandon);
  try {
    return await new Promise<T>((resolve, reject) => {
      socket.on('error', reject).prependListener('close', () => {
        const why = "it hung up, so it has no quorum or is not ZooKeeper's plain client port";
        reject(new ZooKeeperError(why, true));
        client.close();
      });
      use(client).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abandon);
    client.close();
    socket.destroySoon();
  }
}

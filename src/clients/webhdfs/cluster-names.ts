import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { NoRetryError } from '../../core/errors.ts';
import { nameNodeStatus, STATUS_QUERY } from './ha-state.ts';
import { RemoteError, type Reply, UnavailableError } from './reply.ts';
import { serverSettings } from './server-settings.ts';
import type { Transport } from './transport.ts';

/** What may stand for one cluster after `hdfs://`. */
export interface Names {
  nameservices: string[];
  /** Its servers, as `host:port`. */
  addresses: string[];
  /** The nameservices of other clusters that it knows of. */
  foreign: string[];
}

/** `unknown`: the server hides the names that would tell. */
type Verdict = 'own' | 'foreign' | 'unknown';

const DEFAULT_RPC_PORT = '8020';
const NAMENODE_ADDRESS = /^dfs\.namenode\.(?:rpc|servicerpc|https?)-address(?:\.(?<suffix>.+))?$/;

/** Outlives a client, so that a sensor does not fetch the cluster's settings at every check. */
const accepted = new Set<string>();

/** Tells the names of the connection's cluster from those of others. It asks only when it has to. */
export class ClusterNames {
  readonly #transport: Transport;
  /** The paths that were taken to be on this cluster, by their authority. */
  readonly #assumed = new Map<string, string>();

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  assume(authority: string, path: string): void {
    this.#assumed.set(authority, path);
  }

  /** Throws unless each path that was assumed to be on this cluster can be shown to be. */
  async checkAssumed(signal?: AbortSignal): Promise<void> {
    for (const [authority, path] of this.#assumed) {
      const verdict = await this.#verdictOn(authority, signal);
      if (verdict === 'own') continue;
      const connection = `connection "${this.#transport.connId}"`;
      const reason =
        verdict === 'foreign'
          ? `names another cluster: ${connection} leads to one that is not known as ${authority}`
          : `may name another cluster: ${connection} hides its /conf page, so ${authority} cannot be checked`;
      throw new NoRetryError(
        `"${path}" ${reason}. Use that cluster's connection or, if this one is meant, ` +
          'leave the host out, as in hdfs:///path.',
      );
    }
  }

  /** False also for a name that cannot be checked. */
  async isForeign(authority: string, signal?: AbortSignal): Promise<boolean> {
    return (await this.#verdictOn(authority, signal)) === 'foreign';
  }

  async #verdictOn(authority: string, signal?: AbortSignal): Promise<Verdict> {
    const key = `${this.#transport.endpoints.join()} ${authority}`;
    const verdict = accepted.has(key) ? 'own' : await this.#judge(authority, signal);
    if (verdict === 'own') accepted.add(key);
    return verdict;
  }

  async #judge(authority: string, signal?: AbortSignal): Promise<Verdict> {
    const listed = this.#transport.endpoints.map((endpoint) => new URL(endpoint).host);
    let names: Names = { nameservices: [], addresses: listed, foreign: [] };
    if (isNamed(authority, names)) return 'own';

    const configured = namesIn(await serverSettings(this.#transport, undefined, signal));
    if (configured) names = { ...configured, addresses: [...configured.addresses, ...listed] };
    if (await isNamedOrNumbered(authority, names)) return 'own';

    const advertised = await this.#advertised(signal);
    const isAddress = advertised?.includes(':');
    if (advertised) (isAddress ? names.addresses : names.nameservices).push(advertised);
    if (await isNamedOrNumbered(authority, names)) return 'own';

    names.addresses.push(...(await this.#rpcAddresses(signal)));
    if (await isNamedOrNumbered(authority, names)) return 'own';

    // A nameservice says nothing of the cluster's hosts, nor a host of its nameservice.
    const isComparable = isAddress === /[.:]/.test(authority);
    return configured || isComparable ? 'foreign' : 'unknown';
  }

  /** Each listed NameNode tells its own, even a standby. */
  async #rpcAddresses(signal?: AbortSignal): Promise<string[]> {
    const pages = await this.#transport.pageOfEach('/jmx', STATUS_QUERY, signal);
    return pages
      .map(({ text }) => nameNodeStatus(text)?.HostAndPort)
      .filter((address) => typeof address === 'string');
  }

  /**
   * A NameNode's redirect to a DataNode holds the name that clients know it by. Nothing is created,
   * since the redirect is not followed.
   */
  async #advertised(signal?: AbortSignal): Promise<string | undefined> {
    const answer = ({ location }: Reply): string | undefined => location;
    const request = { method: 'PUT', path: '/', query: { op: 'CREATE' }, answer } as const;
    try {
      const query = (await this.#transport.request(request, signal)).split('?')[1];
      return new URLSearchParams(query).get('namenoderpcaddress') ?? undefined;
    } catch (error) {
      // A gateway may let only reads through.
      const isRefused = error instanceof UnavailableError && error.outlook === 'misconfigured';
      if (isRefused || error instanceof RemoteError) return undefined;
      throw error;
    }
  }
}

/** The names in a server's settings. These often list other clusters too, for DistCp's sake. */
export function namesIn(settings: ReadonlyMap<string, string>): Names | undefined {
  const all = (settings.get('dfs.nameservices') ?? '').split(',').map((name) => name.trim());
  const defaultFs = /^hdfs:\/\/([^/]+)/i.exec(settings.get('fs.defaultFS') ?? '')?.[1];
  // A NameNode sets the id to its own nameservice. HttpFS serves its default file system.
  const own = settings.get('dfs.nameservice.id') ?? all.find((name) => name === defaultFs);
  if (!own && !defaultFs) return undefined;

  const addresses = [...settings].flatMap(([key, address]) => {
    const match = NAMENODE_ADDRESS.exec(key);
    const suffix = match?.groups?.suffix;
    const isOwn = own ? `${suffix}.`.startsWith(`${own}.`) : false;
    return match && (suffix === undefined || isOwn) ? [address.trim()] : [];
  });
  if (defaultFs && !all.includes(defaultFs)) {
    addresses.push(partsOf(defaultFs).port ? defaultFs : `${defaultFs}:${DEFAULT_RPC_PORT}`);
  }
  return {
    nameservices: own ? [own] : [],
    addresses,
    foreign: all.filter((name) => name !== own),
  };
}

/** A host may come without its port or its domain. With another port, it is another cluster. */
export function isNamed(authority: string, { nameservices, addresses, foreign }: Names): boolean {
  const { host, port } = partsOf(authority);
  const isHost = (name: string): boolean => name.toLowerCase() === host;
  if (nameservices.some(isHost)) return !port || port === DEFAULT_RPC_PORT;
  if (!port && foreign.some(isHost)) return false;
  const own = addresses.map(partsOf);
  const isShortFor = (name: string): boolean => !isIP(name) && name.split('.')[0] === host;
  return (
    own.some((each) => each.host === host || isShortFor(each.host)) &&
    (!port || own.some((each) => each.port === port))
  );
}

/** As `isNamed`, and an IP address may also be that of one of the cluster's hosts. */
async function isNamedOrNumbered(authority: string, names: Names): Promise<boolean> {
  if (isNamed(authority, names)) return true;
  if (!isIP(partsOf(authority).host)) return false;
  const hosts = new Set(names.addresses.map((each) => partsOf(each).host));
  const found = await Promise.all(
    [...hosts].map((host) => lookup(host, { all: true }).catch(() => [])),
  );
  const numbers = found.flat().map(({ address }) => `[${address}]`);
  return isNamed(authority, { ...names, addresses: [...names.addresses, ...numbers] });
}

function partsOf(authority: string): { host: string; port: string | undefined } {
  const [, name = '', port] = /^(?:.*@)?(.*?)(?::(\d*))?$/s.exec(authority) ?? [];
  const host = name.toLowerCase().replaceAll(/^\[|[\].]$/g, '');
  return { host: host === 'localhost' ? '127.0.0.1' : host, port };
}

import type { Connection } from '../core/connections/connection.ts';
import { UsageError } from '../core/errors.ts';

export interface Address {
  /** A name, or an IP address without brackets. */
  host: string;
  port: number;
}

const NAME_AND_PORT = /^(?:\[(?<ipv6>[\da-f:.]+)\]|(?<name>[\w.-]+))(?::(?<port>\d+))?$/i;
const BARE_IPV6 = /^(?<ipv6>[\da-f]*:[\da-f]*:[\da-f:.]*)$/i;

/** The servers in a connection's comma-separated host. Each may have a port of its own. */
export function addressesOf(connection: Connection, defaultPort: number): Address[] {
  const entries = (connection.host ?? '').split(',').map((entry) => entry.trim());
  const addresses = entries.filter(Boolean).map((entry) => {
    const address = parseHostAndPort(entry, connection.port ?? defaultPort);
    if (address) return address;
    throw new UsageError(
      `Connection "${connection.connId}": "${entry}" is not a host. Write NAME or NAME:PORT.`,
    );
  });
  if (addresses.length > 0) return addresses;
  throw new UsageError(`Connection "${connection.connId}" has no host.`);
}

/** Undefined for text that is no address, or that has no port where there is no default. */
export function parseHostAndPort(text: string, defaultPort?: number): Address | undefined {
  const parts = (NAME_AND_PORT.exec(text) ?? BARE_IPV6.exec(text))?.groups;
  const host = parts?.ipv6 ?? parts?.name;
  const port = Number(parts?.port ?? defaultPort);
  return host !== undefined && port >= 1 && port <= 65_535 ? { host, port } : undefined;
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

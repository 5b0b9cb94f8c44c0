import { existsSync, realpathSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { formatAddress } from '../../clients/addresses.ts';
import { type SshTarget, sshTarget } from '../../clients/ssh/index.ts';
import type { Connection, Service } from '../../core/connections/connection.ts';
import { findInEnvironment } from '../../core/connections/environment.ts';
import { type ConnectionSource, serviceConnection } from '../../core/connections/find.ts';
import { MissingConnectionError, parseConnection } from '../../core/connections/index.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { LocalHost, SshHost } from '../../sync/host.ts';
import { parseHosts, parsePlace, type Place } from '../../sync/place.ts';
import { hostSource, type Source } from '../../sync/source.ts';
import type { Target } from '../../sync/target.ts';
import type { Settings } from '../settings.ts';

export interface EndFlags {
  from?: string;
  to?: string;
  nodesFile?: string;
  conn?: string;
  keyFile?: string;
  hostKey?: string[];
  knownHosts?: string;
}

export interface Ends {
  source: Source & { name: string };
  targets: (Target & { name: string })[];
}

/** The id of the connection that flags alone make up. */
const FLAGS = 'the command line';

/** The SSH client's errors speak of a connection's fields, for which this command has flags. */
export function inTermsOfFlags(message: string): string {
  const flag = (_all: string, key: string): string => `--${key.replace('_', '-')}`;
  return message
    .replaceAll(new RegExp(`Connection "${FLAGS}": "(key_file|host_key|known_hosts)"`, 'g'), flag)
    .replaceAll(new RegExp(`"(host_key)" in the extra of connection "${FLAGS}"`, 'g'), flag)
    .replace(new RegExp(`Connection "${FLAGS}" has nothing.*`), 'Give --key-file or --conn.')
    .replace(`Check connection "${FLAGS}"`, 'Check the user and --key-file')
    .replace(`Connection "${FLAGS}": `, '');
}

/** The source and the targets that the flags name. Nothing is connected to yet. */
export async function endsOf(flags: EndFlags, settings: Settings): Promise<Ends> {
  if (flags.from === undefined && flags.to === undefined) {
    throw new UsageError('Give --from to pull a DAG folder, or --to to push this one.');
  }
  const from = parsePlace(flags.from ?? settings.dagFolder, '--from');
  const to = parsePlace(flags.to ?? settings.dagFolder, '--to');
  if (to.kind === 'hdfs') throw new UsageError('HDFS can be the source, but not the target.');
  if (to.path === '/') throw new UsageError('--to is the root. Name the DAG folder.');
  const usesSsh = from.kind === 'ssh' || to.kind === 'ssh';
  if (!usesSsh && (flags.keyFile ?? flags.hostKey ?? flags.knownHosts)) {
    throw new UsageError('--key-file, --host-key and --known-hosts need a place with ssh://.');
  }
  if (!usesSsh && from.kind === 'local' && flags.conn !== undefined) {
    throw new UsageError('--conn needs a place with ssh:// or hdfs://, as in ssh:///PATH.');
  }
  if (to.kind === 'ssh') {
    if (from.kind !== 'local') throw new UsageError('--from or --to must be on this machine.');
    if (flags.nodesFile !== undefined) to.hosts.push(...(await readNodes(flags.nodesFile)));
    const nodes = [...(await sshTargets(to, flags, settings))];
    return {
      source: await sourceAt(from, flags, settings),
      targets: nodes.map(([name, node]) => ({ name, host: new SshHost(node), path: to.path })),
    };
  }
  if (flags.nodesFile !== undefined) throw new UsageError('--nodes-file needs --to ssh:///PATH.');
  if (from.kind === 'local' && (contains(from.path, to.path) || contains(to.path, from.path))) {
    throw new UsageError(`Of ${from.path} and ${to.path}, neither may lie in the other.`);
  }
  if (contains(to.path, settings.home) && existsSync(settings.home)) {
    throw new UsageError(
      `The home ${settings.home} lies in the target, and would be lost with it.`,
    );
  }
  return {
    source: await sourceAt(from, flags, settings),
    targets: [{ name: to.path, host: new LocalHost(), path: to.path }],
  };
}

async function sourceAt(
  place: Place,
  flags: EndFlags,
  settings: Settings,
): Promise<Ends['source']> {
  const { kind, path } = place;
  if (kind === 'local') return { name: path, ...hostSource(new LocalHost(), path) };
  if (kind === 'hdfs') {
    const { hdfsSource } = await import('../../sync/hdfs-source.ts');
    const connection = await connectionFor('webhdfs', flags, settings);
    const uri = `hdfs://${place.host ?? ''}${path}`;
    return { name: `hdfs://${path}`, ...hdfsSource(connection, uri, settings.env) };
  }
  const [first, ...others] = await sshTargets(place, flags, settings);
  if (!first || others.length > 0) throw new UsageError('--from takes one host, not a list.');
  return { name: first[0], ...hostSource(new SshHost(first[1]), path) };
}

/** By name. The place and the flags win over what the connection says. */
async function sshTargets(
  { user, hosts, path }: Place & { kind: 'ssh' },
  flags: EndFlags,
  settings: Settings,
): Promise<Map<string, SshTarget>> {
  const base =
    hosts.length > 0 && flags.conn === undefined
      ? parseConnection(FLAGS, '{"conn_type": "ssh"}')
      : await connectionFor('ssh', flags, settings);
  const extra = {
    ...base.extra,
    ...(flags.keyFile !== undefined && { key_file: flags.keyFile, private_key: null }),
    ...(flags.knownHosts !== undefined && {
      known_hosts: flags.knownHosts,
      host_key: null,
      no_host_key_check: null,
    }),
    ...(flags.hostKey && { host_key: flags.hostKey.join('\n') }),
  };
  const connection = { ...base, login: user || base.login, extra };
  const surroundings = { ...connections(settings), env: settings.env };
  const targets = new Map<string, SshTarget>();
  for (const remoteHost of hosts.length > 0 ? hosts : [undefined]) {
    const target = await sshTarget(connection, surroundings, { remoteHost }).catch(asUsageError);
    const address = formatAddress(target.address).replace(/:22$/, '');
    targets.set(`ssh://${target.username}@${address}${path}`, target);
  }
  return targets;
}

function connectionFor(service: Service, flags: EndFlags, settings: Settings): Promise<Connection> {
  return serviceConnection(connections(settings), service, flags.conn).catch(asUsageError);
}

/** A new node has no home and may reach no database, so the store is asked last, and never made. */
function connections(settings: Settings): ConnectionSource {
  async function stored(connId: string): Promise<Connection | undefined> {
    if (!settings.env.HOWDAH_DATABASE_URL && !existsSync(settings.home)) return undefined;
    const { withHome } = await import('../home.ts');
    return withHome(({ vault }) => vault.connection(connId), settings);
  }
  return {
    async connection(connId) {
      const entry = findInEnvironment(settings.env, 'CONN', connId);
      const found = entry
        ? parseConnection(connId, entry.text, entry.variable)
        : await stored(connId);
      if (!found) throw new MissingConnectionError(connId);
      return found;
    },
  };
}

/** A database that is away may come back. A connection that is missing or unfit will not mend. */
function asUsageError(error: unknown): never {
  const message = messageOf(error);
  const isUnfit = error instanceof MissingConnectionError || message.startsWith('Connection "');
  throw isUnfit ? new UsageError(inTermsOfFlags(message).replace('this task', 'this sync')) : error;
}

async function readNodes(file: string): Promise<string[]> {
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new UsageError(`--nodes-file cannot be read: ${messageOf(error)}`);
  });
  if (text.includes('\0')) throw new UsageError(`${file} is not UTF-8. Save it in that encoding.`);
  const hosts = parseHosts(text);
  if (hosts.length === 0) throw new UsageError(`${file} names no node.`);
  return hosts;
}

function contains(folder: string, path: string): boolean {
  const real = (each: string): string =>
    existsSync(each) ? realpathSync(each) : join(real(dirname(each)), basename(each));
  return join(real(path), '/').startsWith(join(real(folder), '/'));
}

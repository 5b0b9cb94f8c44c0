import { posix, resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';

export type Place =
  | { kind: 'local'; path: string }
  | { kind: 'hdfs'; path: string; host: string | undefined }
  /** With no hosts, it is on that of the connection. Each may end with a port. */
  | { kind: 'ssh'; path: string; user: string | undefined; hosts: string[] };

const HDFS = /^(?:hdfs|s?webhdfs):(?:\/\/(?:[^/]*@)?(?<host>[^/]*))?(?<path>\/.*)$/is;
const SSH = /^ssh:\/\/(?:(?<user>[^/]*)@)?(?<hosts>[^/]*?):?(?<path>\/.*)$/is;
const AS_FOR_SCP = /^(?:(?<user>[^/]*)@)?(?<hosts>[^/]+):(?<path>\/(?!\/).*)$/s;

/** What `--from` or `--to` names. An error never repeats the text, which may hold a password. */
export function parsePlace(text: string, flag: string): Place {
  if (text.trim() === '') throw new UsageError(`${flag} is empty.`);
  if (!/^[^/]*:/.test(text)) return { kind: 'local', path: resolve(text) };
  const inHdfs = HDFS.exec(text)?.groups;
  if (inHdfs?.path)
    return { kind: 'hdfs', path: posix.resolve(inHdfs.path), host: inHdfs.host || undefined };
  const { user, hosts = '', path } = (SSH.exec(text) ?? AS_FOR_SCP.exec(text))?.groups ?? {};
  if (path === undefined) {
    throw new UsageError(
      `${flag} must be a folder, ssh://USER@HOST/PATH or hdfs:///PATH, where PATH starts at the root.`,
    );
  }
  if (user?.includes(':')) {
    throw new UsageError(
      `${flag} must not hold a password, since other users can read it. Use --key-file or --conn.`,
    );
  }
  return { kind: 'ssh', path: posix.resolve(path), user, hosts: parseHosts(hosts) };
}

/** Hosts between commas or on lines of their own, as in Hadoop's `workers` file. */
export function parseHosts(text: string): string[] {
  return [...new Set(text.replaceAll(/#.*/g, '').match(/[^\s,]+/g))];
}

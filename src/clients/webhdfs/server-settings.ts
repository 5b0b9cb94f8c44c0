import { isPlainObject } from '../../core/json.ts';
import { parseObject } from './reply.ts';
import type { Transport } from './transport.ts';

const USUAL_UMASK = 0o022;

/**
 * The Hadoop settings of the NameNode or HttpFS, or the one that is named. There are none when a
 * gateway or the server keeps its /conf page from this user.
 */
export async function serverSettings(
  transport: Transport,
  name: string | undefined,
  signal?: AbortSignal,
): Promise<Map<string, string>> {
  const { status, text } = await transport.page('/conf', { name }, signal);
  const json = status === 200 ? parseObject(text) : undefined;
  const properties = [json?.properties ?? json?.property].flat().filter(isPlainObject);
  return new Map(properties.map(({ key, value }) => [String(key), String(value)]));
}

/** WebHDFS applies no umask, and leaves that to its client. It is never laxer than the usual one. */
export async function umaskOf(transport: Transport, signal?: AbortSignal): Promise<number> {
  const name = 'fs.permissions.umask-mode';
  return USUAL_UMASK | parseUmask((await serverSettings(transport, name, signal)).get(name) ?? '');
}

/** Hadoop takes the octal bits to clear, or the rights to leave, as in `u=rwx,g=rx,o=`. */
export function parseUmask(text: string): number {
  if (/^\s*[0-7]+\s*$/.test(text)) return parseInt(text, 8) & 0o077;
  let umask = 0;
  for (const [, who = '', rights = ''] of text.matchAll(/([ugoa]*)=([rwx]*)/g)) {
    const cleared = [...'rwx'].reduce((sum, right) => sum * 2 + Number(!rights.includes(right)), 0);
    if (/^$|[ga]/.test(who)) umask |= cleared << 3;
    if (/^$|[oa]/.test(who)) umask |= cleared;
  }
  return umask;
}

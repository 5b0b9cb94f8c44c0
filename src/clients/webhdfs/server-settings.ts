import { isPlainObject } from '../../core/json.ts';
import { parseObject } from './reply.ts';
import type { Transport } from './transport.ts';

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

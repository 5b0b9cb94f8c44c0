import { isPlainObject } from '../../core/json.ts';
import type { HttpResponse } from './http.ts';
import { parseObject } from './reply.ts';

export const STATUS_QUERY = { qry: 'Hadoop:service=NameNode,name=NameNodeStatus' };

/** What /jmx answers to that query. Empty if it is no NameNode, and undefined if the page is closed. */
export function nameNodeStatus(text: string): Record<string, unknown> | undefined {
  const beans = parseObject(text)?.beans;
  if (!Array.isArray(beans)) return undefined;
  const bean: unknown = beans[0];
  return isPlainObject(bean) ? bean : {};
}

/**
 * A NameNode's state, such as `active` or `observer`, which WebHDFS does not tell. Undefined for
 * HttpFS and gateways, which choose a NameNode themselves.
 */
export async function haStateOf(
  page: (path: string, query: Record<string, string>) => Promise<HttpResponse>,
): Promise<string | undefined> {
  const bean = nameNodeStatus((await page('/jmx', STATUS_QUERY)).text);
  if (bean) return typeof bean.State === 'string' ? bean.State : undefined;
  // A cluster may keep /jmx for its administrators. This page is open to all, but Hadoop 2 lacks it.
  const { status, text } = await page('/isActive', {});
  if (status === 405 && text.includes('I am not Active')) return 'observer or standby';
  return status === 200 && text.includes('I am Active') ? 'active' : undefined;
}

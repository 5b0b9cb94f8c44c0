import { isPlainObject } from '../../core/json.ts';
import type { HttpResponse } from './http.ts';
import { parseObject } from './reply.ts';

const STATUS_BEAN = 'Hadoop:service=NameNode,name=NameNodeStatus';

/**
 * A NameNode's state, such as `active` or `observer`, which WebHDFS does not tell. Undefined for
 * HttpFS and gateways, which choose a NameNode themselves.
 */
export async function haStateOf(
  page: (path: string, query: Record<string, string>) => Promise<HttpResponse>,
): Promise<string | undefined> {
  const beans = parseObject((await page('/jmx', { qry: STATUS_BEAN })).text)?.beans;
  if (Array.isArray(beans)) {
    const bean: unknown = beans[0];
    return isPlainObject(bean) && typeof bean.State === 'string' ? bean.State : undefined;
  }
  // A cluster may keep /jmx for its administrators. This page is open to all, but Hadoop 2 lacks it.
  const { status, text } = await page('/isActive', {});
  if (status === 405 && text.includes('I am not Active')) return 'observer or standby';
  return status === 200 && text.includes('I am Active') ? 'active' : undefined;
}

import {
  assertAuthenticated,
  KerberosError,
  type KerberosSettings,
  negotiateHeader,
} from '../kerberos/index.ts';
import { describeFault } from '../network-faults.ts';
import { type Trust, withTrustHint } from '../trust.ts';

const TIMEOUT_MS = 8000;
const MAX_REDIRECTS = 3;

export interface Reply {
  status: number;
  text: string;
  /** Who answered, after any redirects. */
  origin: string;
  /** When, by its own clock, rounded down to the second. */
  date: number;
}

export interface Request {
  method?: 'GET' | 'PUT';
  body?: object;
  signal?: AbortSignal;
}

export interface Security {
  trust: Trust;
  kerberos: KerberosSettings | undefined;
}

/** Asks a YARN daemon. Follows a standby's redirect, but never from TLS to plain HTTP. */
export async function send(url: URL, request: Request, security: Security): Promise<Reply> {
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects += 1) {
    const { header, fault } = await logIn(url, request, security);
    const { location, challenge, ...reply } = await exchange(url, request, security.trust, header);
    if (!saysNoLogin(reply)) {
      if (fault && reply.status === 401) throw fault;
      assertAuthenticated(security.kerberos, { ...reply, challenge });
    }
    if (location === undefined) return reply;
    const next = new URL(location, url);
    if (url.protocol === 'https:' && next.protocol !== 'https:') {
      throw new Error(`it redirects to ${next.origin}, which has no TLS`);
    }
    url = next;
  }
  throw new Error('it redirects in a circle, so none is active');
}

/**
 * How RMWebServices.initForWritableEndpoints refuses a caller whom no filter has named. That is
 * every caller, on a kerberized cluster whose web port has no SPNEGO.
 */
export function saysNoLogin({ status, text }: Reply): boolean {
  const said = /The default static user cannot carry out|Unable to obtain user name/.test(text);
  return said && (status === 401 || status === 403);
}

/** A web port without SPNEGO may have no principal, which is a fault only if it wants a ticket. */
async function logIn(
  { hostname }: URL,
  { signal }: Request,
  { kerberos }: Security,
): Promise<{ header?: string; fault?: KerberosError }> {
  try {
    return { header: kerberos && (await negotiateHeader(kerberos, hostname, signal)) };
  } catch (error) {
    if (error instanceof KerberosError && error.blame === 'server') return { fault: error };
    throw error;
  }
}

/** On a connection of its own: polls are seconds apart, and a worker keeps nothing between them. */
async function exchange(
  url: URL,
  { method = 'GET', body, signal }: Request,
  trust: Trust,
  authorization: string | undefined,
): Promise<Reply & { location?: string; challenge?: string }> {
  const { Agent, request } = await import('undici');
  const dispatcher = new Agent({ connect: trust });
  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await request(url, {
      dispatcher,
      method,
      headers: {
        accept: 'application/json, text/plain',
        'content-type': 'application/json',
        authorization,
      },
      body: body && JSON.stringify(body),
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    const { statusCode: status, headers } = response;
    return {
      status,
      text: await response.body.text(),
      origin: url.origin,
      // Hadoop's Jetty sends this header twice.
      date: Date.parse([headers.date].flat()[0] ?? '') || Date.now(),
      challenge: headers['www-authenticate']?.toString(),
      location: status >= 300 && status < 400 ? headers.location?.toString() : undefined,
    };
  } catch (error) {
    signal?.throwIfAborted();
    const reason = deadline.aborted ? `no answer in ${TIMEOUT_MS / 1000} s` : describeFault(error);
    throw new Error(withTrustHint(reason), { cause: error });
  } finally {
    await dispatcher.destroy();
  }
}

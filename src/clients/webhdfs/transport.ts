import { formatDuration } from '../../core/duration.ts';
import { assertAuthenticated, KerberosError, negotiateHeader } from '../kerberos/index.ts';
import {
  BRIEF_RETRIES,
  codeOf,
  describeFault,
  isLastingFault,
  isTransientFault,
} from '../network-faults.ts';
import { withTrustHint } from '../trust.ts';
import { haStateOf } from './ha-state.ts';
import { type Http, type HttpRequest, type HttpResponse, SilenceError } from './http.ts';
import { encodePath } from './paths.ts';
import {
  type Outlook,
  OUTLOOKS,
  parseReply,
  RemoteError,
  type Reply,
  UnavailableError,
} from './reply.ts';
import type { WebHdfsSettings } from './settings.ts';
import type { Source } from './sources.ts';

export type Query = Record<string, string | undefined>;

export interface Operation {
  method: 'GET' | 'PUT' | 'DELETE';
  path: string;
  query: { op: string } & Query;
}

interface Request<Answer> extends Operation {
  /** Picks out the answer. Undefined means that the reply, however friendly, is not WebHDFS's. */
  answer(reply: Reply): Answer | undefined;
  download?: boolean;
}

export interface Patience {
  /** False for a caller that has a cheaper way to wait for HDFS to be ready. */
  waits: boolean;
  onWait?: ((message: string) => void) | undefined;
}

/** Outlives a client, so that a hung NameNode costs this process one timeout, not one a task. */
const lastActive = new Map<string, string>();

/** No NameNode goes from active to observer faster, since it is a standby in between. */
const ACTIVE_FOR_MS = 1000;

/** Carries operations to one cluster: finds the active NameNode and rides out brief faults. */
export class Transport {
  readonly #settings: WebHdfsSettings;
  readonly #http: Http;
  readonly #patience: Patience;
  /** Until when each server's answers are trusted without asking for its state. */
  readonly #trustedUntil = new Map<string, number>();

  constructor(settings: WebHdfsSettings, http: Http, patience: Patience) {
    this.#settings = settings;
    this.#http = http;
    this.#patience = patience;
  }

  get connId(): string {
    return this.#settings.connId;
  }

  get endpoints(): readonly string[] {
    return this.#settings.endpoints;
  }

  get activeEndpoint(): string {
    const { endpoints } = this.#settings;
    return lastActive.get(endpoints.join()) ?? endpoints[0] ?? '';
  }

  request<Answer>(request: Request<Answer>, signal?: AbortSignal): Promise<Answer> {
    return this.#retrying(() => this.#askNameNodes(request, signal), signal);
  }

  /** One of the server's pages outside WebHDFS. Any listed server will do, the active one first. */
  page(path: string, query: Query, signal?: AbortSignal): Promise<HttpResponse> {
    return this.#retrying(
      () => this.#askEach((endpoint) => this.#page(endpoint, path, query, signal), signal),
      signal,
    );
  }

  /** The same page of every listed server that answers. */
  async pageOfEach(path: string, query: Query, signal?: AbortSignal): Promise<HttpResponse[]> {
    const pages = await Promise.allSettled(
      this.endpoints.map((endpoint) => this.#page(endpoint, path, query, signal)),
    );
    signal?.throwIfAborted();
    return pages.flatMap((page) => (page.status === 'fulfilled' ? page.value : []));
  }

  /**
   * Asks a NameNode where to send the bytes, then sends them, and says how many there were.
   * Another try repeats both steps.
   */
  upload(operation: Operation, source: Source, signal?: AbortSignal): Promise<number> {
    return this.#retrying(async () => {
      const url = this.#redirect(
        await this.#askNameNodes({ ...operation, answer: (reply) => reply.location }, signal),
      );
      let sent = 0;
      let sourceFault: Error | undefined;
      async function* body(): AsyncGenerator<Buffer> {
        try {
          for await (const chunk of source.open()) {
            sent += chunk.length;
            yield chunk;
          }
        } catch (error) {
          throw (sourceFault = error as Error);
        }
      }
      const headers: Record<string, string> =
        source.size === undefined
          ? { 'transfer-encoding': 'chunked' }
          : { 'content-length': String(source.size) };
      try {
        await this.#send(url, { method: operation.method, headers, body: body(), signal });
        return sent;
      } catch (error) {
        signal?.throwIfAborted();
        const fault = sourceFault ?? dataNodeFault('write to', url, error);
        // Only a source of known size can be read again.
        throw source.size === undefined && fault instanceof UnavailableError
          ? new Error(fault.message)
          : fault;
      }
    }, signal);
  }

  /** The bytes that an operation gives: from the DataNode that a NameNode names, or from HttpFS. */
  async *download(operation: Operation, signal?: AbortSignal): AsyncGenerator<Buffer> {
    const [url, content] = await this.#retrying(async () => {
      const answer = (reply: Reply): Reply['content'] | string => reply.content ?? reply.location;
      const found = await this.#askNameNodes({ ...operation, download: true, answer }, signal);
      if (typeof found !== 'string') return [new URL(this.activeEndpoint), found] as const;
      const url = this.#redirect(found);
      try {
        const { content } = await this.#send(url, { method: 'GET', download: true, signal });
        if (!content) throw new Error('its answer is not from WebHDFS');
        return [url, content] as const;
      } catch (error) {
        signal?.throwIfAborted();
        throw dataNodeFault('read from', url, error);
      }
    }, signal);
    try {
      yield* content;
    } catch (error) {
      signal?.throwIfAborted();
      throw dataNodeFault('read from', url, error);
    }
  }

  #redirect(location: string): URL {
    const url = new URL(location, this.activeEndpoint);
    if (url.protocol === 'https:' || !this.activeEndpoint.startsWith('https:')) return url;
    throw new Error(`The NameNode sent the transfer to ${url.origin}, which is not encrypted.`);
  }

  #askNameNodes<Answer>(request: Request<Answer>, signal?: AbortSignal): Promise<Answer> {
    const { method, path, query, download } = request;
    return this.#askEach(async (endpoint) => {
      const url = this.#url(`${endpoint}/webhdfs/v1${encodePath(path)}`, query);
      const verdict = await this.#send(url, { method, download, signal }).catch((error) => {
        if (error instanceof RemoteError) return error;
        throw error;
      });
      const answer = verdict instanceof RemoteError ? verdict : request.answer(verdict);
      if (answer === undefined) throw new Error('its answer is not from WebHDFS. Check the port');
      if (method === 'GET') await this.#checkActive(endpoint, signal);
      lastActive.set(this.endpoints.join(), endpoint);
      if (answer instanceof RemoteError) throw answer;
      return answer;
    }, signal);
  }

  /** An observer refuses writes, but answers reads from a namespace that may be out of date. */
  async #checkActive(endpoint: string, signal?: AbortSignal): Promise<void> {
    if (performance.now() < (this.#trustedUntil.get(endpoint) ?? 0)) return;
    const state = await haStateOf((path, query) => this.#page(endpoint, path, query, signal));
    if (state !== undefined && state !== 'active') {
      throw new UnavailableError(
        `it is not the active NameNode (its state is ${state})`,
        'standby',
      );
    }
    this.#trustedUntil.set(endpoint, state ? performance.now() + ACTIVE_FOR_MS : Infinity);
  }

  async #page(
    endpoint: string,
    path: string,
    query: Query,
    signal?: AbortSignal,
  ): Promise<HttpResponse> {
    const url = this.#url(endpoint + path, query);
    const headers = { accept: 'application/json' };
    const ask = (): Promise<HttpResponse> =>
      this.#exchange(url, { method: 'GET', headers, signal });
    let response = await ask();
    if (response.status > 501) {
      // An outage must not pass for a page that the server lacks. But a proxy that forwards only
      // WebHDFS may answer so for good: then WebHDFS answers, and the page still does not.
      const root = this.#url(`${endpoint}/webhdfs/v1/`, { op: 'GETFILESTATUS' });
      await this.#send(root, { method: 'GET', signal }).catch((error) => {
        if (!(error instanceof RemoteError)) throw error;
      });
      response = await ask();
    }
    if (response.status === 429) parseReply(response);
    return response;
  }

  /** The first verdict that a server gives. */
  async #askEach<T>(ask: (endpoint: string) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { connId, endpoints } = this.#settings;
    const faults: string[] = [];
    const outlooks = new Set<Outlook>();
    for (const endpoint of new Set([this.activeEndpoint, ...endpoints])) {
      try {
        return await ask(endpoint);
      } catch (error) {
        signal?.throwIfAborted();
        if (error instanceof RemoteError) throw error;
        faults.push(`${endpoint}: ${describe(error)}`);
        outlooks.add(outlookOf(error));
        if (error instanceof KerberosError && error.blame !== 'server') break;
      }
    }
    // Among several NameNodes, a standby and no active one means a failover.
    if (outlooks.has('standby') && endpoints.length > 1) outlooks.add('notReady');
    const outlook = OUTLOOKS.findLast((each) => outlooks.has(each)) ?? 'misconfigured';
    const advice = outlook === 'standby' ? ' List every NameNode in the host, with commas.' : '';
    throw new UnavailableError(
      `Cannot use HDFS (connection "${connId}") at ${faults.sort().join('; and ')}.${advice}`,
      outlook,
    );
  }

  async #retrying<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { default: retry } = await import('p-retry');
    const { readyTimeout } = this.#settings;
    const { waits, onWait } = this.#patience;
    let readyBy: number | undefined;
    return retry(attempt, {
      ...BRIEF_RETRIES,
      retries: Infinity,
      maxTimeout: 4000,
      signal,
      shouldRetry({ error, attemptNumber }) {
        if (!(error instanceof UnavailableError)) return false;
        if (error.outlook === 'misconfigured' || error.outlook === 'unreachable') return false;
        if (waits && error.outlook === 'notReady' && readyBy === undefined) {
          readyBy = Date.now() + readyTimeout;
          onWait?.(`${error.message} Waiting up to ${formatDuration(readyTimeout)} for it.`);
        }
        return readyBy ? Date.now() < readyBy : attemptNumber <= BRIEF_RETRIES.retries;
      },
    });
  }

  #url(address: string, query: Query): URL {
    const { user, kerberos, proxyUser } = this.#settings;
    const identity = { 'user.name': kerberos ? undefined : user, doas: proxyUser };
    const pairs = Object.entries({ ...query, ...identity }).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
    );
    return new URL(`${address}?${pairs.join('&')}`);
  }

  async #send(url: URL, request: HttpRequest): Promise<Reply> {
    const response = await this.#exchange(url, request);
    if (this.#isListed(url)) assertAuthenticated(this.#settings.kerberos, response);
    return parseReply(response);
  }

  #isListed({ origin }: URL): boolean {
    return this.endpoints.some((endpoint) => new URL(endpoint).origin === origin);
  }

  async #exchange(url: URL, request: HttpRequest): Promise<HttpResponse> {
    const { user, password, kerberos } = this.#settings;
    // A cluster that guards against cross-site requests refuses a write without this header.
    const headers: Record<string, string> = { ...request.headers, 'x-xsrf-header': 'howdah' };
    if (request.method === 'PUT') headers['content-type'] = 'application/octet-stream';
    // A redirect may lead anywhere; the login goes only where the connection points. A DataNode
    // needs none, since the NameNode puts a delegation token in the redirect.
    const isListed = this.#isListed(url);
    if (isListed && kerberos) {
      headers.authorization = await negotiateHeader(kerberos, url.hostname, request.signal);
    } else if (isListed && password) {
      headers.authorization = `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
    }
    return this.#http.exchange(url, { ...request, headers });
  }
}

function dataNodeFault(verb: string, url: URL, error: unknown): Error {
  if (error instanceof RemoteError) return error;
  const message = `Cannot ${verb} the DataNode at ${url.origin}: ${describe(error)}.`;
  return new UnavailableError(message, outlookOf(error));
}

function describe(error: unknown): string {
  return /^(HPE_|ERR_SSL_|EPROTO$)/.test(codeOf(error))
    ? 'it answered in another protocol. Check the port and use_ssl'
    : withTrustHint(describeFault(error));
}

function outlookOf(error: unknown): Outlook {
  if (error instanceof UnavailableError) return error.outlook;
  if (error instanceof KerberosError && error.blame === 'kdc') return 'interrupted';
  if (isTransientFault(error)) return 'interrupted';
  const isSilent = error instanceof SilenceError || isLastingFault(error);
  return isSilent ? 'unreachable' : 'misconfigured';
}

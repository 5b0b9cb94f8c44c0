import type { Connection } from '../../core/connections/connection.ts';
import { messageOf } from '../../core/errors.ts';
import { isPlainObject } from '../../core/json.ts';
import { KerberosError } from '../kerberos/index.ts';
import { type Trust, trustOf } from '../trust.ts';
import type { Application } from './application.ts';
import { type Reply, type Request, saysNoLogin, send } from './http.ts';
import { HTTP_PORT, type YarnSettings, yarnSettings } from './settings.ts';

const LOG_TAIL_BYTES = 32_768;
/** No cluster started at time 0. */
const NO_APPLICATION = 'application_0_0000';

export interface ClusterInfo {
  /** Changes whenever a ResourceManager starts or becomes the active one. */
  id: number;
  state: string;
  haState?: string;
  resourceManagerVersion: string;
  /** The time by its clock, or a little earlier. */
  now: number;
}

export interface ClusterMetrics {
  activeNodes: number;
  appsCompleted: number;
  appsFailed: number;
  appsKilled: number;
}

/** The ResourceManager is there and says no, so asking again cannot help. */
export class RefusedError extends Error {
  override name = 'RefusedError';
}

/** The REST API of whichever of a cluster's ResourceManagers is active. */
export class ResourceManager {
  readonly settings: YarnSettings;
  /** The one that last answered comes first. */
  #origins: string[];
  #trust: Promise<Trust> | undefined;

  constructor(connection: Connection, env: NodeJS.ProcessEnv) {
    this.settings = yarnSettings(connection, env);
    this.#origins = this.settings.origins;
  }

  /** The address that last answered. */
  get origin(): string {
    return this.#origins[0] ?? '';
  }

  info(signal?: AbortSignal): Promise<ClusterInfo> {
    return this.#onActive(signal, async (origin) => {
      const ask = (at: string): Promise<Reply> => this.#ask(at, 'info', {}, { signal });
      let reply = await ask(origin);
      // A standby answers this one request itself, and redirects any other.
      if ((fieldOf(reply, 'clusterInfo') as ClusterInfo).haState === 'STANDBY') {
        reply = await ask((await this.#ask(origin, 'metrics', {}, { signal })).origin);
      }
      const info = fieldOf(reply, 'clusterInfo') as ClusterInfo;
      const { haState = 'ACTIVE' } = info;
      if (haState !== 'ACTIVE') throw new Error(`its state is ${haState}`);
      return { origin: reply.origin, answer: { ...info, now: reply.date } };
    });
  }

  async metrics(signal?: AbortSignal): Promise<ClusterMetrics> {
    return (await this.#call('metrics', {}, { signal }, 'clusterMetrics')) as ClusterMetrics;
  }

  async applicationsTagged(tag: string, signal?: AbortSignal): Promise<Application[]> {
    const look = async (): Promise<Application[]> => {
      const listed = await this.#applications({ applicationTags: tag }, signal);
      // These may be killed, so do not count on a gateway in between to have passed the query on.
      return listed.filter((each) => each.applicationTags?.split(',').includes(tag));
    };
    const found = await look();
    if (found.length > 0) return found;
    // One that is starting answers before it has recovered its applications.
    await this.info(signal);
    return look();
  }

  endedApplications(signal?: AbortSignal): Promise<Application[]> {
    return this.#applications({ states: 'FINISHED,FAILED,KILLED' }, signal);
  }

  /**
   * Asks only: the application may take a while to end. False when the web port has no login, and
   * so takes no kill from anyone.
   */
  requestKill(id: string, signal?: AbortSignal): Promise<boolean> {
    return this.#putState(id, 'KILLED', signal, (reply) => fieldOf(reply, 'state'));
  }

  /** Whether the web port has a login. YARN checks that before it looks for the application. */
  takesKills(): Promise<boolean> {
    return this.#putState(NO_APPLICATION, 'RUNNING', undefined, (reply) => {
      if (reply.status !== 404) fieldOf(reply, 'state');
    });
  }

  #putState(
    id: string,
    state: Application['state'],
    signal: AbortSignal | undefined,
    check: (reply: Reply) => void,
  ): Promise<boolean> {
    return this.#onActive(signal, async (origin) => {
      const request = { method: 'PUT', body: { state }, signal } as const;
      const reply = await this.#ask(origin, `apps/${id}/state`, {}, request);
      const hasLogin = !saysNoLogin(reply);
      if (hasLogin) check(reply);
      return { origin: reply.origin, answer: hasLogin };
    });
  }

  /** The last whole lines of one of the application master's logs, while its node has them. */
  async masterLogTail(app: Application, file: string, signal?: AbortSignal): Promise<string> {
    const container = app.amContainerLogs?.match(/\/(container_\w+)\//)?.[1];
    if (!container) return '';
    const url = new URL(`/ws/v1/node/containers/${container}/logs/${file}`, app.amContainerLogs);
    const { status, text } = await this.#send(url, { size: `-${LOG_TAIL_BYTES}` }, { signal });
    if (status !== 200) return '';
    const [, length, tail = ''] =
      /^LogLength: ?(\d+)\nLogContents:\n([^]*?)^End of LogType/m.exec(text) ?? [];
    return (Number(length) >= LOG_TAIL_BYTES ? tail.replace(/.*\n?/, '') : tail).trimEnd();
  }

  async #applications(query: Query, signal?: AbortSignal): Promise<Application[]> {
    const apps = await this.#call('apps', query, { signal }, 'apps');
    return (apps as { app?: Application[] } | null)?.app ?? [];
  }

  /** The `field` of the active ResourceManager's answer. */
  #call(path: string, query: Query, request: Request, field: string): Promise<unknown> {
    return this.#onActive(request.signal, async (origin) => {
      const reply = await this.#ask(origin, path, query, request);
      return { origin: reply.origin, answer: fieldOf(reply, field) };
    });
  }

  /** Tries each address in turn, until one gives an answer. */
  async #onActive<Answer>(
    signal: AbortSignal | undefined,
    attempt: (origin: string) => Promise<{ origin: string; answer: Answer }>,
  ): Promise<Answer> {
    const faults: string[] = [];
    let Failure: new (message: string) => Error = Error;
    for (const candidate of this.#origins) {
      try {
        const { origin, answer } = await attempt(candidate);
        this.#origins = [...new Set([origin, ...this.#origins])];
        return answer;
      } catch (error) {
        signal?.throwIfAborted();
        if (error instanceof RefusedError) Failure = RefusedError;
        faults.push(`${candidate}: ${messageOf(error)}`);
        if (error instanceof KerberosError && error.blame !== 'server') {
          if (error.blame === 'login') Failure = RefusedError;
          break;
        }
      }
    }
    throw new Failure(
      `Cannot use the YARN ResourceManager of connection "${this.settings.connId}" ` +
        `(${faults.join('; ')}).`,
    );
  }

  #ask(origin: string, path: string, query: Query, request: Request): Promise<Reply> {
    return this.#send(new URL(`/ws/v1/cluster/${path}`, origin), query, request);
  }

  async #send(url: URL, query: Query, request: Request): Promise<Reply> {
    const { user, kerberos, extra } = this.settings;
    url.search = new URLSearchParams(kerberos ? query : { 'user.name': user, ...query }).toString();
    return send(url, request, { trust: await (this.#trust ??= trustOf(extra)), kerberos });
  }
}

type Query = Record<string, string>;

function fieldOf({ status, text }: Reply, field: string): unknown {
  if (text.includes('Hadoop IPC port')) {
    throw new Error(`this is its RPC port; use its web port, usually ${HTTP_PORT}`);
  }
  if (/^(This is standby RM|Can not find any active RM)/.test(text)) {
    throw new Error('it is on standby, and knows of no active one');
  }
  if (status >= 300) {
    const reason = /"message":"(.*?)",/.exec(text)?.[1] ?? (/^\s*</.test(text) ? '' : text);
    const message = `HTTP ${status} ${reason.slice(0, 300)}`.trim();
    throw status === 401 || status === 403 ? new RefusedError(message) : new Error(message);
  }
  const answer: unknown = text.startsWith('{') ? JSON.parse(text) : undefined;
  if (isPlainObject(answer) && field in answer) return answer[field];
  throw new Error("the answer is not a ResourceManager's");
}

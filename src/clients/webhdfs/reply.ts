import { isPlainObject } from '../../core/json.ts';
import type { HttpResponse } from './http.ts';
import { USE_THE_HTTP_PORT } from './settings.ts';

export interface Reply {
  location: string | undefined;
  /** Empty when the reply has no body. */
  json: Record<string, unknown>;
  /** A file's bytes, when they were asked for. */
  content?: AsyncIterable<Buffer>;
}

/** HDFS understood the request and refused it. Any other NameNode would say the same. */
export class RemoteError extends Error {
  override name = 'RemoteError';
  /** The Java class's short name, which tells more than the status: most come as 403. */
  readonly exception: string;

  constructor(exception: string, message: string) {
    super(`${message} (${exception})`);
    this.exception = exception;
  }
}

export function isDenied(error: unknown): boolean {
  return error instanceof RemoteError && error.exception.endsWith('AccessControlException');
}

/** Why a server gave no verdict, from the least hopeful reason to the most. */
export const OUTLOOKS = [
  /** Something answered that will not serve this connection, however long one waits. */
  'misconfigured',
  /** Nothing answered, and asking again at once will not help. */
  'unreachable',
  /** It may be back within seconds. */
  'interrupted',
  /** It is a NameNode, but not the active one. */
  'standby',
  /** HDFS itself says that it is starting, failing over or in safe mode. */
  'notReady',
] as const;

export type Outlook = (typeof OUTLOOKS)[number];

/** This server gave no verdict on the request, and another might. */
export class UnavailableError extends Error {
  override name = 'UnavailableError';
  readonly outlook: Outlook;

  constructor(message: string, outlook: Outlook) {
    super(message);
    this.outlook = outlook;
  }
}

/** Throws unless the response is WebHDFS's, and reports success. */
export function parseReply({ status, location, text, content }: HttpResponse): Reply {
  const json = text === '' ? {} : parseObject(text);
  if (isPlainObject(json?.RemoteException)) throw remoteFault(json.RemoteException);
  if (status === 307 || (json && status < 300)) return { location, json: json ?? {}, content };
  const outlook = status >= 500 || status === 429 ? 'interrupted' : 'misconfigured';
  throw new UnavailableError(describeForeignReply(status, text), outlook);
}

/** HttpFS and DataNodes pass a NameNode's refusal on under other names, so its words count too. */
const NO_VERDICT: [Outlook, exception: RegExp, words?: RegExp][] = [
  ['standby', /^Standby/, /StandbyException|is not supported in state standby/],
  [
    'notReady',
    /^(Retriable|SafeMode|ObserverRetryOnActive)/,
    /Name node is in safe mode|NameNode still not started/,
  ],
  ['interrupted', /^(Connect|ConnectTimeout|NoRouteToHost|Socket|SocketTimeout|EOF)Exception$/],
];

function remoteFault({ exception, message }: Record<string, unknown>): Error {
  const [summary = ''] = String(message).split(/\r?\n\s+at /, 1);
  const error = new RemoteError(String(exception), summary.trim().replaceAll(/\s*\n\s*/g, ' '));
  const [outlook] =
    NO_VERDICT.find(([, name, words]) => name.test(error.exception) || words?.test(summary)) ?? [];
  return outlook ? new UnavailableError(error.message, outlook) : error;
}

function describeForeignReply(status: number, text: string): string {
  if (text.includes('Hadoop IPC port')) return `this ${USE_THE_HTTP_PORT}`;
  if (status === 401) return 'it wants another login (HTTP 401). Check the login and password';
  if (status >= 500 || status === 429) return `it is out of service (HTTP ${status})`;
  return `its answer (HTTP ${status}) is not from WebHDFS. Check the port and use_ssl`;
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isPlainObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

import { messageOf } from '../core/errors.ts';

const CLOSED = { words: 'the server closed the connection', transient: true };
const NO_ROUTE = { words: 'no route to the host', transient: true };
const TIMED_OUT = { words: 'the connection timed out', transient: false };

/** Each fault of Node's or undici's in plain words, and whether it may pass within seconds. */
const FAULTS: Record<string, { words: string; transient: boolean }> = {
  ECONNREFUSED: { words: 'connection refused; check the host and port', transient: true },
  ECONNRESET: CLOSED,
  EPIPE: CLOSED,
  UND_ERR_SOCKET: CLOSED,
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: CLOSED,
  EHOSTUNREACH: NO_ROUTE,
  ENETUNREACH: NO_ROUTE,
  EAI_AGAIN: { words: 'the host name could not be resolved', transient: true },
  ENOTFOUND: { words: 'there is no such host', transient: false },
  ETIMEDOUT: TIMED_OUT,
  UND_ERR_CONNECT_TIMEOUT: TIMED_OUT,
};

/** For p-retry: 3.5 s of waiting rides out a blip, and still reports a wrong host promptly. */
export const BRIEF_RETRIES = { retries: 3, minTimeout: 500, factor: 2 };

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

export function isTransientFault(error: unknown): boolean {
  return FAULTS[codeOf(error)]?.transient ?? false;
}

/** Whether the host is out of reach in a way that seconds will not mend. */
export function isLastingFault(error: unknown): boolean {
  return FAULTS[codeOf(error)]?.transient === false;
}

export function describeFault(error: unknown): string {
  return FAULTS[codeOf(error)]?.words ?? messageOf(error);
}

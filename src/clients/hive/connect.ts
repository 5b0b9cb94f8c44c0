import { formatAddress } from '../addresses.ts';
import { KerberosError } from '../kerberos/index.ts';
import { BRIEF_RETRIES, codeOf, describeFault, isTransientFault } from '../network-faults.ts';
import { withTrustHint } from '../trust.ts';
import { ZooKeeperError } from '../zookeeper.ts';
import { Channel } from './channel.ts';
import { findServers, type Target } from './discovery.ts';
import { assertAccepted, RefusalError, Session } from './session.ts';
import type { HiveSettings } from './settings.ts';
import { HttpStatusError, LoginRefusedError } from './transport.ts';

/** Version 8: every server since Hive 1.2 knows it, and it always sends plain typed columns. */
const CLIENT_PROTOCOL = 7;
/** A cold server loads its metastore client while it opens the first session. */
const OPEN_SESSION_DEADLINE = 120_000;
/** How long a server has, once the task is stopped, to confirm that the statement has ended. */
const STOP_GRACE = 15_000;

export interface SessionRequest {
  /** HiveServer2's own keys, such as `set:hivevar:NAME`. */
  configuration?: Record<string, string>;
  signal?: AbortSignal | undefined;
}

class ConnectError extends Error {
  override name = 'ConnectError';
  readonly transient: boolean;

  constructor(message: string, transient: boolean) {
    super(message);
    this.transient = transient;
  }
}

/** Opens a session on the first server that gives one, and closes it however `use` ends. */
export async function withSession<T>(
  settings: HiveSettings,
  request: SessionRequest,
  use: (session: Session) => Promise<T>,
): Promise<T> {
  const { signal } = request;
  const { default: retry } = await import('p-retry');
  // Given the signal, p-retry would drop a session that opens just as the signal aborts.
  const session = await retry(() => openOnAnyServer(settings, request), {
    ...BRIEF_RETRIES,
    shouldRetry: ({ error }) => error instanceof ConnectError && error.transient,
  });
  let grace: NodeJS.Timeout | undefined;
  const startGrace = (): void => {
    const reason = new Error('it did not confirm the stop in time');
    grace = setTimeout(() => session.disconnect(reason), STOP_GRACE);
  };
  signal?.addEventListener('abort', startGrace);
  try {
    signal?.throwIfAborted();
    return await use(session);
  } finally {
    await session.close();
    signal?.removeEventListener('abort', startGrace);
    clearTimeout(grace);
  }
}

async function openOnAnyServer(settings: HiveSettings, request: SessionRequest): Promise<Session> {
  const targets = await findServers(settings, request.signal).catch((error: unknown) => {
    if (!(error instanceof ZooKeeperError)) throw error;
    throw new ConnectError(
      `Cannot find HiveServer2 (connection "${settings.connId}") in ZooKeeper: ${error.message}.`,
      error.transient,
    );
  });
  const faults: string[] = [];
  let transient = false;
  for (const target of targets) {
    request.signal?.throwIfAborted();
    try {
      return await open(target, request);
    } catch (error) {
      request.signal?.throwIfAborted();
      faults.push(`${formatAddress(target.server)}: ${describeFault(error)}`);
      // Repeating a wrong password on every server is how a directory account gets locked.
      if (error instanceof LoginRefusedError) {
        transient = false;
        break;
      }
      if (error instanceof KerberosError && error.blame !== 'server') {
        transient = error.blame === 'kdc';
        break;
      }
      transient ||= isTransientFault(error) || (error instanceof ConnectError && error.transient);
    }
  }
  throw new ConnectError(
    `Cannot connect to HiveServer2 (connection "${settings.connId}") at ${faults.join('; and ')}.`,
    transient,
  );
}

async function open(
  { server, settings, discovered }: Target,
  { configuration, signal }: SessionRequest,
): Promise<Session> {
  const { username, password, proxyUser, timeout } = settings;
  const channel = new Channel(server, settings);
  const abandon = (): void => channel.close(signal?.reason);
  const blameProtocol = (error: unknown): never => {
    throw withLikelyCause(error, settings);
  };
  signal?.addEventListener('abort', abandon);
  try {
    const { greets } = await channel.logIn(await channel.dial()).catch(blameProtocol);
    // Without SASL, the session's opening is the first sign that this is HiveServer2 at all.
    const mayBeSilent = !greets && settings.httpPath === undefined;
    const deadline = mayBeSilent ? timeout : Math.max(timeout, OPEN_SESSION_DEADLINE);
    const opening = channel.call(deadline, (driver) =>
      driver.openSession({
        client_protocol: CLIENT_PROTOCOL,
        username,
        password,
        configuration: {
          ...settings.configuration,
          ...configuration,
          ...(proxyUser && { 'hive.server2.proxy.user': proxyUser }),
        },
      }),
    );
    const reply = await (greets ? opening : opening.catch(blameProtocol));
    assertAccepted(reply.status);
    return new Session(channel, formatAddress(server), reply.sessionHandle, discovered);
  } catch (error) {
    channel.close();
    if (!(error instanceof RefusalError)) throw error;
    throw new Error(`it refused the session (${error.message})`, { cause: error });
  } finally {
    signal?.removeEventListener('abort', abandon);
  }
}

/** A server that expects another transport, mechanism or encryption only hangs up or babbles. */
function withLikelyCause(error: unknown, { httpPath, tls, mechanism }: HiveSettings): unknown {
  if (error instanceof LoginRefusedError || error instanceof KerberosError) return error;
  if (error instanceof HttpStatusError) return new ConnectError(error.message, error.transient);
  const fault = codeOf(error).startsWith('ERR_SSL')
    ? 'it does not speak TLS'
    : describeFault(error);
  if (/certificate/i.test(fault)) return new ConnectError(withTrustHint(fault.trim()), false);
  const port = httpPath === undefined ? 'binary port (usually 10000)' : 'HTTP port (usually 10001)';
  const changes = [
    `use_ssl=${!tls}`,
    `transport_mode=${httpPath === undefined ? 'http' : 'binary'}`,
    ...(httpPath ? [] : [`auth_mechanism=${mechanism === 'NOSASL' ? 'PLAIN' : 'NOSASL'}`]),
  ];
  return new ConnectError(
    `${fault}. Either this is not HiveServer2's ${port}, ` +
      `or the connection needs ${changes.join(' or ')}`,
    isTransientFault(error),
  );
}

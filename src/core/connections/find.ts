import { type Connection, MissingConnectionError, type Service, SERVICES } from './connection.ts';
import { hiveConnection } from './hive.ts';

export interface ConnectionSource {
  /** Rejects when there is no such connection. */
  connection(connId: string): Promise<Connection>;
}

/** The connection that a task names or, when it names none, the service's default, if any. */
export async function findServiceConnection(
  context: ConnectionSource,
  service: Service,
  connId: string | undefined,
): Promise<Connection | undefined> {
  const { types, defaultIds } = SERVICES[service];
  for (const id of connId === undefined ? defaultIds : [connId]) {
    const connection = await context.connection(id).catch((error: unknown) => {
      if (connId === undefined && error instanceof MissingConnectionError) return undefined;
      throw error;
    });
    if (!connection) continue;
    if (types.includes(connection.connType)) {
      return service === 'hiveserver2' ? hiveConnection(connection) : connection;
    }
    throw new Error(
      `Connection "${id}" has the type "${connection.connType}", but this task needs "${service}".`,
    );
  }
  return undefined;
}

/** As `findServiceConnection`, for a task that cannot work without one. */
export async function serviceConnection(
  context: ConnectionSource,
  service: Service,
  connId: string | undefined,
): Promise<Connection> {
  const connection = await findServiceConnection(context, service, connId);
  if (!connection) throw new MissingConnectionError(SERVICES[service].defaultIds[0] ?? service);
  return connection;
}

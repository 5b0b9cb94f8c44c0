import type { Connection } from '../../core/connections/connection.ts';
import { messageOf, NoRetryError } from '../../core/errors.ts';
import { asText, type Values } from '../text-values.ts';
import { withSession } from './connect.ts';
import { type HiveJob, type JobKeeper, saveJob } from './job.ts';
import { runStatement } from './operation.ts';
import type { Session } from './session.ts';
import { hiveSettings } from './settings.ts';

export interface SessionOptions {
  /** The database to start in. Default: the connection's schema. */
  schema?: string | undefined;
  /** Settings for the session, which a server's whitelist may refuse. */
  hiveconfs?: Values | undefined;
  /** The task's option behind each of those settings that has one, for messages. */
  optionOfSetting?: Readonly<Record<string, string>> | undefined;
  /** Values for `${name}`, which no whitelist restricts. */
  hivevars?: Values | undefined;
  /** Names the default user and Kerberos's files. Default: this process's. */
  env?: NodeJS.ProcessEnv;
  /** Aborting cancels the running statement on the server. */
  signal?: AbortSignal | undefined;
  log?: ((line: string) => void) | undefined;
  /** Stores what `stopHiveJob` needs, so that no statement outlives its try. */
  keeper?: JobKeeper | undefined;
}

/** Lends `use` a session in the task's schema, which a later try can find and end. */
export async function withHive<T>(
  connection: Connection,
  options: SessionOptions,
  use: (session: Session) => Promise<T>,
): Promise<T> {
  const { schema, hiveconfs = {}, hivevars = {}, signal, log, keeper } = options;
  const settings = await hiveSettings(connection, options.env ?? process.env);
  const configuration = {
    ...asText(hiveconfs, 'set:hiveconf:'),
    ...asText(hivevars, 'set:hivevar:'),
  };

  let saved: { session: Session; job: HiveJob } | undefined;
  try {
    return await withSession(settings, { configuration, signal }, async (session) => {
      log?.(
        `Connected to HiveServer2 at ${session.server} as ${settings.proxyUser ?? settings.username}.`,
      );
      saved = keeper && { session, job: await saveJob(session, settings.connId, keeper) };
      await useSchema(session, schema || settings.schema, signal);
      return use(session);
    });
  } catch (error) {
    // This only spares the stop a visit to the server, so it must not hide the error.
    if (saved?.session.hasEnded) {
      const yarn = signal?.aborted ? saved.job.yarn : undefined;
      await keeper?.save({ ...saved.job, session: null, yarn }).catch(() => {});
    }
    throw explainBarredSetting(error, options) ?? error;
  }
}

/** A setting off the server's whitelist costs the whole session. */
function explainBarredSetting(error: unknown, options: SessionOptions): Error | undefined {
  const message = messageOf(error);
  const name = /refused the session .*?Cannot modify (\S+) at runtime/s.exec(message)?.[1];
  if (name === undefined || options.hiveconfs?.[name] === undefined) return undefined;
  const option = options.optionOfSetting?.[name] ?? 'hiveconfs';
  return new NoRetryError(
    `HiveServer2 refused the session, as it does not allow the setting ${name}, which comes from ` +
      `the option "${option}". Remove it there, or have the setting added to the server's ` +
      'hive.security.authorization.sqlstd.confwhitelist.append.',
    { cause: error },
  );
}

/** A statement, rather than `use:database` at login, which Hive accepts for a missing database. */
export async function useSchema(
  session: Session,
  schema: string | null,
  signal?: AbortSignal,
): Promise<void> {
  if (!schema) return;
  const name = schema.split('.').map((part) => `\`${part.replaceAll('`', '``')}\``);
  await runStatement(session, `USE ${name.join('.')}`, { signal }).catch((cause: unknown) => {
    signal?.throwIfAborted();
    throw new Error(`Cannot use the schema "${schema}": ${messageOf(cause)}`, { cause });
  });
}

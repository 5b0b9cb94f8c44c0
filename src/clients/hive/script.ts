import type { Connection } from '../../core/connections/connection.ts';
import { sessionValuesOf } from '../../core/connections/hive.ts';
import { messageOf, NoRetryError } from '../../core/errors.ts';
import { isProductSetting } from '../../core/hiveql/commands.ts';
import { describePlace } from '../../core/hiveql/place.ts';
import { type Plan, planScript, type Setting, type Step } from '../../core/hiveql/plan.ts';
import { splitStatements } from '../../core/hiveql/statements.ts';
import { type GivenValues, steersSubstitution, type Values } from '../../core/hiveql/variables.ts';
import { asText } from '../text-values.ts';
import { withoutCutCommands } from './cut-commands.ts';
import { readStatement, runStatement, type StatementOptions } from './operation.ts';
import { collectRows, type QueryResult, type ResultSet } from './rows.ts';
import type { Session } from './session.ts';
import { isSpark, readSetting, setStatement, trySetting } from './session-settings.ts';
import { guardInsert } from './spark-inserts.ts';
import { type SessionOptions, withHive } from './task-session.ts';

export interface ScriptOptions extends SessionOptions {
  /** Is awaited before each statement is sent, with its variables replaced. */
  prepare?: ((session: Session, sql: string) => Promise<void>) | undefined;
}

type Read<T> = (result: ResultSet) => Promise<T>;

const FOR_STREAMING = {
  // Spark would gather the whole result in its driver.
  'spark.sql.thriftServer.incrementalCollect': 'true',
  // Without a job, Hive sends all that explode() makes of a row in one page, whatever is asked for.
  'hive.fetch.task.conversion': 'minimal',
  // Hive would put the table's name before each column's.
  'hive.resultset.use.unique.column.names': 'false',
};

const NO_ROWS: ResultSet = { columns: [], fetchPage: () => Promise.resolve([]) };

/** Runs a script's statements in order in one session, and gives the last one's rows. */
export async function runHiveScript(
  connection: Connection,
  script: string,
  options: ScriptOptions = {},
): Promise<QueryResult> {
  const result = await runScript(connection, script, options, {}, collectRows);
  if (result.truncated)
    options.log?.(`The result keeps only the first ${result.rows.length} rows.`);
  return result;
}

/** As `runHiveScript`, but hands the last statement's rows to `read`, however many there are. */
export function streamHiveScript<T>(
  connection: Connection,
  script: string,
  options: ScriptOptions,
  read: Read<T>,
): Promise<T> {
  return runScript(connection, script, options, FOR_STREAMING, read);
}

async function runScript<T>(
  connection: Connection,
  script: string,
  options: ScriptOptions,
  preferences: Record<string, string>,
  read: Read<T>,
): Promise<T> {
  const statements = splitStatements(script);
  if (statements.length === 0) throw new NoRetryError('The script holds no statement.');
  const { atLogin, given } = divideValues(script, options, sessionValuesOf(connection));
  return withHive(connection, { ...options, ...atLogin }, async (session) => {
    const planned = await planScript(statements, given, (name) => readSetting(session, name));
    await assertServerCanRun(session, planned);
    const plan = await withoutCutCommands(session, {
      ...planned,
      settings: planned.settings.filter(({ name }) => !(name in atLogin.hiveconfs)),
    });
    const preferred = Object.entries(preferences)
      .filter(([name]) => !(name in given.hiveconfs))
      .map(([name, value]) => ({ name, value, isOptional: true }));
    for (const setting of [...preferred, ...plan.settings]) await applySetting(session, setting);
    const steps = plan.steps.map((step) =>
      /^reset$/i.test(step.sql ?? '')
        ? { ...step, settings: [...preferred, ...step.settings] }
        : step,
    );
    return runInOrder(session, steps, options, read);
  });
}

/**
 * The login gets no value that the server would substitute, and no setting that may turn out to be
 * a mere variable, since a whitelist would refuse the session for it.
 */
function divideValues(
  script: string,
  options: ScriptOptions,
  ofConnection: Required<GivenValues>,
): Record<'given' | 'atLogin', Required<GivenValues>> {
  const hivevars = { ...ofConnection.hivevars, ...asText(options.hivevars ?? {}) };
  const hiveconfs = { ...ofConnection.hiveconfs, ...asText(options.hiveconfs ?? {}) };
  const only = (values: Values, keep: (name: string, value: string) => boolean): Values =>
    Object.fromEntries(Object.entries(values).filter(([name, value]) => keep(name, value)));
  // An option such as a job's name is text, in which `${` names no variable.
  const isText = (name: string): boolean => options.optionOfSetting?.[name] !== undefined;
  const isFinal = (name: string, value: string): boolean =>
    !value.includes('${') && !steersSubstitution(name);
  const texts = [script, ...Object.values(hivevars), ...Object.values(hiveconfs)];
  const mayBeVariable = (name: string): boolean =>
    !name.includes('.') ||
    (!isProductSetting(name) && texts.some((text) => text.includes(`${name}}`)));
  return {
    given: {
      hivevars,
      hiveconfs: only(hiveconfs, (name, value) => !isText(name) || isFinal(name, value)),
    },
    atLogin: {
      hivevars: only(hivevars, isFinal),
      hiveconfs: only(
        hiveconfs,
        (name, value) => isText(name) || (!mayBeVariable(name) && isFinal(name, value)),
      ),
    },
  };
}

/** Finds what would otherwise fail halfway through the script. */
async function assertServerCanRun(session: Session, { settings, steps }: Plan): Promise<void> {
  const dfs = steps.find(({ sql = '' }) => /^dfs\s/i.test(sql));
  if (dfs && (await isSpark(session))) {
    throw new NoRetryError(
      `${describePlace(dfs.statement, 'Line')} is a DFS command, which Spark does not have, so ` +
        'nothing was run. Use the HDFS operators.',
    );
  }
  const texts = [
    ...steps.map(({ sql = '' }) => sql),
    ...[...settings, ...steps.flatMap((step) => step.settings)].map(({ value }) => value),
  ];
  await protectFromSubstitution(session, texts.join('\n'));
}

/** Any `${` that is left is text. Done before each such statement, since a RESET undoes it. */
async function protectFromSubstitution(session: Session, text: string): Promise<void> {
  if (!text.includes('${')) return;
  const name = `${(await isSpark(session)) ? 'spark.sql' : 'hive'}.variable.substitute`;
  if (await trySetting(session, name, 'false')) return;
  throw new NoRetryError(
    `The script holds \${ as text, but the server does not allow ${name}=false, and might ` +
      'replace it. Within quotes, write $\\{ instead.',
  );
}

async function applySetting(session: Session, { name, value, isOptional }: Setting): Promise<void> {
  await protectFromSubstitution(session, value);
  if (isOptional) await trySetting(session, name, value);
  else await runStatement(session, await setStatement(session, name, value), {});
}

async function runInOrder<T>(
  session: Session,
  steps: readonly Step[],
  { signal, log, prepare }: ScriptOptions,
  read: Read<T>,
): Promise<T> {
  for (let number = 1; ; number++) {
    const step = steps[number - 1] as Step;
    const { statement } = step;
    const place = `Statement ${number} of ${steps.length} (${describePlace(statement)})`;
    log?.(`${place}: ${statement.text}`);
    try {
      const options = { signal, log, prepare };
      if (number === steps.length) return await runStep(session, step, options, read);
      await runStep(session, step, options);
    } catch (cause) {
      signal?.throwIfAborted();
      const Failure = cause instanceof NoRetryError ? NoRetryError : Error;
      const message = `${place} failed: ${messageOf(cause)}\nIn: ${excerpt(statement.text)}`;
      throw new Failure(message, { cause });
    }
  }
}

async function runStep<T>(
  session: Session,
  { sql, settings }: Step,
  { prepare, ...options }: StatementOptions & Pick<ScriptOptions, 'prepare'>,
  read?: Read<T>,
): Promise<T> {
  options.signal?.throwIfAborted();
  let result: unknown;
  if (sql !== undefined) {
    await protectFromSubstitution(session, sql);
    await prepare?.(session, sql);
    result = await guardInsert<unknown>(session, sql, options, (guarded) =>
      read ? readStatement(session, sql, guarded, read) : runStatement(session, sql, guarded),
    );
  }
  for (const setting of settings) await applySetting(session, setting);
  return (sql === undefined ? await read?.(NO_ROWS) : result) as T;
}

/** Whole lines only: a secret that was cut in two would escape masking. */
function excerpt(statement: string): string {
  const [first = '', ...rest] = statement.split('\n');
  return rest.length > 0 ? `${first} …` : first;
}

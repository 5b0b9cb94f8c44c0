import type { Connection } from '../../core/connections/connection.ts';
import { messageOf, NoRetryError } from '../../core/errors.ts';
import { didYouMean } from '../../core/suggest.ts';
import { readStatement, runStatement } from './operation.ts';
import type { QueryResult, ResultSet } from './rows.ts';
import type { Session } from './session.ts';
import { readSetting, trySetting } from './session-settings.ts';
import { splitStatements, type Statement } from './statements.ts';
import { asText, type SessionOptions, withHive } from './task-session.ts';
import { unboundReferences } from './variables.ts';

export type ScriptOptions = SessionOptions;

type Finish<T> = (session: Session, lastStatement: string) => Promise<T>;

const FOR_STREAMING = {
  // Spark would gather the whole result in its driver.
  'spark.sql.thriftServer.incrementalCollect': 'true',
  // Without a job, Hive sends all that explode() makes of a row in one page, whatever is asked for.
  'hive.fetch.task.conversion': 'minimal',
  // Hive would put the table's name before each column's.
  'hive.resultset.use.unique.column.names': 'false',
};

/** Runs a script's statements in order in one session, and gives the last one's rows. */
export async function runHiveScript(
  connection: Connection,
  script: string,
  options: ScriptOptions = {},
): Promise<QueryResult> {
  const { signal, log } = options;
  const result = await runScript(connection, script, options, {}, (session, text) =>
    runStatement(session, text, { wantRows: true, signal, log }),
  );
  if (result.truncated) log?.(`The result keeps only the first ${result.rows.length} rows.`);
  return result;
}

/** As `runHiveScript`, but hands the last statement's rows to `read`, however many there are. */
export function streamHiveScript<T>(
  connection: Connection,
  script: string,
  options: ScriptOptions,
  read: (result: ResultSet) => Promise<T>,
): Promise<T> {
  return runScript(connection, script, options, FOR_STREAMING, (session, text) =>
    readStatement(session, text, options, read),
  );
}

async function runScript<T>(
  connection: Connection,
  script: string,
  options: ScriptOptions,
  preferences: Record<string, string>,
  finish: Finish<T>,
): Promise<T> {
  const { hiveconfs = {}, hivevars = {} } = options;
  const statements = splitStatements(script);
  if (statements.length === 0) throw new NoRetryError('The script holds no statement.');
  return withHive(connection, options, async (session) => {
    for (const [name, value] of Object.entries(preferences)) {
      if (hiveconfs[name] === undefined) await trySetting(session, name, value);
    }
    await assertVariablesDefined(session, statements, {
      ...asText(hiveconfs),
      ...asText(hivevars),
    });
    return runInOrder(session, statements, options, finish);
  });
}

async function runInOrder<T>(
  session: Session,
  statements: readonly Statement[],
  { signal, log }: ScriptOptions,
  finish: Finish<T>,
): Promise<T> {
  for (let number = 1; ; number++) {
    const { text, line } = statements[number - 1] as Statement;
    const place = `Statement ${number} of ${statements.length} (line ${line})`;
    log?.(`${place}: ${text}`);
    try {
      if (number === statements.length) return await finish(session, text);
      await runStatement(session, text, { signal, log });
    } catch (cause) {
      signal?.throwIfAborted();
      const Failure = cause instanceof NoRetryError ? NoRetryError : Error;
      throw new Failure(`${place} failed: ${messageOf(cause)}\nIn: ${excerpt(text)}`, { cause });
    }
  }
}

/** Checked before anything runs: `LOCATION '/data/${day}'` must never come to mean `/data/`. */
async function assertVariablesDefined(
  session: Session,
  statements: readonly Statement[],
  given: Record<string, string>,
): Promise<void> {
  for (const { name, text, line } of unboundReferences(statements, given)) {
    if ((await readSetting(session, name)) !== undefined) continue;
    throw new NoRetryError(
      `Line ${line} uses ${text}, which is not defined, so nothing was run. ` +
        `Give it in hivevars, or SET it earlier in the script.${didYouMean(name, Object.keys(given))}`,
    );
  }
}

/** Whole lines only: a secret that was cut in two would escape masking. */
function excerpt(statement: string): string {
  const [first = '', ...rest] = statement.split('\n');
  return rest.length > 0 ? `${first} …` : first;
}

import { NoRetryError } from '../../core/errors.ts';
import {
  isSpark,
  readSetting,
  RefusalError,
  runStatement,
  type Session,
  trySetting,
} from '../hive/index.ts';
import { describeTable } from '../hive-tables/describe.ts';
import { quoteTable } from '../hive-tables/names.ts';
import { hiveLiteral } from './parameters.ts';

/** With these on, Hive may answer from statistics or an earlier result, and scan no table. */
const SKIP_THE_SCAN = ['hive.compute.query.using.stats', 'hive.query.results.cache.enabled'];
/** With these, it may read a materialized view in place of a table. */
const USE_VIEWS = ['hive.materializedview.rewriting', 'hive.materializedview.rewriting.sql'];
/** With these, it may trust partition names or column statistics. A plan does not show whether. */
const TRUST_METADATA = ['hive.optimize.metadataonly', 'hive.optimize.filter.stats.reduction'];
/** It drops joins that keys make needless, but only those that the table's owner marked RELY. */
const TRUST_KEYS = 'hive.optimize.constraints.join';

/** How Spark's analyzed plan names each table and view, those within views included. */
const SPARK_TABLE = /SubqueryAlias ((?:`?\w+`?\.)+`?\w+`?)$/gm;

/** Makes the server answer the coming statement from its tables' files, or rejects. */
export async function ensureFreshData(
  session: Session,
  statement: string,
  signal: AbortSignal,
): Promise<void> {
  if (!/\b(select|from)\b|^table\b/i.test(statement)) return;
  /** Undefined when there is no plan: the statement itself will say what is wrong with it. */
  const explain: Explain = (kind) =>
    runStatement(session, `EXPLAIN ${kind} ${statement}`, { wantRows: true, signal }).then(
      ({ rows }) => rows.join('\n'),
      (error: unknown) => {
        if (error instanceof RefusalError) return undefined;
        throw error;
      },
    );
  if (await isSpark(session)) await refreshTables(session, explain, signal);
  else await turnOffShortcuts(session, statement, explain);
}

type Explain = (kind: '' | 'EXTENDED' | 'DEPENDENCY') => Promise<string | undefined>;

/** Spark shares cached tables among sessions, and with `singleSession` lists of files too. */
async function refreshTables(
  session: Session,
  explain: Explain,
  signal: AbortSignal,
): Promise<void> {
  const plan = (await explain('EXTENDED')) ?? '';
  const names = Array.from(plan.matchAll(SPARK_TABLE), ([, name = '']) => name.replaceAll('`', ''));
  for (const table of new Set(names)) {
    try {
      await runStatement(session, `REFRESH TABLE ${quoteTable(table)}`, { signal });
      if (!plan.includes('InMemoryRelation')) continue;
      // What another session cached keeps its own list of files, which is found only by its path.
      const { location } = await describeTable(session, table, signal);
      if (location) await runStatement(session, `REFRESH ${hiveLiteral(location)}`, { signal });
    } catch (cause) {
      if (!(cause instanceof RefusalError)) throw cause;
      const message = `Spark may answer from its cache, and did not refresh ${table}`;
      throw new Error(`${message}: ${cause.message}`, { cause });
    }
  }
}

/** A whitelist may refuse a setting. The plan then tells whether that matters to this statement. */
async function turnOffShortcuts(
  session: Session,
  statement: string,
  explain: Explain,
): Promise<void> {
  await trySetting(session, TRUST_KEYS, 'false');

  const trusting = await turnOff(session, TRUST_METADATA);
  if (trusting.length > 0) throw refusal(trusting);

  const rewriting = await turnOff(session, USE_VIEWS);
  if (rewriting.length > 0 && readsOtherView(statement, await explain('DEPENDENCY'))) {
    // It is the cost-based optimizer that rewrites.
    if (!(await trySetting(session, 'hive.cbo.enable', 'false'))) throw refusal(rewriting);
  }

  const skipping = await turnOff(session, SKIP_THE_SCAN);
  if (skipping.length > 0 && /\bselect\b/i.test(statement)) {
    const plan = await explain('');
    if (plan?.includes('Fetch Operator') && !plan.includes('TableScan')) throw refusal(skipping);
  }
}

/** Gives those that stay on. Hive also refuses a setting that its version lacks. */
async function turnOff(session: Session, names: readonly string[]): Promise<string[]> {
  const stillOn: string[] = [];
  for (const name of names) {
    if (await trySetting(session, name, 'false')) continue;
    if ((await readSetting(session, name))?.toLowerCase() === 'true') stillOn.push(name);
  }
  return stillOn;
}

/** Whether the inputs hold a materialized view that the statement does not name. */
function readsOtherView(statement: string, inputs = ''): boolean {
  const words = new Set(statement.toLowerCase().match(/\w+/g));
  const views = inputs.matchAll(/@(\w+)","tabletype":"MATERIALIZED_VIEW"/g);
  return [...views].some(([, name = '']) => !words.has(name));
}

const refusal = (names: readonly string[]): Error =>
  new NoRetryError(
    `Hive may answer this query without reading the data, and refuses to turn off ` +
      `${names.join(' and ')}. Ask its administrator to allow that in ` +
      'hive.security.authorization.sqlstd.confwhitelist.append.',
  );

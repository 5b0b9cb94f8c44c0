import { NoRetryError } from '../../core/errors.ts';
import { describePlace } from '../../core/hiveql/place.ts';
import { planScript, type Step } from '../../core/hiveql/plan.ts';
import type { Statement } from '../../core/hiveql/statements.ts';
import { sparkSetStatement } from '../hive/index.ts';
import type { Job } from './job.ts';

/** One statement for the `spark-sql` command. */
export interface Request {
  text: string;
  /** The index of the script's statement that it serves, or the reference that it checks. */
  serves: number | string;
}

const SPARK_OWN_NAME = /^(spark\.|system:)[\w.-]+$/;
const QUOTED = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/gs;
const STAND_IN = /_howdah_spark_(\d+)_/g;

/**
 * A script with its variables substituted. The command cannot be asked for its own names
 * beforehand, so those are left to it, after statements that fail unless each has a value.
 */
export async function requestsFor(
  statements: readonly Statement[],
  { conf, envVars }: Pick<Job, 'conf' | 'envVars'>,
): Promise<Request[]> {
  // The command drops every other property.
  const hiveconfs = Object.fromEntries(
    Object.entries(conf).filter(([name, value]) => /^spark\./.test(name) && !value.includes('${')),
  );
  const env = new Map(Object.entries(envVars));
  const ownNames: string[] = [];
  const { steps } = await planScript(
    statements,
    {
      hiveconfs,
      advice: (name) => `SET it earlier in the script, or name it spark.${name} there and in conf.`,
      envAdvice: "The worker's environment is never read. Give the value in envVars.",
    },
    (name) => {
      // The command inherits the worker's environment, so it is never asked for a name in it.
      if (name.startsWith('env:')) return Promise.resolve(env.get(name.slice('env:'.length)));
      // Its references matter only if the script uses it, and must not be left to Spark.
      if (name.startsWith('spark.') && conf[name]?.includes('${'))
        return Promise.resolve(conf[name]);
      const isOwn = SPARK_OWN_NAME.test(name) && !name.includes('_howdah_spark_');
      return Promise.resolve(isOwn ? `_howdah_spark_${ownNames.push(name) - 1}_` : undefined);
    },
  );
  const checks = ownNames.map((name) => ({
    text: `SELECT assert_true("\${${name}}" NOT IN ('', concat('$', '{${name}}')))`,
    serves: `\${${name}}`,
  }));
  const requests = steps.flatMap((step, serves) =>
    textsOf(step).flatMap((text) => {
      const leavesNames = text.search(STAND_IN) >= 0;
      const sent = text.replaceAll(STAND_IN, (_, at: string) => `\${${ownNames[Number(at)]}}`);
      const before = sent.includes('${')
        ? [`SET spark.sql.variable.substitute=${leavesNames}`]
        : [];
      return [...before, sent].map((each) => ({ text: each, serves }));
    }),
  );
  return [...checks, ...requests];
}

function textsOf({ statement, sql, settings }: Step): string[] {
  const assignments = settings.flatMap(({ name, value, isOptional }) => {
    // The command splits its script itself, and takes no notice of backticks.
    if (!/[;'"]|--|\/\*/.test(value.replaceAll(QUOTED, ''))) return sparkSetStatement(name, value);
    if (isOptional) return [];
    throw new NoRetryError(
      `The value on ${describePlace(statement)} has a lone quote, a semicolon or a comment mark, which spark-sql ` +
        'cannot read, so nothing was run. Give the setting in conf.',
    );
  });
  return sql === undefined && assignments.length === 0 ? [''] : [sql ?? [], assignments].flat();
}

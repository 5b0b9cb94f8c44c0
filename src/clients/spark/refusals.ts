import type { z } from 'zod';
import { NoRetryError } from '../../core/errors.ts';
import { asText } from '../text-values.ts';
import type { JobOptions } from './job.ts';
import {
  applicationProblem,
  argumentProblem,
  containerJvm,
  EXECUTOR_ENV,
  executorLocaleProblem,
  filesProblem,
  masterVariableProblem,
  pathProblem,
  type Problem,
  propertyProblem,
  quotedProblem,
} from './yarn-values.ts';

/** A value that would not reach the job as it was written. */
export interface Refusal {
  /** The option, and the key or index within it. */
  path: [option: string, within?: string | number];
  problem: string;
}

interface Value {
  path: Refusal['path'];
  text: string;
}

/** Where a job runs, as far as that is known. */
interface Place {
  onYarn: boolean;
  inCluster: boolean;
  conf: Record<string, string>;
}

/** Every piece of text among the options. */
export function valuesOf(options: JobOptions): Value[] {
  return Object.entries(options).flatMap(([option, value]: [string, unknown]): Value[] => {
    if (typeof value === 'string') return [{ path: [option], text: value }];
    if (typeof value !== 'object' || value === null) return [];
    return Object.entries(value).map(([key, item]) => ({
      path: [option, Array.isArray(value) ? Number(key) : key],
      text: String(item),
    }));
  });
}

function findRefusals(options: JobOptions): Refusal[] {
  const inCluster = options.deployMode === 'cluster';
  const place = {
    onYarn: inCluster || options.master === 'yarn',
    inCluster,
    conf: asText(options.conf),
  };
  return valuesOf(options).flatMap((value) => {
    const problem =
      commandProblem(value, options) ?? (place.onYarn ? yarnProblem(value, place) : undefined);
    return problem ? [{ path: value.path, problem }] : [];
  });
}

/** For an operator's schema, so that what the options alone condemn is found as the DAG loads. */
export function checkValues(options: JobOptions, context: z.RefinementCtx): void {
  for (const { path, problem } of findRefusals(options)) {
    context.addIssue({ code: 'custom', path: path as PropertyKey[], message: problem });
  }
}

/** Throws if a value would not reach the job as it was written. */
export function assertValuesArrive(job: JobOptions): void {
  const refusals = findRefusals(job);
  // A planned job has its envVars in conf too, but they are better known by their own names.
  const refusal = refusals.find(({ path }) => path[0] === 'envVars') ?? refusals[0];
  if (refusal) refuse(refusal);
}

export function refuse({ path: [option, within], problem }: Refusal): never {
  const subject = within === undefined ? option : `${option}[${JSON.stringify(within)}]`;
  throw new NoRetryError(`Nothing was submitted: ${subject} ${problem}`);
}

/** What no master would get whole. */
function commandProblem({ path: [option, key], text }: Value, { deployMode }: JobOptions): Problem {
  if (/[\0\p{Surrogate}]/u.test(text)) {
    return 'holds a NUL character or half of a surrogate pair, which no program can be given.';
  }
  const isDriverOptions =
    option === 'driverJavaOptions' || /^spark\.driver\.\w+JavaOptions$/.test(String(key));
  if (isDriverOptions && deployMode === 'client' && /[\u{10000}-\u{10ffff}]/u.test(text)) {
    return (
      "holds a character beyond U+FFFF, such as an emoji, which Spark's launcher garbles. " +
      'Pass it in applicationArgs, envVars or a property of your own in conf.'
    );
  }
  if (option === 'conf' || option === 'envVars') {
    return /[=\0\r]/.test(String(key)) ? 'has =, NUL or CR in its name. Rename it.' : undefined;
  }
  if (option === 'sql' || !text.includes('\r')) return undefined;
  return "holds a carriage return, which Spark's scripts remove. Pass it in envVars or conf.";
}

function yarnProblem({ path: [option, within], text }: Value, place: Place): Problem {
  switch (option) {
    case 'conf':
      return confProblem(String(within), text, place);
    case 'envVars':
      return masterVariableProblem(String(within), text);
    case 'name':
      return confProblem('spark.app.name', text, place);
    case 'driverJavaOptions':
      return confProblem('spark.driver.extraJavaOptions', text, place);
    case 'application':
      return applicationProblem(text, place.inCluster);
    case 'jars':
    case 'pyFiles':
    case 'files':
    case 'archives':
    case 'keytab':
      return filesProblem(text);
    case 'driverClassPath':
    case 'driverLibraryPath':
      return pathProblem(text);
    case 'javaClass':
      return argumentProblem(text);
    case 'packages':
    case 'proxyUser':
      return quotedProblem(text, 'Check the name.');
    default:
      return undefined;
  }
}

function confProblem(key: string, text: string, { inCluster, conf }: Place): Problem {
  const isForExecutors =
    key.startsWith(EXECUTOR_ENV) || containerJvm(key, inCluster) === 'executor';
  return (
    propertyProblem(key, text, inCluster) ??
    (isForExecutors ? executorLocaleProblem(text, conf) : undefined)
  );
}

// A JVM decodes its arguments and environment by its locale, and turns what that cannot spell into
// "?". A service, an SSH command and a container often have no locale at all.
import { NoRetryError } from '../../core/errors.ts';
import type { Installation } from './installation.ts';
import type { Job } from './job.ts';
import { valuesOf } from './refusals.ts';
import { isAscii } from './yarn-values.ts';

/** Naming LANG has YARN export it before the variable that this is part of. */
const IS_UTF8 = '[ "$(LANG=$LANG command -p locale charmap 2>&1)" = UTF-8 ]';
const FIND_UTF8 = "command -p locale -a | command -p grep -aixE -m 1 '(C|en_US)[.]utf-?8'";

/** For LC_ALL in a launch script. The node keeps a UTF-8 locale that it has, or else picks one. */
export const NODE_LOCALE = `$(if ${IS_UTF8}; then echo "$LC_ALL"; else ${FIND_UTF8}; fi)`;

export function needsUtf8(job: Job): boolean {
  return valuesOf(job).some(({ path, text }) => !isAscii(text + path.join()));
}

/** The environment in which Spark's command reads all of the job's text. */
export async function commandEnvironment(
  { machine, env }: Installation,
  job: Job,
): Promise<NodeJS.ProcessEnv> {
  if (!needsUtf8(job)) return env;
  let found = '';
  // With musl there is no `locale` command, and Java reads UTF-8.
  const script = `! command -p -v locale >/dev/null || ${IS_UTF8} || ${FIND_UTF8}`;
  const { exitCode } = await machine.exec('/bin/sh', ['-c', script], {
    env,
    onStdout: (text) => void (found += text),
  });
  const LC_ALL = found.trim();
  if (exitCode === 0 && LC_ALL === '') return env;
  if (exitCode === 0 && !job.envVars.LC_ALL) return { ...env, LC_ALL };
  throw new NoRetryError(
    'Nothing was submitted: the job has text that is not ASCII, which Java reads whole only in a ' +
      `UTF-8 locale. Set LC_ALL in envVars to one that "locale -a" lists on ${machine.name}.`,
  );
}

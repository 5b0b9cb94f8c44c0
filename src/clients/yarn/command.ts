/** Runs Hadoop's `yarn` command, and gives its output. Rejects when it fails. */
export type YarnCommand = (args: string[], signal: AbortSignal) => Promise<string>;

export const LOGIN_HINT =
  'The command needs the configuration of this cluster, and a login: "principal" and "keytab" on ' +
  'the connection with Hadoop 3.1 or later, or else the tickets of kinit.';

interface Login {
  principal: string | undefined;
  keytab: string | undefined;
  /** Those of the Kerberos library, which may name a ticket cache. */
  variables?: Record<string, string>;
}

/** The environment by which the command logs in (UserGroupInformation.LoginParams). */
export function loginVariables(login: Login | undefined): Record<string, string> {
  const { principal, keytab, variables } = login ?? {};
  if (keytab) return principal ? { KRB5PRINCIPAL: principal, KRB5KEYTAB: keytab } : {};
  return variables?.KRB5CCNAME ? { KRB5CCNAME: variables.KRB5CCNAME } : {};
}

/** This machine's command. */
export function localCommand(env: NodeJS.ProcessEnv): YarnCommand {
  return async (args, cancelSignal) => {
    const { execa } = await import('execa');
    const result = await execa('yarn', args, {
      env,
      extendEnv: false,
      stdin: 'ignore',
      cancelSignal,
      killSignal: 'SIGKILL',
      reject: false,
    });
    if (result.code === 'ENOENT') throw new Error('There is no "yarn" command on the PATH.');
    if (!result.failed) return result.stdout;
    const lines = result.stderr.split('\n').filter((line) => /^\S/.test(line));
    throw new Error(`"yarn application ${args[1]}" failed: ${lines.at(-1) ?? result.shortMessage}`);
  };
}

/** The ids of the live applications with this tag. */
export async function listLive(
  yarn: YarnCommand,
  tag: string,
  signal: AbortSignal,
): Promise<string[]> {
  const listing = await yarn(['application', '-list', '-appTags', tag], signal);
  // The JavaScript package manager has the same name, and must not pass for an empty list.
  if (!listing.includes('Total number of applications')) {
    throw new Error(`The "yarn" command on the PATH is not Hadoop's.`);
  }
  return listing.match(/^application_\d+_\d+/gm) ?? [];
}

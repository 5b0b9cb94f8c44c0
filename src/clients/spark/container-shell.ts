// YARN starts a container with a Bash script, into which it pastes text with no escaping:
//
//   export NAME="VALUE"
//   exec /bin/bash -c "java 'OPTION' … --arg 'ARGUMENT'"
//
// Before that it replaces its own markers (ContainerLaunch.expandEnvironment). Spark adds the single
// quotes and escapes $ " and ', but not \ or ` (YarnSparkHadoopUtil.escapeForShell).

/** The first character of `{{`, `}}`, `<LOG_DIR>`, `<CPS>` or `<ADD_OPENS>`. */
const MARKER_START = /\{(?=\{)|\}(?=\})|<(?=(?:LOG_DIR|CPS|ADD_OPENS)>)/g;

/** Bash drops this between double quotes, so it can split a marker and leave no trace. */
const LINE_CONTINUATION = '\\\n';

export function hasMarker(text: string): boolean {
  return text.search(MARKER_START) >= 0;
}

function splitMarkers(text: string): string {
  return text.replaceAll(MARKER_START, `$&${LINE_CONTINUATION}`);
}

/** What to give Spark, so that a JVM in a container gets exactly this argument. */
export function escapeArgument(text: string): string {
  return splitMarkers(text.replaceAll(/[\\`]/g, '\\$&'));
}

/** What to give Spark, so that a variable in a container has exactly this value. */
export function escapeVariable(text: string): string {
  const escaped = splitMarkers(text.replaceAll(/[\\`$"]/g, '\\$&'));
  // The value may travel in a properties file. The empty strings keep Spark from trimming it.
  return isTrimmedBySpark(escaped) ? `""${escaped}""` : escaped;
}

/** Spark trims each value of a properties file, of all up to the space but CR and LF. */
export function isTrimmedBySpark(text: string): boolean {
  const isBlank = (character = 'x'): boolean => character <= ' ' && !'\r\n'.includes(character);
  return isBlank(text.at(0)) || isBlank(text.at(-1));
}

/** What Spark or YARN fills in, and JVM options rely on to name a container's files. */
const PLACEHOLDERS = {
  master: /(\{\{APP_ID\}\}|\{\{PWD\}\}\/|<LOG_DIR>\/)/,
  executor: /(\{\{(?:APP_ID|EXECUTOR_ID)\}\}|\{\{PWD\}\}\/|<LOG_DIR>\/)/,
};

/** The same for a line of JVM options. A line that needs no escaping is left as it was written. */
export function escapeJavaOptions(line: string, jvm: keyof typeof PLACEHOLDERS): string {
  function escapeOption(option: string): string {
    const parts = option.split(PLACEHOLDERS[jvm]);
    const escapePart = (part: string, at: number): string => {
      if (at % 2 === 1) return part;
      // A brace beside a placeholder would make another marker with it.
      const before = at > 0 && part.startsWith('}') ? LINE_CONTINUATION : '';
      const after = at < parts.length - 1 && part.endsWith('{') ? LINE_CONTINUATION : '';
      return before + escapeArgument(part) + after;
    };
    return parts.map(escapePart).join('');
  }
  const options = splitJavaOptions(line);
  if (options.every((option) => escapeOption(option) === option)) return line;
  return options
    .map((option) => `"${escapeOption(option).replaceAll(/["\\]/g, '\\$&')}"`)
    .join(' ');
}

const QUOTED = /"((?:\\[^]?|[^"\\])*)"?|'([^']*)'?/g;
const WORD = new RegExp(`(?:${QUOTED.source}|[^ \\t\\r\\n"'])+`, 'g');

/** As Spark's Utils.splitCommandString does: a backslash escapes only between double quotes. */
function splitJavaOptions(line: string): string[] {
  const unquote = (_: string, double?: string, single?: string): string =>
    single ?? double?.replaceAll(/\\([^]?)/g, '$1') ?? '';
  return (line.match(WORD) ?? []).map((word) => word.replaceAll(QUOTED, unquote));
}

import { UsageError } from '../errors.ts';
import { type EnvironmentKind, nameInVariable } from './environment.ts';
import { type Entry, readMapping } from './mapping.ts';

export type FileFormat = 'json' | 'yaml' | 'env';

/** Reads `name → value` pairs. The files hold secrets, so an error gives a line and quotes nothing. */
export function readEntries(text: string, format: FileFormat, kind: EnvironmentKind): Entry[] {
  const entries = format === 'env' ? readAssignments(text, kind) : readMapping(text, format, kind);
  const lines = new Map<string, number>();
  for (const { name, line } of entries) {
    const earlier = lines.get(name);
    if (earlier) throw new UsageError(`line ${line} repeats the name on line ${earlier}.`);
    lines.set(name, line);
  }
  return entries;
}

/** Airflow writes values bare, with any `#` in them, which a dotenv parser would cut short. */
function readAssignments(text: string, kind: EnvironmentKind): Entry[] {
  return text.split(/\r\n|\n|\r/).flatMap((written, index) => {
    if (/^\s*(#|$)/.test(written)) return [];
    const [, name, value = ''] = /^(?:export\s+)?([^=]+?)\s*=\s*(.*)$/s.exec(written.trim()) ?? [];
    if (!name) throw new UsageError(`line ${index + 1} is not of the form name=value.`);
    return { name: nameInVariable(kind, name) ?? name, line: index + 1, value: unquote(value) };
  });
}

function unquote(value: string): string {
  const single = /^'((?:[^']|'\\'')*)'(?:\s+#.*)?$/s.exec(value)?.[1];
  const double = /^"((?:[^"\\]|\\.)*)"(?:\s+#.*)?$/s.exec(value)?.[1];
  if (single !== undefined) return single.replaceAll("'\\''", "'");
  if (double !== undefined) return double.replaceAll(/\\(["\\$`])/g, '$1');
  // Only after a whole URI or JSON object is a "#" sure to begin a comment.
  return value.replace(/^([a-z][\w+.-]*:\/\/\S*|\{(?:[^"]|"(?:[^"\\]|\\.)*")*?\})\s+#.*$/is, '$1');
}

import { withoutComments } from './tokens.ts';

export interface Assignment {
  kind: 'set';
  /** In lower case. Empty for a plain `SET name=value`. */
  namespace: '' | 'hivevar' | 'hiveconf' | 'system' | 'env' | 'metaconf';
  name: string;
  value: string;
}

/** What a statement is, as far as a client must know. */
export type Command =
  | Assignment
  /** With no names, it resets all. */
  | { kind: 'reset'; names: string[] }
  | { kind: 'source'; path: string }
  | { kind: 'quit' }
  /** Any other whose arguments are not SQL, such as `ADD JAR`. Its word is in upper case. */
  | { kind: 'other'; word: string; rest: string }
  | { kind: 'sql' };

const COMMAND =
  /^(set(?!\s+var(?:iable)?\s+[^\s=])|reset|source|quit|exit|dfs|add|list|use|reload|delete(?=\s+(?:jar|file|archive)s?\s))(?![\w$])/i;
const ASSIGNMENT = /^(?:(hivevar|hiveconf|system|env|metaconf)\s*:)?([^=]*)=(.*)$/is;

export function parseCommand(statement: string): Command {
  const word = COMMAND.exec(statement)?.[0].toUpperCase();
  if (word === undefined) return { kind: 'sql' };
  const rest = withoutComments(statement).slice(word.length).trim();
  if ((word === 'QUIT' || word === 'EXIT') && rest === '') return { kind: 'quit' };
  if (word === 'SOURCE') return { kind: 'source', path: rest.replace(/^(['"])(.*)\1$/, '$2') };
  if (word === 'RESET') {
    const names = rest.split(/\s+/).filter((name) => name !== '' && name !== '-d');
    return { kind: 'reset', names: names.map(withoutBackticks) };
  }
  return (word === 'SET' && parseAssignment(rest)) || { kind: 'other', word, rest };
}

function parseAssignment(text: string): Assignment | undefined {
  const [, prefix = '', written, rest = ''] = ASSIGNMENT.exec(text) ?? [];
  if (written === undefined) return undefined;
  const namespace = prefix.toLowerCase() as Assignment['namespace'];
  const name = withoutBackticks(written.trim());
  // Spark quotes a setting's value so, but in a variable the backticks quote a column's name.
  const isSetting = namespace !== 'hivevar' && name.includes('.');
  const value = isSetting ? withoutBackticks(rest.trim()) : rest.trim();
  return { kind: 'set', namespace, name, value };
}

function withoutBackticks(text: string): string {
  return /^`((?:[^`]|``)*)`$/.exec(text)?.[1]?.replaceAll('``', '`') ?? text;
}

const PRODUCT_SETTING =
  /^(hive|mapred|mapreduce|tez|spark|yarn|hadoop|fs|dfs|io|ipc|orc|parquet|avro|iceberg|metastore|datanucleus|javax)\./;

/** Whether a setting belongs to Hadoop, Hive or Spark, rather than to whoever wrote the script. */
export function isProductSetting(name: string): boolean {
  return PRODUCT_SETTING.test(name);
}

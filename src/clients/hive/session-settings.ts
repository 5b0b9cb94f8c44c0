import { runStatement } from './operation.ts';
import { RefusalError, type Session } from './session.ts';

const UNDEFINED_ON_SPARK = /^(<undefined>|\*+\(redacted\))$/;

const products = new WeakMap<Session, Promise<string>>();

export async function isSpark(session: Session): Promise<boolean> {
  const product = products.get(session) ?? session.product();
  products.set(session, product);
  return (await product).startsWith('Spark');
}

/**
 * The server's value of a setting, a variable, `env:NAME` or `system:name`, unless it is undefined
 * or the server will not say.
 */
export async function readSetting(session: Session, name: string): Promise<string | undefined> {
  if (!/^((env|system):)?\w[\w.-]*$/.test(name)) return undefined;
  // Spark shows these two namespaces only by substituting them.
  const reference = `\${${name}}`;
  const mustEcho = name.includes(':') && (await isSpark(session));
  const statement = mustEcho ? `SET howdah.echo=\`${reference}\`` : `SET ${name}`;
  const rows = (await unlessRefused(runStatement(session, statement, { wantRows: true })))?.rows;
  if (!rows?.[0]) return undefined;
  // Spark answers with a name and a value, and Hive with a row for each line.
  if (rows[0].length > 1) {
    const value = String(rows[0][1]);
    return value === reference || UNDEFINED_ON_SPARK.test(value) ? undefined : value;
  }
  const text = rows.map(([line]) => line).join('\n');
  return text.startsWith(`${name}=`) ? text.slice(name.length + 1) : undefined;
}

/** Whether the server took it. Asked for at login, a setting off its whitelist ends the session. */
export async function trySetting(session: Session, name: string, value: string): Promise<boolean> {
  const statement = await setStatement(session, name, value);
  return (await unlessRefused(runStatement(session, statement, {}))) !== undefined;
}

export async function setStatement(session: Session, name: string, value: string): Promise<string> {
  const plain = `SET ${name}=${value}`;
  const onSpark = sparkSetStatement(name, value);
  return plain === onSpark || (await isSpark(session)) ? onSpark : plain;
}

/** Spark parses a SET as SQL, so that any unusual character needs backticks. */
export function sparkSetStatement(name: string, value: string): string {
  const quoted = (text: string): string => `\`${text.replaceAll('`', '``')}\``;
  if (/[;`'"]|--|\/\*/.test(value)) return `SET ${quoted(name)}=${quoted(value)}`;
  return `SET ${/^[\w.:]+$/.test(name) ? name : quoted(name)}=${value}`;
}

function unlessRefused<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof RefusalError) return undefined;
    throw error;
  });
}

import { shellQuote } from '../../core/shell-quote.ts';

export type Properties = Record<string, string | number | boolean>;

/** The format of `core-site.xml` and its kin. */
export function hadoopXml(properties: Properties): string {
  const entries = Object.entries(properties).map(([name, value]) => {
    const text = String(value).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    return `  <property><name>${name}</name><value>${text}</value></property>\n`;
  });
  return `<?xml version="1.0"?>\n<configuration>\n${entries.join('')}</configuration>\n`;
}

export function javaProperties(properties: Properties): string {
  return Object.entries(properties)
    .map(([name, value]) => `${name}=${String(value).replaceAll('\\', '\\\\')}\n`)
    .join('');
}

export function shellExports(variables: Record<string, string>): string {
  return Object.entries(variables)
    .map(([name, value]) => `export ${name}=${shellQuote(value)}`)
    .join('\n');
}

/** The settings that make these users Hadoop's proxy users. */
export function mayActForAnyone(...users: string[]): Properties {
  const names = users.flatMap((user) => [`${user}.hosts`, `${user}.users`]);
  return Object.fromEntries(names.map((name) => [`hadoop.proxyuser.${name}`, '*']));
}

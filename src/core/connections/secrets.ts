import { unescape } from 'node:querystring';
import type { Json } from '../json.ts';
import { MASK, SecretMask } from '../secret-mask.ts';
import { isSensitiveName } from '../secret-names.ts';
import type { Connection } from './connection.ts';
import { splitDecoded } from './hive-uri.ts';
import { hideWebhookAddress, webhookTokens } from './webhook-secrets.ts';

/** A switch such as `use_token: "true"` has a sensitive name, but holds no secret. */
const NOT_SECRET = /^(true|false|none|null|)$/i;

/** The password, what lies under a sensitive key of `extra`, and secrets within addresses. */
export function secretsOf(connection: Connection): string[] {
  const { password, host, schema, extra } = connection;
  const found = [host, schema, extra].flatMap((value) => secretsIn(value, false));
  found.push(...webhookTokens(connection));
  return [...new Set(password ? [password, ...found] : found)];
}

/** All of it when the key is sensitive; otherwise whatever would be secret in an `extra`. */
export function secretsOfVariable(key: string, value: string): string[] {
  return secretsIn(value, isSensitiveName(key));
}

/** The best guess at the secrets in a connection that cannot be parsed. */
export function secretsOfUnparsable(text: string): string[] {
  const inUri = /^(?:[^:@]*:\/\/)*[^:@{]*:(?:(.+)@|(.+))/s.exec(text)?.slice(1).join('');
  return [text, ...(inUri ? [inUri, unescape(inUri)] : []), ...secretsInText(text)];
}

/** The connection as it may be shown to anyone. */
export function redact(connection: Connection): Connection {
  const { password, host, schema, extra } = hideWebhookAddress(connection);
  const mask = new SecretMask(secretsOf(connection));
  const hide = (value: Json, sensitive: boolean): Json => {
    if (value === null || typeof value === 'boolean') return value;
    if (Array.isArray(value)) return value.map((item) => hide(item, sensitive));
    if (typeof value === 'object') {
      return Object.fromEntries(
        Object.entries(value).map(([key, v]) => [key, hide(v, sensitive || isSensitiveName(key))]),
      );
    }
    if (sensitive && !NOT_SECRET.test(String(value))) return MASK;
    return typeof value === 'string' ? mask.mask(redactText(value)) : value;
  };
  return {
    ...connection,
    host: host && redactText(host),
    schema: schema && redactText(schema),
    password: password && MASK,
    extra: hide(extra, false) as Connection['extra'],
  };
}

/** The variable's value as it may be shown to anyone. */
export function redactVariable(key: string, value: string): string {
  return isSensitiveName(key) ? MASK : redactText(value);
}

function redactText(text: string): string {
  return new SecretMask(secretsIn(text, false)).mask(text);
}

function secretsIn(value: Json, sensitive: boolean): string[] {
  if (value === null || typeof value === 'boolean') return [];
  if (typeof value === 'object') {
    return Object.entries(value).flatMap(([key, v]) =>
      secretsIn(v, sensitive || isSensitiveName(key)),
    );
  }
  const text = String(value);
  const nested = nestedJson(text);
  const within = nested === undefined ? secretsInText(text) : secretsIn(nested, false);
  return sensitive && !NOT_SECRET.test(text) ? [text, ...within] : within;
}

function nestedJson(text: string): Json | undefined {
  try {
    return /^\s*[{[]/.test(text) ? (JSON.parse(text) as Json) : undefined;
  } catch {
    return undefined;
  }
}

const ASSIGNMENT = /(?<![\w.-])([\w.-]+)(?:\\?["'] *: *| *= *)/g;
const VALUE = /^(?:\\"(.*?)\\"|"((?:\\.|[^"\\])*)|'([^']*)|([^\s&;,}]*))/s;

function assignedSecrets(text: string): string[] {
  const secrets: string[] = [];
  const bareUntil = new Map<string, number>();
  for (const { 0: lead, 1: name = '', index } of text.matchAll(ASSIGNMENT)) {
    const start = index + lead.length;
    // A name within its own bare value adds nothing, and `password=password=…` would be thousands.
    if (index < (bareUntil.get(name) ?? 0) || !isSensitiveName(name)) continue;
    const [, ...forms] = VALUE.exec(text.slice(start)) ?? [];
    bareUntil.set(name, start + (forms.at(-1)?.length ?? 0));
    secrets.push(forms.join(''));
  }
  return secrets;
}

/** In Hive's JDBC URL, or a schema with its settings, a value runs to the next `;`, `?` or `#`. */
function jdbcSecrets(text: string): string[] {
  const isSchema = /^[\w.]*;/.test(text);
  const settings = isSchema ? text : (/jdbc:hive2:\/\/.*/i.exec(text)?.[0] ?? '');
  // A schema has been decoded, so there the last two are part of the value.
  return (isSchema ? splitDecoded(settings) : settings.split(/[;?#]/)).flatMap((setting) => {
    const [, name = '', value = ''] = /^\s*([\w.:-]+)\s*=(.*)$/s.exec(setting) ?? [];
    return isSensitiveName(name) ? value : [];
  });
}

/** Passwords in `scheme://login:password@host`, `password=…` and `"password": "…"`. */
function secretsInText(text: string): string[] {
  const inUrls = [...text.matchAll(/:\/\/[^\s:/@]*:([^\s/]+)@/g)].map((match) => match[1] ?? '');
  return [...inUrls, ...jdbcSecrets(text), ...assignedSecrets(text)]
    .filter((secret) => !NOT_SECRET.test(secret))
    .flatMap((secret) => [secret, unescape(secret)]);
}

import { posix } from 'node:path';
import { NoRetryError } from '../../core/errors.ts';

const URI = /^(?<scheme>[a-z][a-z\d+.-]*):(?:\/\/(?<authority>[^/]*)|(?=\/))(?<path>.*)$/is;
const HDFS_SCHEME = /^(hdfs|s?webhdfs)$/i;

/**
 * The absolute path that a user's text means. As in Hadoop, nothing is percent-decoded and a
 * relative path starts at `home`. A URI's host is dropped.
 */
export function resolvePath(text: string, home: string): string {
  if (text.trim() === '') throw new NoRetryError('The HDFS path is empty.');
  const { scheme, path = text } = URI.exec(text)?.groups ?? {};
  if (hasForeignScheme(text)) {
    throw new NoRetryError(`"${text}" is not an HDFS path. Write /path or hdfs:///path.`);
  }
  if (path.includes(':')) {
    throw new NoRetryError(
      `HDFS forbids ":" in names, as in "${text}". For a time, use ts_nodash.`,
    );
  }
  return posix.resolve(scheme === undefined ? home : '/', path);
}

/** The `host:port` or nameservice of a URI, if it has one. */
export function authorityOf(text: string): string | undefined {
  return URI.exec(text)?.groups?.authority || undefined;
}

/** Whether it is a URI of another kind of file system, such as `s3a://bucket/a`. */
export function hasForeignScheme(text: string): boolean {
  const scheme = URI.exec(text)?.groups?.scheme;
  return scheme !== undefined && !HDFS_SCHEME.test(scheme);
}

/** What a path looks like when a template in it came out empty, or when it strays. */
const SLIPS: [RegExp, string][] = [
  [/^\/*$/, 'is the root of HDFS'],
  [/^[^/]/, 'does not start with /'],
  [/\/\s*$/, 'ends with /'],
  [/\/\s*\//, 'has an empty name in it'],
  [/=\s*(\/|$)/, 'has a name that ends with ='],
  [/\/\.\.?(\/|$)/, 'has . or .. in it'],
];

/** Refuses a path that may name more than its author meant to have taken away. */
export function checkDeliberate(text: string, verb: string): void {
  const path = URI.exec(text)?.groups?.path ?? text;
  const slip = text.trim() === '' ? 'is empty' : SLIPS.find(([form]) => form.test(path))?.[1];
  if (slip === undefined) return;
  throw new NoRetryError(
    `Refusing to ${verb} "${text}": the path ${slip}. Did a template come out empty? ` +
      'Write the whole path, as in /data/orders/dt=2026-01-05.',
  );
}

/** Whether a path is a folder itself, or under it. */
export function liesIn(path: string, folder: string): boolean {
  return `${path}/`.startsWith(posix.join(folder, '/'));
}

export function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}

/** Hive, Spark and MapReduce read no file whose name starts with one of these. */
export function isHidden(name: string): boolean {
  return name.startsWith('.') || name.startsWith('_');
}

/** Hadoop's shell, like Howdah, writes under such a name and then renames. */
export function isBeingCopied(path: string): boolean {
  return path.endsWith('._COPYING_');
}

const UPLOAD_NAME = /^\.howdah-[\da-f-]+\._COPYING_$/;

/** A new name beside `target`, so that the rename never crosses a mount or an encryption zone. */
export function uploadPathFor(target: string): string {
  return posix.join(posix.dirname(target), `.howdah-${crypto.randomUUID()}._COPYING_`);
}

export function isUploadName(name: string): boolean {
  return UPLOAD_NAME.test(name);
}

import { posix } from 'node:path';
import { NoRetryError } from '../../core/errors.ts';
import type { Entry, WebHdfs } from './client.ts';
import { glob } from './glob.ts';
import { isBeingCopied, liesIn } from './paths.ts';
import { isGlob } from './pattern.ts';
import { checkVacant } from './put.ts';

// What a copy and a move share: which paths go where.

/** A move remembers each of them, within the size of a checkpoint. */
const MAX_PATHS = 50_000;

export interface Transfer {
  /** A path or a glob. */
  source: string;
  /** The new path or, with a final slash, the folder to go into. */
  destination: string;
  overwrite: boolean;
  ignoreMissing: boolean;
}

export interface Leg {
  entry: Entry;
  target: string;
}

export function goesIntoFolder({ destination }: Transfer): boolean {
  return destination.endsWith('/');
}

/** In path order. Refuses what could lose a file or never end. */
export async function planLegs(hdfs: WebHdfs, transfer: Transfer): Promise<Leg[]> {
  const { source } = transfer;
  const destination = hdfs.resolve(transfer.destination);
  const isMany = isGlob(source);
  if (isMany && !goesIntoFolder(transfer)) {
    throw new NoRetryError(
      `${source} is a glob, so the destination must be a folder: end it with /.`,
    );
  }
  const entries = (await glob(hdfs, source)).filter(({ path }) => !(isMany && isBeingCopied(path)));
  if (entries.length > MAX_PATHS) {
    throw new NoRetryError(
      `${source} matches ${entries.length} paths, over the limit of ${MAX_PATHS}. Name their folder.`,
    );
  }
  const legs = new Map<string, Leg>();
  for (const entry of entries) {
    const name = goesIntoFolder(transfer) ? posix.basename(entry.path) : '';
    const target = posix.join(destination, name);
    if (liesIn(target, entry.path)) {
      throw new NoRetryError(
        `The destination ${target} is the source ${entry.path}, or lies in it.`,
      );
    }
    const rival = legs.get(target)?.entry.path;
    if (rival) throw new NoRetryError(`${rival} and ${entry.path} would both become ${target}.`);
    legs.set(target, { entry, target });
  }
  return [...legs.values()];
}

export function checkFound(legs: readonly Leg[], { source, ignoreMissing }: Transfer): void {
  if (legs.length > 0 || ignoreMissing) return;
  throw new Error(`Nothing in HDFS matches ${source}. To allow that, set ignoreMissing: true.`);
}

export async function checkTarget(
  hdfs: WebHdfs,
  { entry, target }: Leg,
  { overwrite }: Transfer,
): Promise<void> {
  const existing = await hdfs.status(target);
  if (existing && entry.isFolder) {
    throw new Error(`${target} already exists in HDFS. A folder replaces nothing.`);
  }
  checkVacant(existing, overwrite);
}

export function describeLegs([first, ...others]: readonly Leg[]): string {
  if (!first) return 'nothing';
  const more = others.length > 0 ? `, and ${others.length} more` : '';
  return `${first.entry.path} to ${first.target}${more}`;
}

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { UsageError } from '../../core/errors.ts';

/**
 * Parts of glibc that are loaded on demand: for name lookups, or by the host's own libraries, such
 * as Kerberos and sssd's. They work only with the libc of the same build.
 */
const GLIBC_PARTS = [
  ...['libanl.so.1', 'libdl.so.2', 'libm.so.6', 'libnsl.so.1', 'libpthread.so.0', 'libresolv.so.2'],
  ...['librt.so.1', 'libutil.so.1', 'libnss_compat.so.2', 'libnss_dns.so.2', 'libnss_files.so.2'],
];

/** How the ELF note NT_GNU_ABI_TAG for Linux starts, little-endian. Three numbers follow. */
const ABI_NOTE = Buffer.from('04000000' + '10000000' + '01000000' + '474e5500' + '00000000', 'hex');

/** The files of shared libraries, by the names that programs ask for. */
export type Libraries = Map<string, string>;

/** The dynamic loader that started this process. */
export function findLoader(): string {
  const { header, sharedObjects } = process.report.getReport() as {
    header: { glibcVersionRuntime?: string };
    sharedObjects: string[];
  };
  const loader = sharedObjects.find((path) => /\/ld(64|-linux[^/]*)\.so\.\d$/.test(path));
  if (header.glibcVersionRuntime && loader) return loader;
  throw new UsageError(
    `${process.execPath} does not use glibc, so it could not use a node's users or Kerberos. ` +
      'Pack on a system with glibc, such as Debian, with a build of Node.js from nodejs.org.',
  );
}

/** What the loader would load for a program or an addon. Undefined if it cannot load it. */
export async function librariesOf(
  loader: string,
  file: string,
  searchPath = process.env.LD_LIBRARY_PATH,
): Promise<Libraries | undefined> {
  const options = { env: { LD_LIBRARY_PATH: searchPath }, extendEnv: false, reject: false };
  const { failed, stdout } = await execa(loader, ['--list', file], options);
  if (failed) return undefined;
  const lines = [...stdout.matchAll(/^\t([^\s/]+) => (.+) \(0x\w+\)$/gm)];
  return new Map(lines.map(([, name = '', path = '']) => [name, path]));
}

export function glibcPartsBeside(libc: string): Libraries {
  const parts = GLIBC_PARTS.map((name) => [name, join(dirname(libc), name)] as const);
  return new Map(parts.filter(([, path]) => existsSync(path)));
}

/** The oldest Linux that a build of glibc supports, if it says. */
export function oldestKernel(libc: string): [major: number, minor: number] | undefined {
  const bytes = readFileSync(libc);
  const note = bytes.indexOf(ABI_NOTE);
  if (note < 0) return undefined;
  const version = note + ABI_NOTE.length;
  return [bytes.readUInt32LE(version), bytes.readUInt32LE(version + 4)];
}

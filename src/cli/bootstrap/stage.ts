import { createHash } from 'node:crypto';
import { createWriteStream, readdirSync, statSync } from 'node:fs';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { execa } from 'execa';

/** What only compilers and editors read. */
const LEFT_OUT = /\.d\.[cm]?ts$|[jt]s\.map$|\.tsbuildinfo$|\/build\/Release\/(obj.*|.*\.a)$/;

/**
 * The same installation gives the same bytes, so packing again restarts no node. The names come
 * sorted on standard input, since the tar of CentOS 7 (1.26) cannot sort.
 */
const TAR_OPTIONS = [
  ...['--create', '--file=-', '--format=gnu', '--dereference'],
  ...['--mtime=@946684800', '--owner=0', '--group=0', '--numeric-owner', '--mode=u=rwX,go=rX'],
  ...['--no-recursion', '--null', '--no-unquote', '--files-from=-'],
];

/** The archive's tree, built in a folder from links, which tar follows. Places are relative. */
export class Stage {
  constructor(readonly folder: string) {}

  path(place: string): string {
    return join(this.folder, place);
  }

  async link(place: string, target: string): Promise<void> {
    await mkdir(dirname(this.path(place)), { recursive: true });
    await symlink(target, this.path(place));
  }

  async write(place: string, text: string, mode = 0o644): Promise<void> {
    await mkdir(dirname(this.path(place)), { recursive: true });
    await writeFile(this.path(place), text, { mode });
  }

  /** Every file and folder that goes into the archive, in order. */
  list(below = ''): string[] {
    const places = readdirSync(this.path(below))
      .sort()
      .map((name) => join(below, name))
      .filter((place) => !LEFT_OUT.test(place));
    return places.flatMap((place) =>
      statSync(this.path(place)).isDirectory() ? [place, ...this.list(place)] : [place],
    );
  }

  /** Writes the archive, and returns its checksum. */
  async compress(file: string): Promise<string> {
    const tar = execa('tar', TAR_OPTIONS, {
      cwd: this.folder,
      input: `${this.list().join('\0')}\0`,
      buffer: { stdout: false },
    });
    const hash = createHash('sha256');
    // It travels only within a cluster, where a higher level would cost more time than it saves.
    const gzip = createGzip({ level: 1, chunkSize: 2 ** 20 });
    gzip.on('data', (chunk: Buffer) => hash.update(chunk));
    await pipeline(tar.readable(), gzip, createWriteStream(file));
    return hash.digest('hex');
  }
}

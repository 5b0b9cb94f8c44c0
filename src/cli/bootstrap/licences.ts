import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import type { Stage } from './stage.ts';

/** The system's package that a file came from. */
interface Origin {
  name: string;
  /** With its version, by which its source can be had. */
  description: string;
  licences: string[];
}

async function query(program: string, ...args: string[]): Promise<string[]> {
  const { failed, stdout } = await execa(program, args, { reject: false, env: { LC_ALL: 'C' } });
  return failed || stdout === '' ? [] : stdout.split('\n');
}

async function debianOrigin(file: string): Promise<Origin | undefined> {
  // Where /lib leads to /usr/lib, dpkg may know a file by either name.
  const [line] = await query('dpkg-query', '--search', `*${file.replace(/^\/usr\//, '/')}`);
  const [installed, name] = /^([^\s:,]+)(:\w+)?/.exec(line ?? '') ?? [];
  if (!installed || !name) return undefined;
  const format = '--showformat=${Package}, from the source ${source:Package} ${source:Version}';
  const [description = name] = await query('dpkg-query', '--show', format, installed);
  const copyright = `/usr/share/doc/${name}/copyright`;
  const text = existsSync(copyright) ? readFileSync(copyright, 'utf8') : '';
  const cited = text.match(/\/usr\/share\/common-licenses\/[\w.-]*\w/g) ?? [];
  return { name, description, licences: [copyright, ...cited] };
}

async function rpmOrigin(file: string): Promise<Origin | undefined> {
  const format = '%{NAME}\n%{NAME} (%{LICENSE}), from the source %{SOURCERPM}\n';
  const [name, description] = await query('rpm', '--query', '--queryformat', format, '-f', file);
  if (!name || !description) return undefined;
  const files = await query('rpm', '--query', '--list', '-f', file);
  const licences = files.filter((path) => /\/(COPYING|LICEN[CS]E)[^/]*$/.test(path));
  return { name, description, licences };
}

/** A build from nodejs.org has its licence above bin/, and a package of it among its documents. */
function nodeLicence(): string | undefined {
  const places = ['LICENSE', 'share/doc/nodejs/LICENSE', 'share/licenses/nodejs/LICENSE'];
  return places.map((place) => join(process.execPath, '../..', place)).find(existsSync);
}

/**
 * Adds the licences of Node.js and of these libraries to `folder`, with a list of where each file
 * came from. Returns the files for which this machine has neither.
 */
export async function stageLicences(
  stage: Stage,
  folder: string,
  libraries: string[],
): Promise<string[]> {
  const files = [process.execPath, ...libraries].map((file) => realpathSync(file));
  const origins = await Promise.all(
    files.map(async (file) => (await debianOrigin(file)) ?? rpmOrigin(file)),
  );
  const licences = new Map<string, string>();
  const ofNode = nodeLicence();
  if (ofNode) licences.set('node/LICENSE', ofNode);
  for (const origin of origins) {
    for (const path of origin?.licences.filter(existsSync) ?? []) {
      licences.set(`${origin?.name}/${basename(path)}`, path);
    }
  }
  for (const [place, path] of licences) await stage.link(`${folder}/${place}`, path);
  const lines = files.map((file, at) => `${file}: ${origins[at]?.description ?? 'no package'}\n`);
  const heading = `Unchanged copies of Node.js ${process.version} and its libraries:\n\n`;
  await stage.write(`${folder}/ORIGINS.txt`, heading + lines.join(''));
  return files.filter((_, at) => !origins[at] && !(at === 0 && ofNode));
}

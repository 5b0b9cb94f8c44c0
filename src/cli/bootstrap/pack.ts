import { existsSync, readFileSync, statSync } from 'node:fs';
import { mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { messageOf, UsageError } from '../../core/errors.ts';
import { packageRoot } from '../../core/package-root.ts';
import { report, say } from '../output.ts';
import { layOutDependencies } from './dependencies.ts';
import { checkRuntime, stageRuntime } from './runtime.ts';
import { Stage } from './stage.ts';
import { tryOut } from './trial.ts';

/** Adds what npm would install: the package's published files, and its dependencies. */
async function stagePackages(stage: Stage): Promise<void> {
  async function link(from: string, names: string[], to: string): Promise<void> {
    await Promise.all(names.map((name) => stage.link(join(to, name), join(from, name))));
  }
  const manifest = readFileSync(join(packageRoot, 'package.json'), 'utf8');
  const { files } = JSON.parse(manifest) as { files: string[] };
  const isThere = (name: string): boolean => existsSync(join(packageRoot, name));
  await link(packageRoot, ['package.json', 'LICENSE', ...files].filter(isThere), 'howdah');
  for (const [place, installed] of layOutDependencies(packageRoot)) {
    const names = (await readdir(installed)).filter((name) => name !== 'node_modules');
    await link(installed, names, join('howdah', place));
  }
}

function readOptions(command: Command): { archive: string; json?: boolean } {
  // `bootstrap` has options of the same names, and takes them wherever they stand.
  const { archive, json, ...others } = command.optsWithGlobals<{
    archive: string;
    json?: boolean;
  }>();
  const stray = command.parent?.options.find((option) => option.attributeName() in others);
  if (stray) throw new UsageError(`${stray.long} is for "howdah bootstrap", not for "pack".`);
  if (!existsSync(dirname(archive)))
    throw new UsageError(`There is no folder ${dirname(archive)}.`);
  if (existsSync(archive) && !existsSync(`${archive}.sha256`)) {
    throw new UsageError(`${archive} is there, and is not an earlier archive. Name another file.`);
  }
  return { archive: resolve(archive), json };
}

export async function pack(_options: unknown, command: Command): Promise<void> {
  const { archive, json } = readOptions(command);
  checkRuntime();
  const stage = new Stage(await mkdtemp(resolve(tmpdir(), 'howdah-pack-')));
  const draft = `${archive}.${process.pid}.partial`;
  let sha256;
  try {
    await stagePackages(stage);
    const unlicensed = await stageRuntime(stage);
    for (const warning of await tryOut(stage)) say(warning);
    if (unlicensed.length > 0) {
      say(`This machine has no licence for ${unlicensed.join(', ')}.`);
      say('Add those licences before you pass the archive on to others.');
    }
    sha256 = await stage.compress(draft);
    await writeFile(`${draft}.sha256`, `${sha256}  ${basename(archive)}\n`);
    // A node that comes between these two sees a mismatch, and tries again.
    await rename(`${draft}.sha256`, `${archive}.sha256`);
    await rename(draft, archive);
  } catch (cause) {
    if (cause instanceof UsageError) throw cause;
    throw new Error(`Cannot write ${archive}: ${messageOf(cause)}`, { cause });
  } finally {
    const leftovers = [stage.folder, draft, `${draft}.sha256`];
    await Promise.all(leftovers.map((path) => rm(path, { recursive: true, force: true })));
  }
  const { size: bytes } = statSync(archive);
  const { version: node, arch } = process;
  report(
    json,
    { archive, sha256, bytes, node, arch },
    `Wrote ${archive}: ${Math.round(bytes / 1e6)} MB, with Node.js ${node} for ${arch}.\nSHA-256: ${sha256}`,
  );
  say('Nodes fetch it from there. For the lines that set one up, see: howdah bootstrap --help');
}

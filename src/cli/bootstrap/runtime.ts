import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { packageRoot } from '../../core/package-root.ts';
import { findLoader, glibcPartsBeside, librariesOf } from './libraries.ts';
import { stageLicences } from './licences.ts';
import type { Stage } from './stage.ts';

// Node.js and the native addons need a newer glibc than old nodes have. So the archive also holds
// this machine's loader and libraries, and bootstrap/runtime/ says when and how they are used.

/** By their places in the archive. */
const LAUNCHERS = {
  'bin/howdah': 'howdah.sh',
  'bin/node': 'node.sh',
  'runtime/start-node': 'start-node.sh',
  'runtime/exec-path.cjs': 'exec-path.cjs',
};

export function checkRuntime(): void {
  if (process.platform !== 'linux') {
    throw new UsageError("The archive holds this machine's Node.js, so pack it on Linux.");
  }
  const { variables, target_defaults: build } = process.config as {
    variables: { node_shared?: boolean };
    target_defaults?: { defines?: string[] };
  };
  if (variables.node_shared || build?.defines?.some((it) => it.includes('NODE_SHARED_BUILTIN'))) {
    throw new UsageError(
      `${process.execPath} needs the system's libnode or scripts, which a new node lacks. ` +
        'Install and run Howdah with a build of Node.js from nodejs.org, which is one file.',
    );
  }
}

/** The unpacked archive that this process runs from, if it does. */
function ownRelease(): string | undefined {
  const runtime = dirname(process.execPath);
  const isOurs = runtime === resolve(packageRoot, '../runtime');
  return isOurs && existsSync(join(runtime, 'start-node')) ? dirname(runtime) : undefined;
}

/**
 * Adds `bin` and `runtime` to a stage that holds Howdah and its dependencies. Returns the files
 * whose licences are missing.
 */
export async function stageRuntime(stage: Stage): Promise<string[]> {
  const release = ownRelease();
  if (release) {
    // This machine's own libraries may be too old for the Node.js that is running.
    for (const name of ['bin', 'runtime']) await stage.link(name, join(release, name));
    return [];
  }

  const loader = findLoader();
  const libraries = await librariesOf(loader, process.execPath);
  const libc = libraries?.get('libc.so.6');
  if (!libraries || !libc) throw new Error(`${loader} cannot list the libraries of Node.js.`);
  const addons = [];
  for (const place of stage.list().filter((name) => name.endsWith('.node'))) {
    // A package may bring builds for other systems too, which no loader here accepts.
    const needed = await librariesOf(loader, stage.path(place));
    if (needed) addons.push(place);
    for (const [name, path] of needed ?? []) libraries.set(name, path);
  }
  const packed = new Map([['ld.so', loader], ...glibcPartsBeside(libc), ...libraries]);

  await stage.link('runtime/node', process.execPath);
  for (const [name, path] of packed) await stage.link(`runtime/lib/${name}`, resolve(path));
  await stage.write('runtime/addons.txt', `${addons.join(' ')}\n`);
  for (const [place, name] of Object.entries(LAUNCHERS)) {
    const text = readFileSync(join(packageRoot, 'bootstrap/runtime', name), 'utf8');
    await stage.write(place, text, name.endsWith('.sh') ? 0o755 : 0o644);
  }
  return stageLicences(stage, 'runtime/licenses', [...packed.values()]);
}

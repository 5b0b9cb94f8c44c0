import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { UsageError } from '../../core/errors.ts';
import { packageRoot } from '../../core/package-root.ts';
import { librariesOf, oldestKernel } from './libraries.ts';
import type { Stage } from './stage.ts';

/** That of CentOS 7. */
const OLD_KERNEL = { major: 3, minor: 10 };

/** An old node has none of this machine's libraries, so nothing may be found outside the archive. */
async function checkLibraries(stage: Stage): Promise<void> {
  const folder = stage.path('runtime/lib');
  const addons = readFileSync(stage.path('runtime/addons.txt'), 'utf8').match(/\S+/g) ?? [];
  for (const place of ['runtime/node', ...addons]) {
    const libraries = await librariesOf(`${folder}/ld.so`, stage.path(place), folder);
    const outside = [...(libraries?.values() ?? [])].find((path) => !path.startsWith(folder));
    if (libraries && !outside) continue;
    throw new UsageError(
      `The archive would not start on other systems: ${place} ` +
        `${outside ? `insists on ${outside}` : 'does not load with the packed libraries'}. ` +
        'Install and run Howdah with a build of Node.js from nodejs.org.',
    );
  }
}

/** Runs some code as an old node would, and gives its error, if any. */
async function failureOf(stage: Stage, code: string): Promise<string | undefined> {
  const script = `(async () => { ${code} })().catch((error) => {
    console.error(error.message.split('\\n')[0]);
    process.exit(1);
  })`;
  // Through sh, since the temporary folder may not allow programs.
  const { failed, stderr, signal } = await execa(
    '/bin/sh',
    [stage.path('runtime/start-node'), '--eval', script],
    { cwd: packageRoot, env: {}, extendEnv: false, reject: false },
  );
  return failed ? stderr || `It ended with ${signal ?? 'no message'}.` : undefined;
}

/** Throws if the staged archive would not run DAGs on an old node. Returns what it would lack. */
export async function tryOut(stage: Stage): Promise<string[]> {
  await checkLibraries(stage);
  const [compiler, sqlite, kerberos] = await Promise.all([
    failureOf(stage, "await require('esbuild').transform('let a: 1', { loader: 'ts' })"),
    failureOf(stage, "require('better-sqlite3')(':memory:').exec('select 1')"),
    failureOf(stage, "require('kerberos')"),
  ]);
  if (compiler) {
    throw new UsageError(
      `The archive could not compile a DAG: ${compiler}\n` +
        'Run "npm install" with a build of Node.js from nodejs.org, and pack again.',
    );
  }
  const [major, minor] = oldestKernel(stage.path('runtime/lib/libc.so.6')) ?? [0, 0];
  return [
    sqlite &&
      'The archive has no working SQLite, so it needs PostgreSQL. To add it, run: npm rebuild better-sqlite3',
    kerberos &&
      'The archive may not work with Kerberos: the optional package "kerberos" does not load here.',
    (major - OLD_KERNEL.major || minor - OLD_KERNEL.minor) > 0 &&
      `This machine's glibc needs Linux ${major}.${minor}, so the archive is not for CentOS 7. For that, pack on Debian or Ubuntu.`,
  ].filter((warning) => typeof warning === 'string');
}

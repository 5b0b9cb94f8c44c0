import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

// Joins what tsc compiled into the few files of dist/lib, which are what runs. Node spends a
// millisecond or two on every module that it loads, and a command needs some hundreds.

const ROOT = fileURLToPath(new URL('.', import.meta.url));
const OUT = 'dist/lib';
const LICENCES = `${OUT}/LICENSES.txt`;

const ENTRY_POINTS = {
  cli: 'dist/src/cli/main.js',
  runner: 'dist/src/cli/engine/runner-main.js',
  examiner: 'dist/src/cli/service/examiner-main.js',
  index: 'dist/src/index.js',
  operators: 'dist/operators/index.js',
  sensors: 'dist/sensors/index.js',
  testing: 'dist/src/testing/index.js',
};

/** It starts once for every function task, so it shares no files with the others. */
const SKETCHER = { sketcher: 'dist/src/worker/sketch/sketcher-main.js' };

/** Libraries that nearly every command loads, or that must share one such with us. */
const JOINED = [
  'kysely',
  'zod',
  'execa',
  'birpc',
  'commander',
  'cron-parser',
  'fastest-levenshtein',
  'p-limit',
  'p-retry',
  'quick-lru',
  'string-width',
  'fastify-type-provider-zod',
];

/** cron-parser requires Luxon, and would so load a second copy beside the one that we import. */
const oneLuxon = {
  name: 'one-luxon',
  setup(plugin) {
    plugin.onResolve({ filter: /^luxon$/ }, ({ path, kind }) =>
      kind === 'require-call' ? { path, namespace: 'imported' } : { path, external: true },
    );
    plugin.onLoad({ filter: /./, namespace: 'imported' }, () => ({
      contents: "export { DateTime } from 'luxon';",
    }));
  },
};

function writeLicences(inputs) {
  const folders = inputs.flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const texts = [...new Set(folders)].sort().map((folder) => {
    const file = readdirSync(join(ROOT, folder)).find((name) => /^licen[cs]e/i.test(name));
    const name = folder.split('node_modules/').at(-1);
    return `${name}\n\n${readFileSync(join(ROOT, folder, file), 'utf8').trim()}\n`;
  });
  writeFileSync(join(ROOT, LICENCES), texts.join('\n---\n\n'));
}

async function joinModules(entryPoints) {
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const packages = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints,
    outdir: OUT,
    chunkNames: 'parts/[name]-[hash]',
    external: packages.filter((name) => !JOINED.includes(name)),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // Execa depends on a CommonJS package, which requires Node's own modules.
    banner: {
      js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);",
    },
    plugins: [oneLuxon],
    metafile: true,
    logLevel: 'warning',
  });
  return metafile;
}

export default async function link() {
  const built = [await joinModules(ENTRY_POINTS), await joinModules(SKETCHER)];
  writeLicences(built.flatMap(({ inputs }) => Object.keys(inputs)));
  (await import('./docs/generator/schemas.js')).writeSchemas();
  for (const name of readdirSync(join(ROOT, OUT, 'parts'))) {
    const path = `${OUT}/parts/${name}`;
    if (!built.some(({ outputs }) => path in outputs)) rmSync(join(ROOT, path));
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await link();

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { listDagFiles } from '../../bundles/dag-files.ts';
import { loadFiles } from '../../bundles/folder.ts';
import { checkHiveScripts } from '../../bundles/hive-checks.ts';
import { describeLoadError, shortPath } from '../../bundles/load-error.ts';
import type { LoadedFile } from '../../bundles/loader.ts';
import { warningsFor } from '../../bundles/warnings.ts';
import { formatDuration } from '../../core/duration.ts';
import { UsageError } from '../../core/errors.ts';
import { withLoader } from '../engine/children.ts';
import { maskOf, withHome } from '../home.ts';
import { interruptSignal } from '../interrupt.ts';
import { formatTable, oneLine, plural, report } from '../output.ts';

async function filesAt(path: string): Promise<string[]> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`There is no file or folder ${shortPath(path)}.`);
  return stats.isDirectory() ? (await listDagFiles(path)).files : [path];
}

export function check(paths: string[], { json }: { json?: boolean }): Promise<void> {
  const signal = interruptSignal();
  return withHome(async (home) => {
    const { settings } = home;
    const places = paths.length > 0 ? paths.map((path) => resolve(path)) : [settings.dagFolder];
    const files = [...new Set((await Promise.all(places.map(filesAt))).flat())];
    const load = (which: string[]): Promise<LoadedFile[]> =>
      withLoader(settings, (loader) => loadFiles(loader, which), { signal });
    const first = (await load(files)).filter(({ bundles, error }) => error ?? bundles.length > 0);
    const again = await load(first.filter(({ error }) => !error).map(({ file }) => file));
    const second = new Map(again.map((loaded) => [loaded.file, loaded]));
    const mask = await maskOf(home);
    const errors: string[] = [];
    const results = [];
    for (const loaded of first) {
      const twin = second.get(loaded.file);
      const scripts = await checkHiveScripts(loaded.bundles);
      const faults = loaded.error
        ? [describeLoadError(loaded.file, loaded.error)]
        : scripts.errors.map((text) => `${shortPath(loaded.file)}: ${text}`);
      const doubts = [...(twin ? warningsFor(loaded, twin) : []), ...scripts.warnings];
      errors.push(...faults.map((text) => mask.mask(text)));
      results.push({
        file: shortPath(loaded.file),
        dagIds: loaded.bundles.map(({ spec }) => spec.dagId),
        loadMillis: loaded.millis,
        error: faults.length > 0 ? mask.mask(faults.join('\n')) : null,
        warnings: doubts.map((text) => mask.mask(text)),
      });
    }

    const warnings = results.flatMap((result) =>
      result.warnings.map((text) => `${result.file}: ${text}`),
    );
    const rows = results.map(({ file, error, warnings: { length }, loadMillis, dagIds }) => [
      `${error === null ? (length > 0 ? '!' : '✓') : '✗'} ${file}`,
      formatDuration(loadMillis),
      dagIds.join(', '),
    ]);
    const dags = results.flatMap(({ dagIds }) => dagIds).length;
    const blocks = [
      formatTable(rows),
      errors.map((text) => `error: ${oneLine(text)}`).join('\n'),
      warnings.map((text) => `warning: ${oneLine(text)}`).join('\n'),
      `${plural(dags, 'DAG')}, ${plural(errors.length, 'error')}, ${plural(warnings.length, 'warning')}.`,
    ];
    report(json, { ok: errors.length === 0, files: results }, blocks.filter(Boolean).join('\n\n'));
    if (errors.length > 0) process.exitCode = 1;
  });
}

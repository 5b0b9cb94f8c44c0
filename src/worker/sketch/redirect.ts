import { pathToFileURL } from 'node:url';
import { packageRoot } from '../../core/package-root.ts';

/** A static import as esbuild writes it. */
const IMPORT = /^(import (?:\{([^}]*)\}|[^"\n]+) from )"([^"]+)";$/gm;
const OURS = pathToFileURL(`${packageRoot}/dist/lib/`).href;
const TASK_CLASSES = [`${OURS}operators.js`, `${OURS}sensors.js`];
const OTHER_STAND_INS = ['Dag', 'TaskGroup', 'chain', 'daysAgo', 'NoRetryError', 'SkipError'];

function standInsFor(names: string[]): string {
  const find = `globalThis[Symbol.for('howdah.standIn')]`;
  const code = names.map((name) => `export const ${name} = ${find}('${name}');`).join('');
  return JSON.stringify(`data:text/javascript,${encodeURIComponent(code)}`);
}

/**
 * A compiled DAG file whose imports of Howdah lead to the stand-ins, with every line where it was.
 * Undefined when it needs more than they offer.
 */
export function redirectImports(code: string): string | undefined {
  let isPossible = true;
  const redirected = code.replace(IMPORT, (all, head: string, list?: string, url?: string) => {
    if (!url?.startsWith(OURS)) return all;
    const names = [...new Set(list?.replaceAll(/ as [^,]+/g, '').match(/\w+/g))];
    isPossible &&=
      list !== undefined &&
      (TASK_CLASSES.includes(url) || names.every((name) => OTHER_STAND_INS.includes(name)));
    return `${head}${standInsFor(names)};`;
  });
  return isPossible ? redirected : undefined;
}

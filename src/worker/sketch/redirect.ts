import { pathToFileURL } from 'node:url';
import { packageRoot } from '../../core/package-root.ts';
import { BUILDING_BLOCKS, ERRORS } from './stand-ins.ts';

/** A static import as esbuild writes it. */
const IMPORT = /^(import (?:\{([^}]*)\}|[^"\n]+) from )"([^"]+)";$/gm;
const OURS = pathToFileURL(`${packageRoot}/dist/lib/`).href;
const TASK_CLASSES = [`${OURS}operators.js`, `${OURS}sensors.js`];

const isOurs = (url: string): boolean => url.startsWith(OURS);

const namesIn = (list: string): string[] => [
  ...new Set(list.replaceAll(/ as [^,]+/g, '').match(/\w+/g)),
];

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
  const imports = [...code.matchAll(IMPORT)].map(([, , list, url = '']) => ({ list, url }));
  const hasPackages = imports.some(
    ({ url }) => url.startsWith('file:') && !isOurs(url) && !url.includes('/luxon/'),
  );
  const offered = Object.keys({ ...BUILDING_BLOCKS, ...(hasPackages ? {} : ERRORS) });
  const isServed = ({ list, url }: { list?: string; url: string }): boolean =>
    list !== undefined &&
    (TASK_CLASSES.includes(url) || namesIn(list).every((name) => offered.includes(name)));
  if (!imports.filter(({ url }) => isOurs(url)).every(isServed)) return undefined;
  return code.replace(IMPORT, (all, head: string, list: string, url: string) =>
    isOurs(url) ? `${head}${standInsFor(namesIn(list))};` : all,
  );
}

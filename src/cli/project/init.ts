import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listDagFiles } from '../../bundles/dag-files.ts';
import { shortPath } from '../../bundles/load-error.ts';
import { withHome } from '../home.ts';
import { report } from '../output.ts';

const firstDag = (today: string): string => `import { chain, Dag } from 'howdah';
import { BashOperator, FunctionOperator } from 'howdah/operators';

const dag = new Dag({ dagId: 'hello', schedule: '@daily', startDate: '${today}', catchup: false });

chain(
  new BashOperator({ dag, taskId: 'greet', bashCommand: 'echo "Hello from {{ ds }}"' }),
  new FunctionOperator({
    dag,
    taskId: 'shout',
    run: async ({ resultOf }) => String(await resultOf('greet')).toUpperCase(),
  }),
);

export default dag;
`;

/** Whoever came through npx has no `howdah` on their path. */
const HOWDAH = process.env.npm_command === 'exec' ? 'npx howdah' : 'howdah';

const NEXT_STEPS = `
Run it once:        ${HOWDAH} run hello
Put it in service:  ${HOWDAH} dags unpause hello && ${HOWDAH} serve`;

/** Never overwrites anything, so it is safe in a project that exists. */
export function init({ json }: { json?: boolean }): Promise<void> {
  return withHome(async ({ settings: { home, dagFolder } }) => {
    const created: string[] = [];
    const add = async (path: string, text: string): Promise<void> => {
      if (existsSync(path)) return;
      await writeFile(path, text, { flag: 'wx' });
      created.push(shortPath(path));
    };
    // A home that was there already, as one that the sandbox made, may lack this.
    if (home !== process.cwd()) await add(join(home, '.gitignore'), '*\n');
    await mkdir(dagFolder, { recursive: true });
    const isEmpty = (await listDagFiles(dagFolder)).files.length === 0;
    if (isEmpty)
      await add(join(dagFolder, 'hello.ts'), firstDag(new Date().toISOString().slice(0, 10)));
    const lines = created.map((path) => `Created ${path}`);
    const text = [...lines, isEmpty ? NEXT_STEPS : 'The project is set up.'].join('\n');
    report(json, { home, dagFolder, created }, text);
  });
}

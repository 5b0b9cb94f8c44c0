import { expect, test } from 'vitest';
import { projectOf } from '../../hive/support.js';
import { hiveStub } from './stub.js';

async function check(scripts, files = {}) {
  const tasks = Object.entries(scripts).map(([taskId, hql]) => [taskId, { hql }]);
  const work = projectOf('HiveOperator', Object.fromEntries(tasks), {});
  for (const [name, text] of Object.entries(files)) work.write(`dags/${name}`, text);
  const { exitCode, stdout } = await work.howdah(['dags', 'check', '--json']);
  return { exitCode, ...JSON.parse(stdout).files[0] };
}

test('dags check names each script that would be refused, and its line', async () => {
  const { exitCode, error, warnings } = await check(
    {
      shell: 'SELECT 1;\n{% if params.x %}\n!echo two;\n{% endif %}',
      early: '{% if params.a %}\nquit;\n{% endif %}\n!echo x;',
      forgotten: '{# one\ntwo #}\nSET day={{ ds }}\nINSERT INTO t SELECT 1',
      sourced: 'source a.hql;',
      unpinned: 'source {{ ds }}.hql',
      spaces: "SELECT '${ day }'",
      typo: "SET hivevar:day={{ ds }}; SELECT '${dya}'",
    },
    { 'a.hql': 'SELECT 1;\nUSE db；' },
  );
  expect(exitCode).toBe(1);
  expect(error.split('\n')).toEqual([
    expect.stringMatching(/"shell".*Line 3 is a command/),
    expect.stringMatching(/"early".*Line 4 is a command/),
    expect.stringMatching(/"forgotten".*SET on line 3 runs on/),
    expect.stringMatching(/"sourced".*Line 2 of a\.hql has "；"/),
    expect.stringMatching(/"unpinned".*cannot be pinned/),
    expect.stringMatching(/"spaces".*not a variable's name/),
  ]);
  expect(warnings).toEqual([expect.stringMatching(/"typo".*\$\{dya\}.*Did you mean "day"/)]);
});

test('dags check lets pass what a template or a server may put right', async () => {
  const result = await check({
    branches: '{% if ds %}SET a=1{% else %}\nSET a=2{% endif %};\nSELECT ${a}',
    quotes: "SELECT {% if ds %}'a{% else %}'b{% endif %}'",
    printed: "SET a=1{{ ';' }}\nSELECT 1",
    defined: '{{ var.value.settings }};\nSELECT ${a}',
    named: "SET d_{{ ds_nodash }}=1; SELECT '${d_20260105}'",
    unprinted: '{% set x %}!a;{% endset %}{# !b; #}SELECT 1 WHERE\n!false',
    server: "SELECT '${env:HOME} ${hiveconf:fs.defaultFS} ${howdah.ctx.run_id}'",
    off: "SET hive.variable.substitute=false; SELECT '${ a }'",
    endedAfterBlock: '{% if ds %}SELECT 1;{% endif %} quit; !a',
    ended: 'SELECT 1; quit; !a',
  });
  expect(result).toMatchObject({ exitCode: 0, error: null, warnings: [] });
});

test.each([
  [{}, /line 1 sources a\.hql, but there is no file dags\/a\.hql/],
  [{ 'a.hql': 'source b.hql', 'b.hql': '\nsource a.hql' }, /line 2 of b\.hql .* never end/],
  [{ 'a.hql': 'SELECT {{ ds' }, /in dags\/a\.hql: /],
])('a DAG does not load with the sourced files %j', async (files, message) => {
  const result = await check({ load: 'source a.hql;' }, files);
  expect(result).toMatchObject({ exitCode: 1, dagIds: [], error: expect.stringMatching(message) });
});

test('a sourced file is pinned with the run', async () => {
  let work;
  const stub = await hiveStub({
    ExecuteStatement: () => void work.write('dags/a.hql', 'SELECT 2'),
  });
  work = projectOf(
    'HiveOperator',
    { one: { hql: 'source a.hql;' }, two: { hql: 'source a.hql;' } },
    { HOWDAH_CONN_HIVE_DEFAULT: `hiveserver2://127.0.0.1:${stub.port}` },
  );
  work.write('dags/a.hql', 'SELECT 1');
  const run = await work.run('d');
  const rendered = await work.howdah(['tasks', 'render', 'd', 'two', '--run-id', run.runId]);

  const sent = stub.requests('ExecuteStatement').map(({ statement }) => statement);
  expect(sent).toEqual(['SELECT 1', 'SELECT 1']);
  expect(rendered.all).toContain('SELECT 1');
});

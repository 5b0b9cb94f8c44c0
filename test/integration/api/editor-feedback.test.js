import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Fastify from 'fastify';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import * as operators from '../../../dist/operators/index.js';
import * as sensors from '../../../dist/sensors/index.js';
import { EVERY_OPERATOR, everyTask } from '../../every-operator.js';
import { bashDag, publish } from './drafts.js';
import { refusal, sharedApi } from './support.js';

const work = sharedApi({ other: {} });

const check = (text) => work.admin.ok('POST /drafts/d/check', { text });
const preview = (text, more, user = work.admin) =>
  user.ok('POST /drafts/d/preview', { text, ...more });

const EVERYTHING = {
  dagId: 'everything',
  schedule: { every: '3d' },
  startDate: '2026-01-01',
  defaultArgs: { retries: 2 },
  alerts: [{ connId: 'mail', to: 'ann@example.com' }],
  tasks: [
    { taskId: 'first', type: 'EmptyOperator' },
    { groupId: 'all', upstream: 'first', defaultArgs: { owner: 'ann' }, tasks: everyTask },
  ],
};

test('the catalogue has every built-in that needs no code, with hints for its form', async () => {
  const catalogue = await work.admin.get('/editor/catalogue');
  const byType = Object.fromEntries(catalogue.operators.map((each) => [each.type, each]));
  expect(Object.keys(byType)).toEqual(Object.keys(EVERY_OPERATOR));
  const exported = Object.values({ ...operators, ...sensors }).map(({ name }) => name);
  expect([...new Set(exported)].filter((type) => !byType[type]).sort()).toEqual([
    'BranchOperator',
    'FunctionOperator',
    'FunctionSensor',
    'ShortCircuitOperator',
  ]);

  expect(byType.HiveOperator.options).toMatchObject({
    required: ['hql'],
    properties: { hql: { 'x-language': 'sql', 'x-templated': true } },
  });
  expect(byType.HdfsSensor).toMatchObject({ kind: 'sensor', shared: ['task', 'sensor'] });
  expect(catalogue.options.task.properties).toMatchObject({
    retryDelay: { 'x-kind': 'duration' },
    pool: { 'x-kind': 'pool' },
    queue: { 'x-kind': 'queue' },
  });
  const schemas = [...catalogue.operators.map(({ options }) => options), catalogue.options];
  const options = schemas
    .flatMap((schema) => (schema.properties ? schema : Object.values(schema)))
    .flatMap(({ properties }) => Object.entries(properties));
  for (const [name, schema] of options) {
    expect(schema.description, name).toBeTruthy();
    expect('x-connection' in schema, name).toBe(/connId$/i.test(name));
  }
});

test("the package's JSON Schema takes every operator, and refuses the usual slips", async () => {
  const file = createRequire(import.meta.url).resolve('howdah/dag.schema.json');
  const asItIs = { coerceTypes: false, removeAdditional: false, useDefaults: false, strict: false };
  const validator = Fastify({ ajv: { customOptions: asItIs } });
  validator.post('/', { schema: { body: JSON.parse(readFileSync(file, 'utf8')) } }, () => '{}');
  const faultIn = async (body) =>
    (await validator.inject({ method: 'POST', url: '/', body })).json().message;
  const faultInTask = (task) => faultIn({ dagId: '学生', tasks: [{ taskId: 'a', ...task }] });

  expect(await faultIn(EVERYTHING)).toBeUndefined();
  expect(await faultIn({ ...EVERYTHING, schedul: '@daily' })).toMatch(/additional/);
  expect(await faultInTask({ type: 'Nothing' })).toMatch(/type must be equal to one of/);
  expect(await faultInTask({ type: 'HdfsSensor', file: '/a' })).toMatch(/additional/);
  expect(await faultInTask({ type: 'EmptyOperator', retries: 'two' })).toMatch(/must be integer/);
  const inherits = { type: 'HiveOperator', taskId: 'a' };
  expect(
    await faultIn({ dagId: 'd', defaultArgs: { hql: 'select 1' }, tasks: [inherits] }),
  ).toBeUndefined();
});

test('the editor, a YAML file and the exported TypeScript give one DagSpec', async () => {
  const specOf = (dagId) => {
    const sql = 'select spec from bundles join dags on bundle = hash where dags."dagId" = ?';
    return { ...JSON.parse(work.query(sql, dagId)[0].spec), dagId: '' };
  };
  const named = (dagId) => stringify({ ...EVERYTHING, dagId });
  await publish(work.admin, 'drawn', named('drawn'));
  const { text } = await work.admin.ok('POST /drafts/coded/typescript', { text: named('coded') });
  work.write('dags/coded.ts', text);
  work.write('dags/declared.dag.yaml', named('declared'));
  await work.admin.ok('POST /reload', {});

  expect(specOf('drawn').tasks).toHaveLength(everyTask.length + 1);
  expect(specOf('declared')).toEqual(specOf('drawn'));
  expect(specOf('coded')).toEqual(specOf('drawn'));
});

test('a check marks every problem where it is, and still lists the next runs', async () => {
  const { problems, schedule } = await check(`dagId: d
schedule: 30 10 * * *
timezone: Asia/Shanghai
startDate: 2026-01-01
tasks:
  - { taskId: a, type: EmptyOperator, upstream: [g.b] }
  - groupId: g
    tasks:
      - { taskId: b, type: EmptyOperator, upstream: [a] }
      - { taskId: c, type: HiveOperator, hq1: select 1 }
`);
  expect(problems).toMatchObject([
    { severity: 'error', line: 6, column: 39, taskId: 'a', option: 'upstream' },
    { line: 10, column: 42, taskId: 'g.c', path: ['tasks', 1, 'tasks', 1, 'hq1'] },
  ]);
  expect(problems[0].cycle.sort()).toEqual(['a', 'g.b']);
  expect(problems[1].message).toContain('Did you mean "hql"?');
  expect(schedule.runs).toHaveLength(5);
  expect(schedule.runs[0]).toMatchObject({
    intervalStart: '2026-01-01T02:30:00Z',
    runAfter: '2026-01-02T02:30:00Z',
  });
});

const oneTask = (options) => `dagId: d\ntasks:\n  - { taskId: a, ${options} }`;
const hive = (hql) => oneTask(`type: HiveOperator, hql: "${hql}"`);

test.each([
  ['text that is not YAML', 'dagId: d\ntasks: [', /Flow sequence/],
  ['no text', '', /must hold a "dagId"/],
  ['another id', 'dagId: other\ntasks: []', /must stay "d"/],
  ['a broken template', hive('{{ ds'), /option "hql"/],
  ['a script file', hive('/etc/load.sql'), /no files beside it. Write the code here/],
  ['a sourced file', hive('source other.hql;'), /no files beside it.*"source"/],
  ['a client command', hive('select 1; !ls;'), /Line 1 is a command/],
  ['a job file', oneTask('type: SparkSubmitOperator, application: ../a.py'), /no files.*HDFS URL/],
  ['a function', oneTask('type: FunctionOperator, run: process.exit()'), /expected a function/],
  ['a callback', oneTask('type: EmptyOperator, onFailureCallback: x'), /expected a function/],
  ['a tag for code', oneTask('type: FunctionOperator, run: !!js/function f'), /Unresolved tag/],
  ['params in SQL', hive('select {{ params.x }}'), /unquoted.*sql_string/],
  ['conf that is called safe', hive('select {{ dag_run.conf.x | safe }}'), /unquoted/],
  ['conf with the wrong quotes', hive('select {{ params.x | shell_quote }}'), /unquoted/],
  [
    'quoted conf in quotes',
    bashDag('d', { a: 'echo "a {{ params.x | shell_quote }}"' }),
    /out of quotes/,
  ],
  ['conf in a command', bashDag('d', { a: 'ls {{ dag_run.conf.x }}' }), /unquoted.*shell_quote/],
  [
    'conf in a default',
    `defaultArgs: { hivevars: { x: '{{ params.x }}' } }\n${hive('select ${x}')}`,
    /"hivevars".*unquoted/,
  ],
])('a DAG with %s can be saved, but not published', async (_what, text, message) => {
  expect((await check(text)).problems).toMatchObject([
    { severity: 'error', message: expect.stringMatching(message) },
  ]);
  const baseVersion = (await work.admin.send('GET /drafts/d')).body.latest?.version ?? 0;
  const { latest } = await work.admin.ok('POST /drafts/d/versions', { text, baseVersion });
  expect(
    await work.admin.send('POST /drafts/d/publish', { version: latest.version }),
  ).toMatchObject(refusal(400, message));
  expect(work.dag('d')).toBeUndefined();
});

test('quoted conf is no problem, and an absent connection or pool is only a warning', async () => {
  expect((await check(hive('select {{ params.x | sql_string }}'))).problems).toEqual([]);
  await work.admin.ok('POST /connections', { connId: 'edge', connType: 'ssh' });
  const task = (connId) => oneTask(`type: HiveOperator, hql: a, hiveCliConnId: ${connId}, pool: p`);
  expect((await check(task('edge'))).problems).toMatchObject([
    { severity: 'warning', option: 'hiveCliConnId', message: expect.stringContaining('type ssh') },
    { severity: 'warning', option: 'pool' },
  ]);
  expect((await check(task('gone'))).problems[0].message).toContain('no connection "gone"');
  await work.admin.ok('PUT /pools/p', { slots: 1 });
  expect(await work.admin.get('/drafts/d/choices')).toEqual({
    connections: [{ connId: 'edge', connType: 'ssh' }],
    pools: ['p'],
    queues: ['default'],
  });
});

test('a dry run renders each task for a date, in order, and executes nothing', async () => {
  const mark = join(work.dir, 'ran');
  const commands = {
    touch: `touch ${mark} {{ ds }} {{ params.x | shell_quote }}`,
    use: `echo {{ ti.xcom_pull(task_ids='touch') }}`,
    fail: 'echo {{ var.value.absent }}',
  };
  const text = bashDag('d', commands, "schedule: '@daily'\nstartDate: 2026-01-01\n");
  const occasion = { date: '2026-01-05', conf: { x: 'a b' } };

  expect(await preview(text, occasion)).toMatchObject({
    problems: [],
    run: { ds: '2026-01-05', intervalEnd: '2026-01-06T00:00:00Z' },
    tasks: [
      { step: 1, error: null, options: { bashCommand: `touch ${mark} 2026-01-05 'a b'` } },
      {
        step: 2,
        options: { bashCommand: 'echo <result of touch>' },
        standIns: ['result of touch'],
      },
      { step: 3, error: expect.stringContaining('no variable "absent"') },
    ],
  });
  expect((await preview(text, { taskId: 'use' })).tasks).toMatchObject([{ taskId: 'use' }]);
  expect(await work.admin.send('POST /drafts/d/preview', { text, date: 'soon' })).toMatchObject(
    refusal(400, /"soon"/),
  );
  expect(existsSync(mark)).toBe(false);
  expect(work.runs('d')).toEqual([]);
});

test('a preview shows no secret, no file, and nothing that its caller may not see', async () => {
  const lake = { connId: 'lake', connType: 'generic', host: 'lake-host', password: 'pa55word' };
  await work.admin.ok('POST /connections', lake);
  await work.admin.ok('PUT /variables/api_token', { value: 't0ken-value' });
  await work.admin.ok('PUT /variables/place', { value: 'Lhasa' });
  const text = bashDag('d', {
    a: '{{ conn.lake.password | upper }} {{ var.value.api_token | upper }}',
    b: '{{ conn.lake.host }} {{ var.value.place }}',
  });
  const commandsFor = async (user) =>
    (await preview(text, {}, user)).tasks.map(({ options }) => options.bashCommand);

  expect(await commandsFor(work.admin)).toEqual(['*** ***', 'lake-host Lhasa']);
  const analyst = await work.addUser('analyst', null, [{ dags: 'd', role: 'editor' }]);
  expect(await commandsFor(analyst)).toEqual([
    '<CONNECTION LAKE> <VARIABLE API_TOKEN>',
    '<connection lake> <variable place>',
  ]);

  work.write('dags/private.sql', 'select 42');
  for (const hql of [join(work.dir, 'dags/private.sql'), "{% include 'private.sql' %}"]) {
    expect(await preview(hive(hql))).toMatchObject({ problems: [{ option: 'hql' }], tasks: [] });
  }
  expect((await preview(hive("{{ 'private.sql' }}"))).tasks[0].options.hql).toBe('private.sql');
});

test('text past the limits is refused, and the next is examined as ever', async () => {
  const large = `dagId: d\ntasks: []\n# ${'a'.repeat(1024 * 1024)}`;
  expect((await check(large)).problems[0].message).toContain('1 MB at most');
  const saving = (text) => work.admin.send('POST /drafts/big/versions', { text, baseVersion: 0 });
  expect(await saving(large)).toMatchObject(refusal(413, /1 MB/));
  expect(await saving('dagId: \0')).toMatchObject(refusal(400, /NUL/));
  expect((await check(`x: ${'['.repeat(50_000)}`)).problems).toHaveLength(1);
  const endless = '{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}';
  expect((await preview(hive(endless))).tasks[0].error).toContain('steps');
  expect((await check(hive('select 1'))).problems).toEqual([]);
});

test('a user with 8 checks waiting is refused more, until they are done', async () => {
  const tasks = Array.from({ length: 500 }, (_, at) => [`t${at}`, 'true']);
  const text = bashDag('d', Object.fromEntries(tasks));
  const send = () => work.admin.send('POST /drafts/d/check', { text });
  const replies = await Promise.all(Array.from({ length: 40 }, send));

  expect(replies.filter(({ status }) => status === 200).length).toBeGreaterThanOrEqual(8);
  expect(replies.find(({ status }) => status !== 200)).toMatchObject(
    refusal(429, '8 of your DAGs'),
  );
  expect((await send()).status).toBe(200);
});

import { describe, expect, test } from 'vitest';
import { checkTemplate } from '../../../src/templates/index.ts';
import { render } from './scope.js';

describe('an error names the line and the remedy', () => {
  test.each([
    ['{{ params.region }}', /"region" is undefined: there is no such key. Set it/],
    ['a\r\n\r\n{{ dss }}', /line 3: "dss" is undefined\. Did you mean "ds"\?/],
    ['{# a\nb #}{{- \n params.tabel }}', /line [23]: "tabel" is undefined.*"table"\?/],
    ['{% macro f() %}\n{{ 1 / 0 }}{% endmacro %}\n{{ f() }}', /line 2: division by zero/],
    ['{{ macros.dsadd(ds, 1) }}', /Did you mean "ds_add"\?/],
    ['{{ logical_date.add(day=1) }}', /"day".*Did you mean "days"\?/],
    ['{{ params.values }}', /is a function.*\['values'\]/],
    ['{{ logical_date.in_tz("Mars/Base") }}', /"Mars\/Base" is not a time zone/],
  ])('rendering %j', async (source, message) => {
    await expect(render(source, { params: { table: 't' } })).rejects.toThrow(message);
  });

  test.each([
    ['\n{% if false %}{{ ds | uper }}{% endif %}', /line 2: .*"uper"\. Did you mean "upper"\?/],
    ['{{ ds is defind }}', /Did you mean "defined"\?/],
    ['\n{% for x in y %}\n', /line 2: .*no \{% endfor %\}/],
    ['{% if x %}\n{% endfor %}', /line 2: .*ends with \{% endif %\}/],
    ['\n\necho ${#files[@]}', /line 3: .*\{% raw %\}\$\{#files\[@\]\}\{% endraw %\}/],
    ['echo ${#name} {# a later comment #}', /opens a Jinja comment/],
    ['docker ps --format {{.ID}}', /\{% raw %\}/],
  ])('checking %j', (source, message) => {
    expect(() => checkTemplate(source)).toThrow(message);
  });

  test('checking accepts names that only a run can define', () => {
    expect(() =>
      checkTemplate('{{ params.x | shell_quote }} {% raw %}${#a[@]}{% endraw %}'),
    ).not.toThrow();
  });
});

test.each([
  ['{% include "a.sql" %}', 'include'],
  ['{{ ds | wordwrap }}', 'wordwrap'],
  ['{{ ds.casefold | default("x") }}', 'casefold'],
  ['{{ dag_run.start_date | default("x") }}', 'start_date'],
  ['{{ prev_start_date_success is defined }}', 'prev_start_date_success'],
  ['{{ logical_date.strftime("%Ey") }}', '%E'],
  ['{{ ti.xcom_pull("a", include_prior_dates=true) }}', 'include_prior_dates'],
])('%s is refused by name', async (source, name) => {
  await expect(render(source)).rejects.toThrow(new RegExp(`${name}.* not supported`));
});

test('nothing of JavaScript is within reach', async () => {
  await expect(render('{{ process }}')).rejects.toThrow('"process" is undefined');
  for (const subject of ['ds', '[]', 'params', 'macros', 'range', 'logical_date', 'namespace()']) {
    for (const name of ['constructor', '__proto__', '__class__', 'toString', 'members']) {
      for (const access of [`.${name}`, `['${name}']`, ` | attr('${name}')`]) {
        await expect(render(`{{ ${subject}${access} }}`)).rejects.toThrow(/^Template line 1/);
      }
    }
  }
  await expect(render('{{ ds | constructor }}')).rejects.toThrow('no filter');
});

test('a key named __proto__ is an ordinary key', async () => {
  const conf = JSON.parse('{"__proto__": {"a": 1}}');
  expect(await render('{{ params }} {{ params.a is defined }}', { conf })).toBe(
    "{'__proto__': {'a': 1}} False",
  );
});

const doubled = (start, step) =>
  `{% set ns = namespace(v=${start}) %}{% for _ in range(99) %}{% set ns.v = ${step} %}{% endfor %}{{ ns.v }}`;

test.each([
  ['{{ range(10 ** 9) }}', '100,000 items'],
  ['{{ [0] * 10 ** 9 }}', '100,000 items'],
  ['{{ "x" * 10 ** 9 }}', '10,000,000 characters'],
  ['{{ "%999999999d" % 1 }}', '10,000,000 characters'],
  [`{% for _ in range(99999) %}${'x'.repeat(200)}{% endfor %}`, '10,000,000 characters'],
  [doubled('"x"', 'ns.v ~ ns.v'), '10,000,000 characters'],
  [doubled('[]', '[ns.v, ns.v]'), 'limit of'],
  [doubled('3', 'ns.v * ns.v'), '4,300 digits'],
  ['{{ 9 ** 999999999 }}', '4,300 digits'],
  ['{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}', 'steps'],
  ['{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}', '100 levels of recursion'],
  [`{{ ${'('.repeat(5000)}1${')'.repeat(5000)} }}`, '100 levels of nesting'],
  ['{% if 1 %}'.repeat(5000), '100 levels of nesting'],
  ['{% set l = [] %}{% do l.append(l) %}{{ l }}', 'too deeply nested'],
  ['{% for n in range(999) %}{{ var.value.get(n | string) }}{% endfor %}', '500 variables'],
])('runaway template %# stops at a stated limit', async (source, limit) => {
  await expect(render(source)).rejects.toThrow(limit);
});

test('a loop over the longest range fits within the limits', async () => {
  const text = await render(
    '{% for n in range(100000) %}({{ n }}){{ "," if not loop.last }}{% endfor %}',
  );
  expect(text.endsWith('(99998),(99999)')).toBe(true);
});

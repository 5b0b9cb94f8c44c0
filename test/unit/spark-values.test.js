// The escaping and the refusals, against Bash itself and a model of what Spark and YARN do first.
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  escapeArgument,
  escapeJavaOptions,
  escapeVariable,
  isTrimmedBySpark,
} from '../../dist/src/clients/spark/container-shell.js';
import { propertyProblem } from '../../dist/src/clients/spark/yarn-values.js';
import { awkwardText } from '../awkward-text.js';

const bySpark = (word) => `'${word.replaceAll(/[$"]/g, '\\$&').replaceAll("'", "'\\''")}'`;
const byYarn = (text) =>
  text
    .replaceAll('<LOG_DIR>', '/logs')
    .replaceAll('<CPS>', ':')
    .replaceAll('<ADD_OPENS>', '')
    .replaceAll('{{', '$')
    .replaceAll('}}', '');

function bash(script) {
  const options = { encoding: 'utf8', cwd: '/', env: { LC_ALL: 'C.UTF-8', HOME: '/home' } };
  return execFileSync('/bin/bash', ['--norc', '-c', script], options).split('\0').slice(0, -1);
}
const asArguments = (words) =>
  bash(`exec /bin/bash --norc -c "printf '%s\\0' ${byYarn(words.map(bySpark).join(' '))}"`);
const asVariables = (values) =>
  bash(values.map((value) => `export V="${byYarn(value)}"\nprintf '%s\\0' "$V"`).join('\n'));

/** The words of a line that is wholly in double quotes, or has none. */
const wordsOf = (line) =>
  line.startsWith('"')
    ? line.match(/"(\\[^]|[^"\\])*"/g).map((word) => word.slice(1, -1).replaceAll(/\\([^])/g, '$1'))
    : line.split(' ');

const forManyTexts = (check) =>
  fc.assert(
    fc.property(fc.array(awkwardText, { minLength: 1, maxLength: 200, size: 'max' }), check),
    {
      seed: 14,
      numRuns: 40,
    },
  );

test('an escaped argument arrives whole', () =>
  forManyTexts((texts) => void expect(asArguments(texts.map(escapeArgument))).toEqual(texts)));

test('an escaped variable arrives whole, even through a properties file', () =>
  forManyTexts((texts) => {
    const escaped = texts.map(escapeVariable);
    expect(escaped.filter(isTrimmedBySpark)).toEqual([]);
    expect(asVariables(escaped)).toEqual(texts);
  }));

test('escaped JVM options arrive whole', () =>
  forManyTexts((texts) => {
    const options = texts.map((text) => `-Da=${text}`);
    const line = options.map((option) => `"${option.replaceAll(/["\\]/g, '\\$&')}"`).join(' ');
    expect(asArguments(wordsOf(escapeJavaOptions(line, 'executor')))).toEqual(options);
  }));

test('JVM options keep their placeholders, and quotes hide no marker', () => {
  const line = "-Da=<LOG_DIR>/gc }''} {{{PWD}}/}} '`a b`'";
  const words = wordsOf(escapeJavaOptions(line, 'master'));
  expect(asArguments(words)).toEqual(['-Da=/logs/gc', '}}', '{//}}', '`a b`']);
  const usual = '-Xlog:gc:<LOG_DIR>/{{APP_ID}}-{{EXECUTOR_ID}}  -Db="c d"';
  expect(escapeJavaOptions(usual, 'executor')).toBe(usual);
});

test("an executor's variable that is not refused arrives whole with no escaping", () => {
  const accepted = fc
    .sample(awkwardText, { seed: 14, numRuns: 5000 })
    .filter((text) => !propertyProblem('spark.executorEnv.A', text, false));
  expect(accepted.length).toBeGreaterThan(500);
  expect(asVariables(accepted)).toEqual(accepted);
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { dagOptions } from '../../../dist/src/authoring/dag.js';
import { groupOptions } from '../../../dist/src/authoring/task-group.js';
import {
  jobOptions,
  sensorOptions,
  taskOptions,
} from '../../../dist/src/authoring/task-options.js';
import { builtIns } from '../../../dist/src/cli/engine/built-ins.js';
import { program } from '../../../dist/src/cli/program.js';
import { readSettings } from '../../../dist/src/cli/settings.js';
import { ROUTES } from '../../../dist/src/server/routes/index.js';
import { Change, ErrorReply, Nothing } from '../../../dist/src/server/schemas/index.js';
import { airflowNames, LACKING } from '../../../dist/src/templates/context.js';
import { FILTERS } from '../../../dist/src/templates/filters/index.js';
import { TESTS } from '../../../dist/src/templates/filters/tests.js';
import { MACROS } from '../../../dist/src/templates/macros.js';
import { ROOT } from '../../paths.js';

// The parts of the public API that are no TypeScript, each as a list of paragraphs.

const paragraph = (heading, lines) =>
  [heading, ...lines.filter(Boolean).map((line) => `  ${line}`)].join('\n');

const defaultsOf = ({ shape }) =>
  Object.entries(shape)
    .filter(([, { def }]) => 'defaultValue' in def)
    .map(([name, { def }]) => `${name} = ${JSON.stringify(def.defaultValue)}`)
    .sort();

const listed = (heading, names = []) =>
  names.length > 0 && `${heading}: ${names.toSorted().join(', ')}`;

export function describeOptions() {
  const shared = { dagOptions, groupOptions, taskOptions, sensorOptions, jobOptions };
  return [
    ...Object.entries(shared).map(([name, schema]) => paragraph(name, defaultsOf(schema))),
    ...[...builtIns.keys()].sort().map((type) => {
      const { options, templated, scripts = {}, files } = builtIns.get(type);
      const languages = Object.entries(scripts).map(([name, language]) => `${name} (${language})`);
      return paragraph(type, [
        ...defaultsOf(options),
        listed('templated', templated),
        listed('scripts', languages),
        listed('files', files),
      ]);
    }),
  ];
}

/** Each command, by the words that call it. */
export function commandsOf(command = program, words = 'howdah') {
  const inner = command.commands.flatMap((each) => commandsOf(each, `${words} ${each.name()}`));
  return [[words, command], ...inner];
}

function argumentText(argument) {
  const { required, variadic, argChoices } = argument;
  const text = (argChoices?.join('|') ?? argument.name()) + (variadic ? '...' : '');
  return required ? `<${text}>` : `[${text}]`;
}

function flagText({ flags, argChoices, defaultValue, defaultValueDescription, mandatory }) {
  const fallback = defaultValueDescription ?? defaultValue;
  const parts = [argChoices?.join('|'), fallback && `= ${fallback}`, mandatory && '(required)'];
  return [flags, ...parts].filter(Boolean).join(' ');
}

export function describeCommands() {
  return commandsOf().map(([words, { registeredArguments, options }]) =>
    paragraph(
      [words, ...registeredArguments.map(argumentText)].join(' '),
      options.map(flagText).sort(),
    ),
  );
}

function fieldsOf({ properties, required = [] }) {
  return Object.entries(properties).map(([name, json]) => {
    const fallback = 'default' in json ? ` = ${JSON.stringify(json.default)}` : '';
    return `${name}${required.includes(name) ? '' : '?'}: ${typeOf(json)}${fallback}`;
  });
}

function typeOf(json) {
  const { $ref, anyOf, items, properties, propertyNames, additionalProperties, format, type } =
    json;
  const values = json.enum ?? ('const' in json && [json.const]);
  if ($ref) return $ref.split('/').at(-1);
  if (values) return values.map((value) => JSON.stringify(value)).join(' | ');
  if (anyOf) return anyOf.map(typeOf).join(' | ');
  if (items) return `Array<${typeOf(items)}>`;
  if (properties) return `{ ${fieldsOf(json).join(', ')} }`;
  if (propertyNames) return `{ [${typeOf(propertyNames)}]: ${typeOf(additionalProperties)} }`;
  return format === 'date-time' ? format : [type ?? 'any'].flat().join(' | ');
}

export function describeRoutes() {
  const named = {};
  function linesOf(label, schema, io) {
    if (!schema || schema === Nothing) return [];
    const { $defs, ...json } = z.toJSONSchema(z.object({ schema }), { io });
    Object.assign(named, $defs);
    const part = json.properties.schema;
    return (part.properties ? fieldsOf(part) : [typeOf(part)]).map((line) => `${label} ${line}`);
  }
  const routes = Object.values(ROUTES)
    .flat()
    .map(({ at, id, needs, status, streams, query, body, returns }) =>
      paragraph(`${at} (${[id, `needs ${needs}`, status, streams].filter(Boolean).join(', ')})`, [
        ...linesOf('query', query, 'input'),
        ...linesOf('body', body, 'input'),
        ...linesOf('reply', returns, 'output'),
      ]),
    );
  return [
    ...routes,
    paragraph('Any route that fails', linesOf('reply', ErrorReply, 'output')),
    paragraph('The event "change"', linesOf('data', Change, 'output')),
    ...Object.keys(named)
      .sort()
      .map((name) => paragraph(name, fieldsOf(named[name]))),
  ];
}

function namesInSource(pattern, folders) {
  const texts = folders.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((path) => path.endsWith('.ts'))
      .map((path) => readFileSync(join(ROOT, folder, path), 'utf8')),
  );
  return [...new Set(texts.join('\n').match(pattern))].sort();
}

export function describeNames() {
  const { home, dagFolder, lease, loadTimeout } = readSettings({});
  const inProject = (path) => path.replace(process.cwd(), '.');
  const keys = (table) => Object.keys(table).sort();
  return [
    paragraph(
      'Environment',
      namesInSource(/\b(HOWDAH(?!_FAMILY|_REMOTE)|AIRFLOW)_[A-Z_]+/g, ['src', 'operators']),
    ),
    paragraph('Defaults of settings', [
      `HOWDAH_DAGS = ${inProject(dagFolder)}`,
      `HOWDAH_HOME = ${inProject(home)}`,
      `HOWDAH_LEASE = ${lease / 1000}s`,
      `HOWDAH_LOAD_TIMEOUT = ${loadTimeout / 1000}s`,
    ]),
    paragraph('Metrics', namesInSource(/(?<=')howdah_(?!session)\w+/g, ['src/server'])),
    paragraph(
      'Names in templates',
      keys(airflowNames({}, {})).filter((name) => !LACKING.includes(name)),
    ),
    paragraph('Macros', keys(MACROS.members)),
    paragraph('Filters', keys(FILTERS)),
    paragraph('Tests', keys(TESTS)),
  ];
}

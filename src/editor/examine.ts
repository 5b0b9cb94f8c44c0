import { DagError } from '../authoring/check-options.ts';
import { Dag, type DagOptions } from '../authoring/dag.ts';
import { type Declaration, declare } from '../authoring/declared-dag.ts';
import type { Registry } from '../authoring/define.ts';
import { describeDag } from '../authoring/describe.ts';
import { namedPaths, templatesOf } from '../bundles/collect.ts';
import { isSurelyHive, mistakesInOutline } from '../bundles/hive-checks.ts';
import { hiveScriptOption } from '../bundles/hive-sources.ts';
import { LoadError } from '../bundles/load-error.ts';
import { YamlDag } from '../bundles/yaml-dag.ts';
import { messageOf } from '../core/errors.ts';
import { sourceCommands } from '../core/hiveql/sources.ts';
import type { DagSpec, TaskSpec } from '../core/spec.ts';
import type { Choices, Problem } from '../server/schemas/index.ts';
import type { Bundle } from '../store/bundles.ts';
import { checkTemplate, outlineOf } from '../templates/index.ts';
import { absentResources } from './absent-resources.ts';
import { type Mistake, mistakeIn } from './mistake.ts';
import { unquotedConf, unquotedVariables } from './unquoted.ts';

const MAX_PROBLEMS = 200;

const NO_FILES = 'a DAG in the editor has no files beside it.';

/** Text that is meant to be the DAG `dagId`. */
export interface Subject {
  dagId: string;
  text: string;
  /** What there is. Given these, it warns of a connection or pool that is not among them. */
  choices?: Choices;
  /** Whether review is on. If so, it warns of what could change the code after an approval. */
  isReviewed?: boolean;
}

export interface Findings {
  problems: Problem[];
  declaration?: Declaration;
  /** As much as could be described. It is whole only when no problem is an error. */
  spec?: DagSpec;
  /** The tasks that are fit to be rendered. */
  sound: Set<string>;
}

/** The options that name a file, or hold a template that is not well formed. */
function unrenderable(task: TaskSpec, bundle: Bundle): Mistake[] {
  const namingFiles = Object.keys(task.options).filter(
    (option) => namedPaths(task, option, bundle.entry).length > 0,
  );
  const mistakes = namingFiles.map((option) => {
    const isScript = option in task.fields.scripts;
    const advice = isScript ? 'Write the code here.' : 'Give an HDFS URL, or an absolute path.';
    return mistakeIn(task, option, `${NO_FILES} ${advice}`);
  });
  for (const { option, text } of templatesOf(task, bundle)) {
    try {
      checkTemplate(text);
    } catch (error) {
      mistakes.push(mistakeIn(task, option, messageOf(error)));
    }
  }
  return mistakes.length > 0 ? mistakes : hiveScriptMistakes(task);
}

function hiveScriptMistakes(task: TaskSpec): Mistake[] {
  const option = hiveScriptOption(task) ?? '';
  const script = task.options[option];
  if (typeof script !== 'string') return [];
  const outline = outlineOf(script);
  if (sourceCommands(outline).length > 0) {
    return [mistakeIn(task, option, `${NO_FILES} Write the code here, in place of "source".`)];
  }
  const messages = isSurelyHive(task) ? mistakesInOutline(outline) : [];
  return messages.map((message) => mistakeIn(task, option, message));
}

function attempt<T>(work: () => T, mistakes: Mistake[]): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof DagError)) throw error;
    mistakes.push(error);
    return undefined;
  }
}

/** A cycle leaves the tasks without an order, but the schedule can still be shown. */
function describe(
  { dag, options }: Declaration,
  builtIns: Registry,
  mistakes: Mistake[],
): DagSpec | undefined {
  const spec = attempt(() => describeDag(dag, builtIns), mistakes);
  if (!options) return undefined;
  return spec ?? attempt(() => describeDag(new Dag(options as DagOptions), builtIns), []);
}

function problemOf(
  yaml: YamlDag,
  severity: Problem['severity'],
  { message, culprit }: Mistake,
): Problem {
  const { id = '', option, cycle } = culprit;
  const taskId = yaml.isTask(id) ? id : null;
  const name = option?.[0] === undefined ? null : String(option[0]);
  return { severity, message, ...yaml.locate(culprit), taskId, option: name, cycle };
}

function examineYaml(yaml: YamlDag, subject: Subject, builtIns: Registry): Findings {
  const { dagId, choices, isReviewed } = subject;
  const mistakes: Mistake[] = [];
  const declaration = attempt(() => declare(yaml.declared, builtIns), mistakes);
  mistakes.push(...(declaration?.mistakes.slice(0, MAX_PROBLEMS) ?? []));
  const spec = declaration && describe(declaration, builtIns, mistakes);
  if (declaration?.options && declaration.dag.dagId !== dagId) {
    const message = `The "dagId" must stay "${dagId}". For another id, make a new DAG.`;
    mistakes.push({ message, culprit: { option: ['dagId'] } });
  }
  const sound = new Set<string>();
  const warnings = spec && choices ? absentResources(spec, choices, builtIns) : [];
  // The others stand in for tasks that are at fault.
  for (const task of spec?.tasks.filter(({ type }) => builtIns.has(type)) ?? []) {
    const bundle = { spec: spec as DagSpec, entry: '/', files: new Map() };
    const faults = unrenderable(task, bundle);
    mistakes.push(...faults);
    if (faults.length > 0) continue;
    sound.add(task.taskId);
    mistakes.push(...unquotedConf(task, bundle));
    if (isReviewed) warnings.push(...unquotedVariables(task, bundle));
  }
  const listed = (severity: Problem['severity'], all: Mistake[]): Problem[] =>
    all
      .slice(0, MAX_PROBLEMS)
      .map((mistake) => problemOf(yaml, severity, mistake))
      .sort((a, b) => a.line - b.line);
  const problems = [...listed('error', mistakes), ...listed('warning', warnings)];
  return { problems, declaration, spec, sound };
}

/** All that is wrong with a DAG in the editor. It runs nothing, and opens no file. */
export function examine(subject: Subject, builtIns: Registry): Findings {
  let yaml: YamlDag;
  try {
    yaml = new YamlDag(Buffer.from(subject.text), subject.dagId);
  } catch (error) {
    if (!(error instanceof LoadError)) throw error;
    const position = { line: error.place?.line ?? 1, column: error.place?.column ?? 1, path: [] };
    const problem = { message: error.message, ...position, taskId: null, option: null };
    return { problems: [{ severity: 'error', ...problem }], sound: new Set() };
  }
  return examineYaml(yaml, subject, builtIns);
}

// Which of a job's values Spark puts into a container's launch script, and what is done about each:
// it is escaped where only Bash reads it, and refused where escaping would change it for others.
import { isTemplate } from '../../core/file-references.ts';
import {
  escapeArgument,
  escapeJavaOptions,
  escapeVariable,
  hasMarker,
  isTrimmedBySpark,
} from './container-shell.ts';

export const MASTER_ENV = 'spark.yarn.appMasterEnv.';
export const EXECUTOR_ENV = 'spark.executorEnv.';

/** Variables that hold paths. They may refer to each other, as in `$PWD/lib:$PYTHONPATH`. */
const PATH_VARIABLE =
  '(?:PWD|(?:CLASS|PYTHON|LD_LIBRARY_|SPARK_DIST_CLASS)?PATH|PYSPARK_(?:DRIVER_)?PYTHON|' +
  '(?:JAVA|SPARK|HADOOP(?:_COMMON|_HDFS|_MAPRED|_YARN)?)_HOME|HADOOP_CONF_DIR)';
const IS_PATH_VARIABLE = new RegExp(`^${PATH_VARIABLE}$`);
const PATH_REFERENCE = new RegExp(
  `\\$${PATH_VARIABLE}\\b|\\$\\{${PATH_VARIABLE}\\}|(?<!\\{)\\{\\{${PATH_VARIABLE}\\}\\}(?![\\w}])|<CPS>`,
  'g',
);

/** Spark copies these, as they are, from one process's environment into the next launch script. */
const COPIED_VARIABLE = /^(SPARK|(PYTHONHASHSEED|HADOOP_USER_NAME|HADOOP_PROXY_USER|BASH_ENV)$)/;

const PATH_PROPERTY =
  /^spark\.((driver|executor|yarn\.am)\.\w*(Class|[Ll]ibrary)Path|yarn\.(stagingDir|config\.replacementPath)|hadoop\.(yarn|mapreduce)\.application\.classpath)$/;
const FILES_PROPERTY =
  /^spark\.((yarn\.dist\.)?(files|jars|archives)|(submit|yarn\.dist)\.pyFiles|yarn\.(jars|archive)|(kerberos|yarn)\.keytab)$/;
const JAVA_OPTIONS_PROPERTY = /^spark\.(driver|executor|yarn\.am)\.(extra|default)JavaOptions$/;
/** Executors get these on their command lines too (SparkConf.isExecutorStartupConf). */
const STARTUP_PROPERTY = /^spark\.(auth(?!enticate\.secret$)|rpc|network|ssl|port\.|.*\.port$)/;

/** Spark would put another value in its place, after Howdah has looked. The log folder is YARN's. */
const SPARK_REFERENCE = /\$\{(env:|system:|spark\.(?!yarn\.app\.container\.log\.dir\}))/;

/** Why a value cannot be sent, as a clause that never quotes it. Undefined when it can. */
export type Problem = string | undefined;

const changedOnNode = (what: string, advice: string): string =>
  `holds ${what}, which YARN or the shell of its node would act on. ${advice}`;
const MARKERS = '{{, }}, <LOG_DIR>, <CPS> or <ADD_OPENS>';
const USE_OWN_NAME = 'Pass such text in applicationArgs, or in a property of your own in conf.';

/** For text that is pasted between double quotes. */
export function quotedProblem(text: string, advice = USE_OWN_NAME): Problem {
  // Bash also mishandles a backslash before the control characters that it uses internally.
  if (!/[$`"]|\\([\\\p{Control}]|$)/u.test(text) && !hasMarker(text)) return undefined;
  return changedOnNode(`one of $ \` " \\ ${MARKERS}`, advice);
}

/** For text that Spark makes an argument of, and also reads itself. */
export function argumentProblem(text: string): Problem {
  if (escapeArgument(text) === text) return undefined;
  return changedOnNode(`one of \` \\ ${MARKERS}`, 'Choose a value without them.');
}

/** For text that is pasted into the command with no quotes of its own. */
function wordProblem(text: string, advice: string): Problem {
  if (!/[\s$`"'\\;&|<>(){}]/.test(text)) return undefined;
  return changedOnNode('white space or one of $ ` " \' \\ ; & | < > ( ) { }', advice);
}

export function pathProblem(text: string): Problem {
  // A library path passes through two shells, so no backslash is harmless.
  return quotedProblem(
    text.replaceAll(PATH_REFERENCE, '/').replaceAll('\\', '$'),
    'A path may refer only to variables such as $PWD, $PATH and $HADOOP_HOME. If the node is ' +
      'meant to expand more, set it in a propertiesFile.',
  );
}

const RENAME = 'Rename the file.';

/** The script links each file under its own name or its `#alias`, and may list it in a path. */
export function filesProblem(list: string): Problem {
  const problemOf = (file: string): Problem =>
    /^\s*local:/.test(file)
      ? pathProblem(decoded(file))
      : (quotedProblem(nameOf(decoded(file)), RENAME) ?? quotedProblem(aliasOf(file), RENAME));
  return referenceProblem(list) ?? list.split(',').map(problemOf).find(Boolean);
}

/** In cluster mode a Python file's name is a bare word of the command, as is any other's path. */
export function applicationProblem(file: string, inCluster: boolean): Problem {
  if (!inCluster) return undefined;
  // Spark makes a URI of a path, in which a space is %20.
  const pasted = file.endsWith('.py') ? nameOf(decoded(file)) : file.replaceAll(' ', '%20');
  return wordProblem(pasted, 'Rename or move the file.') ?? filesProblem(file);
}

const nameOf = (file: string): string =>
  file.replace(/#.*/s, '').replace(/\/+$/, '').split('/').at(-1) ?? '';
const aliasOf = (file: string): string => decoded(file).replace(/^[^#]*/, '');

/** Only ASCII matters here, so the bytes need not be put together. */
function decoded(uri: string): string {
  return uri.replaceAll(/%([0-7][\da-f])/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
}

function referenceProblem(text: string): Problem {
  if (!SPARK_REFERENCE.test(text)) return undefined;
  return (
    'holds ${env:…}, ${system:…} or ${spark.…}, which Spark would replace with text that the ' +
    'shell of a YARN node then reads. Write the value itself, or use a template.'
  );
}

function isEscapedVariable(name: string): boolean {
  return !IS_PATH_VARIABLE.test(name) && !COPIED_VARIABLE.test(name);
}

function variableProblem(name: string, value: string, isEscaped: boolean): Problem {
  if (!/^[a-z_]\w*$/i.test(name)) {
    return 'cannot name a variable on YARN. Use only letters, digits and _.';
  }
  if (isEscaped) return undefined;
  // The command starts with $JAVA_HOME/bin/java, and names files under $PWD.
  if (name === 'JAVA_HOME' || name === 'PWD') {
    const path = value.replaceAll(/\$PWD\b|\$\{PWD\}|\{\{PWD\}\}(?!\w)/g, '/');
    return wordProblem(path, 'Choose a path without them.');
  }
  return IS_PATH_VARIABLE.test(name) ? pathProblem(value) : quotedProblem(value);
}

export function masterVariableProblem(name: string, value: string): Problem {
  return variableProblem(name, value, isEscapedVariable(name));
}

/** Nothing here can set the locale of an executor, which its Python workers would get as well. */
export function executorLocaleProblem(text: string, conf: Record<string, string>): Problem {
  const locale = conf[`${EXECUTOR_ENV}LC_ALL`] ?? conf[`${EXECUTOR_ENV}LANG`] ?? '';
  if (isAscii(text) || /utf-?8/i.test(locale) || isTemplate(locale)) return undefined;
  return (
    'is not ASCII, and an executor reads it by the locale of its node. Set ' +
    `conf["${EXECUTOR_ENV}LC_ALL"] to a UTF-8 locale that the nodes have, such as en_US.UTF-8.`
  );
}

export function isAscii(text: string): boolean {
  return !/\P{ASCII}/u.test(text);
}

export const TRIMMED =
  'starts or ends with white space or a control character, which Spark drops when it reads the ' +
  'value from a properties file. Pass it in applicationArgs or envVars.';

export function propertyProblem(key: string, value: string, inCluster: boolean): Problem {
  if (JAVA_OPTIONS_PROPERTY.test(key)) {
    if (!containerJvm(key, inCluster)) return undefined;
    return referenceProblem(value) ?? referenceProblem(escapeProperty(key, value, inCluster));
  }
  if (key.startsWith(MASTER_ENV)) return masterVariableProblem(key.slice(MASTER_ENV.length), value);
  // The application master reads all properties from a file, and starts the executors by them.
  const isForExecutors = key.startsWith(EXECUTOR_ENV);
  if ((inCluster || isForExecutors) && isTrimmedBySpark(value)) return TRIMMED;
  // Python workers get these straight from the properties, and would see any escapes.
  if (isForExecutors) return variableProblem(key.slice(EXECUTOR_ENV.length), value, false);
  if (PATH_PROPERTY.test(key)) return pathProblem(value);
  if (FILES_PROPERTY.test(key)) return filesProblem(value);
  if (key === 'spark.driver.host') return wordProblem(value, "Give a host's name or address.");
  // Spark 4 hands these to executors as variables.
  if (/^spark\.ssl\.rpc\..*Password$/.test(key)) return quotedProblem(value, 'Choose another.');
  return STARTUP_PROPERTY.test(key) ? argumentProblem(value) : undefined;
}

/** Which JVM gets this property's options, if YARN starts it. */
export function containerJvm(key: string, inCluster: boolean): 'master' | 'executor' | undefined {
  const owner = JAVA_OPTIONS_PROPERTY.exec(key)?.[1];
  if (owner === 'executor') return owner;
  return owner === (inCluster ? 'driver' : 'yarn.am') ? 'master' : undefined;
}

/** What to give Spark for a property that has no problem. */
export function escapeProperty(key: string, value: string, inCluster: boolean): string {
  const jvm = containerJvm(key, inCluster);
  if (jvm) return escapeJavaOptions(value, jvm);
  const isEscaped = key.startsWith(MASTER_ENV) && isEscapedVariable(key.slice(MASTER_ENV.length));
  return isEscaped ? escapeVariable(value) : value;
}

import { type Command, isProductSetting, parseCommand } from './commands.ts';
import { describePlace, type Place, placeWithin } from './place.ts';
import { bareCode } from './tokens.ts';

// A server takes all that follows SET or DFS as its arguments. So a command that lacks its semicolon
// succeeds, and the next statement never runs.

const QUERY_WORDS = 'select|with|from|values';
const OTHER_WORDS =
  'insert|create|drop|alter|truncate|load|update|delete|merge|msck|analyze|use|set|reset|add|dfs|' +
  'source|quit|exit|show|describe|desc|explain|export|import|grant|revoke|refresh|cache|uncache|' +
  'reload|list|lock|unlock|call|declare|execute|repair|optimize|vacuum|replace';
/** After an item and its comma, such a word is a column's name. */
const lineStarting = (words: string): RegExp =>
  new RegExp(String.raw`\n(?<![\w)'],\s*)[^\S\n]*(?:(?:${words})(?![\w.,(/=-])|!\w)`, 'gi');
const NEXT_QUERY = lineStarting(QUERY_WORDS);
const NEXT_OTHER = lineStarting(OTHER_WORDS);
/** Words that can only be a statement, wherever in a line they stand. */
const SURE_STATEMENT =
  /\s(insert\s+(into|overwrite)|(create|drop|alter|truncate)\s+(\w+\s+)?(table|view|database|function)|load\s+data|msck\s+repair|merge\s+into|delete\s+from|add\s+(jar|file)|set\s+[\w.:-]+\s*=)/i;
/** Settings that hold prose, such as a job's name. */
const PROSE_SETTING = /(name|description|comment)$/i;
const OTHER_SEMICOLON = /[\uFF1B\uFE54\uFE14\u037E]/;
const NAME = /^[\p{L}\p{N}_.:/@${}-]+$/u;
/** The forms of SET that assign nothing with `=`. */
const SET_WITHOUT_VALUE =
  /^(|-v|[\w.:`${}-]+|(role|catalog|autocommit|time\s+zone|transaction|collation)\s.*)$/is;

/** Why a statement would not run as it reads, if that shows without a server. */
export function mistakeOf(statement: Place & { text: string }): string | undefined {
  const { text } = statement;
  const line = describePlace(statement, 'Line');
  if (text.startsWith('!')) {
    return (
      `${line} is a command of Hive's own clients (${/^!\w*/.exec(text)?.[0]}), which no server ` +
      'runs. Remove it, or give it a task of its own, such as a BashOperator.'
    );
  }
  if (text.startsWith('#')) return `${line} starts with #. Start a comment with -- instead.`;

  const code = bareCode(text);
  const semicolon = OTHER_SEMICOLON.exec(code);
  if (semicolon) {
    const place = describePlace(placeWithin(statement, code, semicolon.index), 'Line');
    return `${place} has "${semicolon[0]}", which ends no statement. Write ";", or put it in quotes.`;
  }
  const command = parseCommand(text);
  if (command.kind === 'sql' || command.kind === 'quit') return undefined;
  const subject = `The ${/^\w+/.exec(text)?.[0].toUpperCase()} on ${describePlace(statement)}`;
  const next = startOfNextStatement(command, code);
  if (next !== undefined) {
    const place = describePlace(placeWithin(statement, code, next + 1));
    return `${subject} runs on into what looks like another statement, on ${place}. End it with ";".`;
  }
  const fault = faultInArguments(command);
  return fault && `${subject} ${fault}`;
}

function startOfNextStatement(command: Command, code: string): number | undefined {
  const isAssignment = command.kind === 'set';
  const start = isAssignment ? code.indexOf('=') + 1 : code.search(/\W|$/);
  const rest = code.slice(start);
  const isVariable =
    isAssignment && (command.namespace === 'hivevar' || !isProductSetting(command.name));
  const isProse = isAssignment && !isVariable && PROSE_SETTING.test(command.name);
  const found = [
    rest.search(NEXT_OTHER),
    isVariable ? startOfQueryAfterValue(rest) : rest.search(NEXT_QUERY),
    // A variable may hold a whole statement.
    isProse || (isVariable && startsAsStatement(rest)) ? -1 : rest.search(SURE_STATEMENT),
    isProse || isVariable ? -1 : rest.search(/\sselect\s/i),
    // A setting or a command goes on to another line only as a list does.
    isAssignment && !isVariable ? rest.search(/(?<=[^\s,][^\S\n]*)\n(?=\s*[^\s,])/) : -1,
    isVariable && !startsAsStatement(rest)
      ? rest.search(/(?<=[\w'][^\S\n]*)\n\s*\$\{\S*\}\s*$/)
      : -1,
    command.kind === 'reset' || command.kind === 'source' ? rest.indexOf('\n') : -1,
  ].filter((offset) => offset >= 0);
  return found.length > 0 ? start + Math.min(...found) : undefined;
}

const STARTS_AS_STATEMENT = new RegExp(
  String.raw`^([^\S\n]*(insert|create|drop|alter|truncate)\s+\w+\s|\s*(${QUERY_WORDS})\s+\S+[^\S\n]+\S|\s*select\s)`,
  'i',
);

function startsAsStatement(value: string): boolean {
  return STARTS_AS_STATEMENT.test(value);
}

/** A variable may hold a query, or an expression with a query in parentheses. */
function startOfQueryAfterValue(value: string): number {
  if (startsAsStatement(value)) return -1;
  const outside = Array.from(value.matchAll(NEXT_QUERY)).find(({ index }) => {
    const before = value.slice(0, index);
    return before.split('(').length <= before.split(')').length;
  });
  return outside?.index ?? -1;
}

function faultInArguments(command: Command): string | undefined {
  const usage = 'Write SET name=value, and check for full-width characters.';
  if (command.kind === 'set') {
    if (command.namespace === 'env') return "cannot change the server's environment.";
    return NAME.test(command.name) ? undefined : `has no valid name before its "=". ${usage}`;
  }
  if (command.kind === 'source') return command.path === '' ? 'names no file.' : undefined;
  if (command.kind !== 'other') return undefined;
  if (command.word === 'QUIT' || command.word === 'EXIT') return 'takes nothing. End it with ";".';
  const isSound = command.word !== 'SET' || SET_WITHOUT_VALUE.test(command.rest);
  return isSound ? undefined : `has no "=". ${usage}`;
}

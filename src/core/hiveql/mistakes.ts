import { type Command, parseCommand } from './commands.ts';
import { describePlace, type Place, placeWithin } from './place.ts';
import { startOfNextStatement } from './run-on.ts';
import { bareCode } from './tokens.ts';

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
    const place = describePlace(placeWithin(statement, code, next));
    return `${subject} runs on into what looks like another statement, on ${place}. End it with ";".`;
  }
  const fault = faultInCode(code) ?? faultInArguments(command);
  return fault && `${subject} ${fault}`;
}

function faultInCode(code: string): string | undefined {
  if (/(?<!\\)(\\\\)*\\$/.test(code)) {
    return (
      'ends with a backslash, which does not escape a semicolon. Put the semicolon in quotes, or ' +
      'give the value in hivevars or hiveconfs.'
    );
  }
  return /[\w']--[^\S\n]+\S/.test(code)
    ? 'has a "--" that may or may not start a comment. Put a space before it, or quote the value.'
    : undefined;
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

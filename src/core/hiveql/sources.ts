import { parseCommand } from './commands.ts';
import { lineMarker, placeWithin } from './place.ts';
import { type ScannedStatement, scanStatements } from './statements.ts';
import { mistakeOf } from './mistakes.ts';

export interface SourceCommand extends ScannedStatement {
  path: string;
}

/** A script's well-formed `source` commands. */
export function sourceCommands(script: string): SourceCommand[] {
  if (!/\bsource\s/i.test(script)) return [];
  return scanStatements(script).flatMap((statement) => {
    const command = parseCommand(statement.text);
    if (command.kind !== 'source' || (statement.flaw ?? mistakeOf(statement))) return [];
    return { ...statement, path: command.path };
  });
}

/**
 * Puts each file's text in place of its `source` command, between comments that keep the line
 * numbers of both. A command that has no text stays, and is refused if it is ever run.
 */
export function inlineSources(
  script: string,
  file: string | undefined,
  texts: ReadonlyMap<SourceCommand, string>,
): string {
  let result = '';
  let copied = 0;
  for (const [command, text] of texts) {
    const { line } = placeWithin(command, command.text, command.text.length);
    result += script.slice(copied, command.start) + lineMarker({ line: 1, file: command.path });
    result += `${text}\n;${lineMarker({ line, file })}`;
    copied = command.start + command.text.length;
  }
  return result + script.slice(copied);
}

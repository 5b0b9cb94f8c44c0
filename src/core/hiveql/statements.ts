import { NoRetryError } from '../errors.ts';
import { parseCommand } from './commands.ts';
import { mistakeOf } from './mistakes.ts';
import { describePlace, type Place, placeWithin, readLineMarker } from './place.ts';
import { type Token, tokenize } from './tokens.ts';

export interface Statement extends Place {
  /** Without its semicolon or the comments around it. Comments within it are kept. */
  text: string;
}

export interface ScannedStatement extends Statement {
  /** Its offset in the script. */
  start: number;
  /** Why its end cannot be told. */
  flaw?: string;
}

/**
 * Splits a script at each semicolon outside quotes and comments, as far as any `quit`. It drops
 * empty statements, and refuses a script that would not run as it reads.
 */
export function splitStatements(script: string): Statement[] {
  const statements: Statement[] = [];
  for (const scanned of scanStatements(script.replaceAll(/\r\n?/g, '\n'))) {
    const { text, line, file } = scanned;
    const mistake = scanned.flaw ?? mistakeOf(scanned);
    if (mistake) throw new NoRetryError(mistake);
    if (parseCommand(text).kind === 'quit') break;
    statements.push({ text, line, ...(file && { file }) });
  }
  return statements;
}

/** Every statement, sound or not. The script's lines must end with `\n` alone. */
export function scanStatements(script: string): ScannedStatement[] {
  const statements: ScannedStatement[] = [];
  let current: ScannedStatement | undefined;
  let place: Place = { line: 1 };
  let gap = '';
  for (const token of tokenize(script)) {
    const { kind, text, start, flaw } = token;
    if (kind === 'semicolon') current = undefined;
    else if ((kind === 'space' || kind === 'comment') && !flaw) gap += text;
    else {
      if (current) current.text += gap + text;
      else statements.push((current = { ...place, text, start }));
      // What follows a ! is refused whatever its quotes.
      if (flaw && !current.text.startsWith('!')) current.flaw ??= describeFlaw(token, place);
      gap = '';
    }
    const marked = kind === 'comment' ? readLineMarker(text) : undefined;
    if (marked) place = { ...marked, line: marked.line - 1 };
    else if (text.includes('\n')) place = placeWithin(place, text, text.length);
  }
  return statements;
}

function describeFlaw({ text, flaw }: Token, place: Place): string {
  const opener = text.startsWith('/') ? 'comment' : `${text[0]} quote`;
  if (flaw === 'unclosed') {
    return `The ${opener} that opens on ${describePlace(place)} is never closed.`;
  }
  return (
    `The ${text} on ${describePlace(place)} may or may not quote the semicolon after it. ` +
    'Put the command on a line of its own.'
  );
}

export interface Token {
  kind: 'code' | 'quoted' | 'space' | 'comment' | 'semicolon';
  text: string;
  /** Its offset in the script. */
  start: number;
  /**
   * `unclosed`: a quote or comment that takes the rest of the script.
   * `ambiguous`: an apostrophe in a command, which may also quote the command's semicolon.
   */
  flaw?: 'unclosed' | 'ambiguous';
}

type Scanned = [kind: Token['kind'], end: number, flaw?: Token['flaw']];

/** Commands whose arguments are not SQL, and so may hold a glob, a flag or an apostrophe. */
const PLAIN_ARGUMENTS =
  /(set(?!\s+var(iable)?\s+[^\s=])|dfs|add|list|source|delete\s+(jar|file|archive)s?)\b/iy;
const SPACE = /\s+/y;
const WORD = /\w+/y;
const REST_OF_LINE = /[^\n]*/y;
const RAW_STRING = /r('[^']*'|"[^"]*")/iy;
const ENDS_IN_WORD = /[\p{L}\p{N}]$/u;
const ENDS_IN_LITERAL_PREFIX = /\b(x|date|timestamp|interval|r?like)$/i;

/** The script's lines must end with `\n` alone. */
export function* tokenize(script: string): Generator<Token> {
  let isCommand: boolean | undefined;
  let previous: Token | undefined;
  for (let start = 0; start < script.length; start += previous.text.length) {
    const [kind, end, flaw]: Scanned =
      (isCommand && scanArgument(script, start, previous)) || scanSql(script, start);
    previous = { kind, text: script.slice(start, end), start, ...(flaw && { flaw }) };
    if (kind === 'semicolon') isCommand = undefined;
    else if (kind === 'code' || kind === 'quoted') {
      isCommand ??= endOf(PLAIN_ARGUMENTS, script, start) !== undefined;
    }
    yield previous;
  }
}

function endOf(pattern: RegExp, script: string, start: number): number | undefined {
  pattern.lastIndex = start;
  return pattern.test(script) ? pattern.lastIndex : undefined;
}

function scanSql(script: string, start: number): Scanned {
  const closed = (kind: Token['kind'], end: number | undefined): Scanned =>
    end === undefined ? [kind, script.length, 'unclosed'] : [kind, end];
  const first = script.charAt(start);
  if (first === ';') return ['semicolon', start + 1];
  if (`'"\``.includes(first)) return closed('quoted', endOfQuote(script, start));
  if (script.startsWith('--', start)) return closed('comment', endOf(REST_OF_LINE, script, start));
  if (script.startsWith('/*', start)) {
    const isHint = script[start + 2] === '+';
    return closed(isHint ? 'code' : 'comment', endOfBlockComment(script, start));
  }
  // A byte order mark counts as space.
  if (/\s/.test(first)) return closed('space', endOf(SPACE, script, start));
  const endOfRaw = endOf(RAW_STRING, script, start);
  return endOfRaw ? ['quoted', endOfRaw] : ['code', endOf(WORD, script, start) ?? start + 1];
}

/** The token at `start`, where a command's arguments are read otherwise than SQL. */
function scanArgument(script: string, start: number, previous?: Token): Scanned | undefined {
  const first = script.charAt(start);
  if (!`'"\`-/`.includes(first)) return undefined;
  const rest = script.slice(start, endOf(REST_OF_LINE, script, start));
  const before = previous?.kind === 'code' ? previous.text : '';
  if (first === '-' || first === '/') {
    const isAttached = previous?.kind === 'code' || previous?.kind === 'quoted';
    return isAttached ? ['code', start + 1] : undefined;
  }
  const isInWord = ENDS_IN_WORD.test(before) && !ENDS_IN_LITERAL_PREFIX.test(before);
  if (!isInWord && endOfQuote(rest, 0) !== undefined) return undefined;
  return ['code', start + 1, /;.*['"`]/s.test(rest) ? 'ambiguous' : undefined];
}

/** A doubled quote needs no care: it reads as two quoted texts side by side. */
function endOfQuote(source: string, start: number): number | undefined {
  const quote = source[start];
  for (let at = start + 1; at < source.length; at++) {
    if (source[at] === quote) return at + 1;
    if (source[at] === '\\' && quote !== '`') at++;
  }
  return undefined;
}

/** Spark nests comments and Hive does not, so one that never balances ends at its first close. */
function endOfBlockComment(source: string, start: number): number | undefined {
  const marks = /\/\*(?![+/])|\*\//g;
  marks.lastIndex = start + 2;
  let firstClose: number | undefined;
  let depth = 1;
  for (let mark = marks.exec(source); mark; mark = marks.exec(source)) {
    if (mark[0] === '*/') firstClose ??= marks.lastIndex;
    depth += mark[0] === '*/' ? -1 : 1;
    if (depth === 0) return marks.lastIndex;
  }
  return firstClose;
}

export function withoutComments(statement: string): string {
  return Array.from(tokenize(statement), ({ kind, text }) =>
    kind === 'comment' ? ' ' : text,
  ).join('');
}

/** A statement's code, with each quoted text emptied and each comment gone. Line breaks stay. */
export function bareCode(statement: string): string {
  return Array.from(tokenize(statement), ({ kind, text }) => {
    if (kind !== 'comment' && kind !== 'quoted') return text;
    return (kind === 'quoted' ? "''" : ' ') + text.replaceAll(/[^\n]/g, '');
  }).join('');
}

import { type Command, isProductSetting } from './commands.ts';

// A server takes all that follows SET or DFS as its arguments. So a command that lacks its semicolon
// succeeds, and the next statement never runs. A variable may hold any piece of SQL, in which `source`
// or `desc` is an ordinary word, so there only a statement's shape counts.

const anyOf = (...patterns: RegExp[]): string =>
  `(?:${patterns.map(({ source }) => source).join('|')})`
    .replaceAll('NAME', String.raw`(?!(?:asc|desc|string|int|bigint|date|end)\b)[^\s(),=<>]+`)
    .replaceAll('EOL', String.raw`[^\S\n]*(?:\n|$)`);

/** These can only be a statement, wherever in a line they stand. */
const SURE_SHAPE = anyOf(
  /insert\s+(?:\/\*\+.*?\*\/\s*)?(?:into|overwrite)\s/,
  /(?:create|drop|alter)\s+(?:(?:or|replace|global|temp|temporary|external|managed|transactional|materialized|remote)\s+)*(?:table|view|database|schema|function|index|macro|role|connector|namespace|variable|scheduled\s+query|resource\s+plan|\$\{\S+)\s/,
  /(?:truncate|analyze|repair|export|replace|refresh|(?:un)?lock|(?:un)?cache(?:\s+lazy)?)\s+table\s/,
  /load\s+data\s|msck\s+(?:repair|table)\s|merge\s+into\s|delete\s+from\s/,
  /update\s+NAME\s+(?:\w+\s+){0,2}set\s|set\s+[\w.:${}-]+\s*=/,
  /add\s+(?:jar|file|archive)s?\s|dfs\s+-\w/,
);
/** Within a line, these could be prose. */
const LIKELY_SHAPE = anyOf(
  /(?:use|reset|set|refresh|truncate|desc|describe)[ \t]+NAME(?:EOL|\s+partition\b)/,
  /desc(?:ribe)?\s+(?:formatted|extended|table|database|schema|function)\s/,
  /show\s+(?:tables?|databases|schemas|views|partitions|columns|create|functions|tblproperties|locks|compactions|transactions|conf|grant|roles?|current|materialized)\b/,
  /explain\s+(?:\w+\s+)?(?:select|with|from|insert|create)\b/,
  /set\s+(?:role|time\s+zone|var|variable|catalog)\s|source[ \t]+\S*[./']\S*EOL/,
  /(?:list|delete)\s+(?:jar|file|archive)s?\b|import\s+(?:external|table|from)\s/,
  /(?:grant|revoke)\s+\w[^]*?\s(?:to|from)\s|(?:un)?lock\s+database\s|reload\s+functions?\b/,
  /(?:optimize|vacuum|declare|execute)[ \t]+(?!(?:as|is|in|and|or|from)\b)(?=\w)NAME|call\s+NAME\(/,
  /clear\s+cache\b|comment\s+on\s/,
);
const QUERY_SHAPE = anyOf(
  /select\b(?![.,=-])/,
  /with\s+(?:recursive\s+)?NAME\s*(?:\(\s*\)\s*)?as\s*\(/,
  /values\s*\(/,
);
/** After a comma or an operator, these are a column or its negation. */
const LONE_WORD = anyOf(/(?:quit|exit|reset|reload)EOL/, /!\w/);
const AWAITS_OPERAND = String.raw`(?:[,(=<>+|]|\b(?:and|or|not|by|select|where|when|then|else|on))\s*`;
const LINE_START = String.raw`(?<=\n[^\S\n]*)`;
/** What gets typed in place of a semicolon. */
const AFTER_SLIP = String.raw`(?<=[\n:,。，：、][^\S\n]*)`;

const IN_VARIABLE = new RegExp(
  String.raw`(?=[a-z!])(?<!\w)(?=${SURE_SHAPE}|${AFTER_SLIP}(?:${LIKELY_SHAPE}|${QUERY_SHAPE})|` +
    String.raw`(?=select\s)(?<=\n.*)|${LINE_START}(?<!${AWAITS_OPERAND})${LONE_WORD})`,
  'gi',
);
const IN_ARGUMENTS = new RegExp(
  String.raw`(?<![\w/-])(?:${SURE_SHAPE}|select\s)|(?<=[\s:,。，：、])${LIKELY_SHAPE}`,
  'i',
);
const IN_PROSE = new RegExp(
  String.raw`${LINE_START}(?:${SURE_SHAPE}|${LIKELY_SHAPE})|` +
    String.raw`\binsert\s+(?:into|overwrite)\s[^]*\b(?:select|values)\b`,
  'i',
);
/** No setting or command goes on with such a line. */
const STARTS_WITH_VERB = new RegExp(
  String.raw`${LINE_START}(?:(?:select|with|from|values|insert|create|drop|alter|truncate|load|` +
    'update|delete|merge|msck|analyze|use|set|reset|add|dfs|source|quit|exit|show|describe|desc|' +
    'explain|export|import|grant|revoke|refresh|cache|uncache|reload|list|lock|unlock|call|' +
    String.raw`declare|execute|repair|optimize|vacuum|replace)(?:(?<!,\s*\w+)\s*$|\s+[^\s,])|!\w)`,
  'i',
);
/** Settings that hold prose, such as a job's name. A queue's name does not. */
const PROSE_SETTING =
  /(\.(job|query|app|application|workflow|node|dag)\.?name|description|comment)$/i;

/** The offset in a command's bare code of what looks like another statement. */
export function startOfNextStatement(command: Command, code: string): number | undefined {
  const start = command.kind === 'set' ? code.indexOf('=') + 1 : code.search(/\W|$/);
  const found = suspectOffsets(command, code.slice(start)).filter((offset) => offset >= 0);
  return found.length > 0 ? start + Math.min(...found) : undefined;
}

function suspectOffsets(command: Command, rest: string): number[] {
  if (command.kind !== 'set') {
    const isOneLine = command.kind === 'reset' || command.kind === 'source';
    return [
      rest.search(STARTS_WITH_VERB),
      rest.search(IN_ARGUMENTS),
      isOneLine ? rest.search(/(?<=\n)/) : -1,
    ];
  }
  if (command.namespace === 'hivevar' || !isProductSetting(command.name)) {
    return offsetsInVariable(withEmptyParentheses(rest));
  }
  return [
    rest.search(STARTS_WITH_VERB),
    rest.search(PROSE_SETTING.test(command.name) ? IN_PROSE : IN_ARGUMENTS),
    // A setting goes on to another line only as a list does.
    rest.search(/(?<=[^\s,][^\S\n]*\n)(?=\s*[^\s,])/),
  ];
}

function offsetsInVariable(value: string): number[] {
  const next = Array.from(value.matchAll(IN_VARIABLE), ({ index }) => index).find(
    (at) => !belongsToValue(value.slice(0, at), value.slice(at)),
  );
  const holdsStatement = /^\s*(select|with|from|insert|create|drop|alter|truncate)\s/i.test(value);
  return [next ?? -1, holdsStatement ? -1 : value.search(/(?<=[\w'][^\S\n]*\n)\s*\$\{\S*\}\s*$/)];
}

/** A variable may hold one whole statement, some of whose clauses look like statements too. */
function belongsToValue(before: string, after: string): boolean {
  const word = /^\w*/.exec(after)?.[0].toLowerCase() ?? '';
  const isQuery = /^(select|with|values)$/.test(word);
  const held = before.trim().toLowerCase();
  if (held === '') {
    const lineBreaks = before.split('\n').length - 1;
    const isCommand = /^(set|reset|use|add|dfs|source)$/.test(word);
    return isQuery || lineBreaks <= (isCommand ? 0 : 1);
  }
  if (/^(explain(\s+\w+)?|show)$/.test(held)) return true;
  if (word === 'set') return /^update\s(?![^]*\sset\s)|^merge\s[^]*\supdate$/.test(held);
  if (word === 'insert') {
    // Only in Hive's `FROM t INSERT … INSERT …` does an insert follow a query.
    const isFromFirst = /^(with\s[^]*?\)\s*)?from\s/.test(held) && !/\bfrom\b/i.test(after);
    const opening = isFromFirst ? (held.split(/\binsert\b/)[0] ?? '') : held;
    return (isFromFirst || /^with\s[^]*\)$/.test(held)) && !/\b(select|where)\b/.test(opening);
  }
  if (!isQuery) return false;
  if (/\b((union|intersect|except|minus)(\s+(all|distinct))?|\sas)$/.test(held)) return true;
  const takesQuery = /^(insert|create|alter\s+view|with|from|merge|explain|cache)\s/.test(held);
  return takesQuery && !/\b(select|values)\b/.test(held.split(/\binsert\b/).at(-1) ?? '');
}

/** Blanks what stands within each pair of parentheses, such as a subquery. Offsets stay. */
function withEmptyParentheses(code: string): string {
  const characters = code.split('');
  const open: number[] = [];
  for (const { 0: mark, index } of code.matchAll(/[()]/g)) {
    if (mark === '(') open.push(index + 1);
    else characters.fill(' ', open.pop() ?? index, index);
  }
  return characters.join('');
}

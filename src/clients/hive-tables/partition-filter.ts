import { NoRetryError } from '../../core/errors.ts';
import { numberText } from './column-values.ts';

export type Operator = '=' | '!=' | '<' | '<=' | '>' | '>=';

/** Comparisons, joined by AND and OR. An AND of no parts is true. */
export type Condition<Leaf> = Leaf | { join: 'AND' | 'OR'; parts: Condition<Leaf>[] };

/** A comparison as the user wrote it, before the column's type is known. */
export interface WrittenComparison {
  column: string;
  operator: Operator;
  literal: string;
  /** Written without quotes. */
  isNumber: boolean;
}

export type PartitionFilter = Condition<WrittenComparison>;

const MAX_DEPTH = 50;
const OPERATORS: Record<string, Operator> = {
  ...{ '=': '=', '==': '=', '!=': '!=', '<>': '!=' },
  ...{ '<': '<', '<=': '<=', '>': '>', '>=': '>=' },
};
/** SQL keeps the backslash before the wildcards of LIKE. */
const ESCAPES: Record<string, string> = {
  ...{ '0': '\0', b: '\b', n: '\n', r: '\r', t: '\t', Z: '\x1A' },
  ...{ '%': '\\%', _: '\\_' },
};

export function comparisonsOf<Leaf extends { operator: Operator }>(
  condition: Condition<Leaf>,
): Leaf[] {
  return 'operator' in condition ? [condition] : condition.parts.flatMap(comparisonsOf<Leaf>);
}

/** Every partition that has these values, whatever other columns it has. */
export function partitionIs(values: Iterable<[string, string | number]>): PartitionFilter {
  const parts = [...values].map(([column, value]) => ({
    column: column.toLowerCase(),
    operator: '=' as const,
    literal: typeof value === 'number' ? numberText(column, value) : value,
    isNumber: typeof value === 'number',
  }));
  return { join: 'AND', parts };
}

function unquote(quoted: string): string {
  return quoted
    .slice(1, -1)
    .replaceAll(
      /\\(?:u([\da-fA-F]{4})|([01][0-7]{2})|(.))/gs,
      (_, hex?: string, octal?: string, other: string = '') =>
        other === ''
          ? String.fromCharCode(hex ? parseInt(hex, 16) : parseInt(octal!, 8))
          : (ESCAPES[other] ?? other),
    );
}

/** Reads the metastore's filters, such as `ds >= '2026-01-05' AND (hour = 7 OR hour = 8)`. */
export function parsePartitionFilter(text: string): PartitionFilter {
  let rest = text.trim();

  function take(pattern: RegExp): string | undefined {
    const token = pattern.exec(rest)?.[0];
    rest = rest.slice(token?.length).trimStart();
    return token;
  }
  function fail(expected: string): never {
    const place = rest === '' ? 'at its end' : `at ${JSON.stringify(rest.slice(0, 30))}`;
    throw new NoRetryError(
      `Cannot read the partition filter: expected ${expected} ${place}. ` +
        "Write it like ds = '2026-01-05' AND hour >= 7.",
    );
  }
  function literal(): Pick<WrittenComparison, 'literal' | 'isNumber'> {
    const quoted = take(/^(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")/s);
    const word = quoted ? unquote(quoted) : take(/^(?:true|false)\b/i)?.toLowerCase();
    if (word !== undefined) return { literal: word, isNumber: false };
    const number = take(/^-?\d+(?:\.\d+)?(?![^\s)])/) ?? fail('a number or a value in quotes');
    return { literal: number, isNumber: true };
  }
  function comparison(depth: number): PartitionFilter {
    if (take(/^\(/)) {
      if (depth === MAX_DEPTH) fail(`at most ${MAX_DEPTH} levels of brackets`);
      const inner = alternatives(depth + 1);
      return take(/^\)/) ? inner : fail('")"');
    }
    const column = (take(/^(?:\w+|`\w+`)/) ?? fail('a column')).replaceAll('`', '').toLowerCase();
    const operator = OPERATORS[take(/^[=!<>]+/) ?? ''] ?? fail('=, !=, <, <=, > or >=');
    return { column, operator, ...literal() };
  }
  function joined(join: 'AND' | 'OR', next: () => PartitionFilter): PartitionFilter {
    const parts = [next()];
    while (take(new RegExp(`^${join}\\b`, 'i'))) parts.push(next());
    return parts.length === 1 ? parts[0]! : { join, parts };
  }
  function alternatives(depth: number): PartitionFilter {
    return joined('OR', () => joined('AND', () => comparison(depth)));
  }

  const filter = alternatives(0);
  return rest === '' ? filter : fail('AND or OR');
}

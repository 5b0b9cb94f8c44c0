import type { Column, Table } from './describe.ts';

const LITERAL = /'((?:\\.|[^'\\])*)'/gs;
const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** Reads the backslashes with which Hive prints a property. */
export function unescapeProperty(text: string): string {
  return text.replaceAll(
    /\\(?:u([\da-f]{4})|(.))/gi,
    (_, hex: string | undefined, letter: string) =>
      hex ? String.fromCharCode(parseInt(hex, 16)) : (ESCAPES[letter] ?? letter),
  );
}

/** Reads Apache Hive's SHOW CREATE TABLE, which indents each item of a clause on a line of its own. */
export function parseDefinition(name: string, definition: string): Table {
  // With each literal replaced by its number, no comment can pass for a clause.
  const literals: string[] = [];
  const code = definition.replaceAll(
    LITERAL,
    (_, text: string) => `'${literals.push(unescapeProperty(text)) - 1}'`,
  );
  const clause = (start: string): string =>
    new RegExp(`^${start}.*(?:\\n .*)*`, 'm').exec(code)?.[0] ?? '';
  const literalsOf = (start: string): string[] =>
    Array.from(clause(start).matchAll(LITERAL), ([, at]) => literals[Number(at)] ?? '');
  const pairsOf = (start: string): [string, string][] =>
    literalsOf(start).flatMap((key, at, all) => (at % 2 === 0 ? [[key, all[at + 1] ?? '']] : []));

  const properties = Object.fromEntries([
    ...pairsOf('WITH SERDEPROPERTIES'),
    ...pairsOf('TBLPROPERTIES'),
  ]);
  const [handler] = literalsOf('STORED BY');
  return {
    name,
    columns: columnsIn(clause('CREATE')),
    partitionColumns: columnsIn(clause('PARTITIONED BY \\(')),
    isView: /^CREATE (MATERIALIZED )?VIEW/.test(code),
    provider: properties['spark.sql.sources.provider']?.toLowerCase() ?? 'hive',
    location: literalsOf('LOCATION')[0] ?? '',
    serde: literalsOf('ROW FORMAT SERDE')[0] ?? '',
    inputFormat: literalsOf('STORED AS INPUTFORMAT')[0] ?? '',
    outputFormat: literalsOf('OUTPUTFORMAT')[0] ?? '',
    isBucketed: /^INTO \d+ BUCKETS/m.test(code),
    properties: { ...properties, ...(handler && { storage_handler: handler }) },
  };
}

function columnsIn(clause: string): Column[] {
  // The list's own bracket follows its last column.
  const lines = clause
    .replace(/\) *$/, '')
    .matchAll(/^ +`((?:[^`]|``)+)` (.+?)(?: COMMENT '\d+')?,? *$/gm);
  return Array.from(lines, ([, name = '', type = '']) => ({
    name: name.replaceAll('``', '`').toLowerCase(),
    type: type.replaceAll('`', '').replaceAll(', ', ','),
  }));
}

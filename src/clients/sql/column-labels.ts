import { QUOTED } from './parameters.ts';

const TOKEN = new RegExp(`${QUOTED.source}|\\s+|\\w+|.`, 'gs');
const GAP = /^(\s|--|\/\*)/;
const AFTER_SELECT_LIST = /^(from|where|group|having|order|limit|union|intersect|except)$/i;
/** What Hive and PostgreSQL call a column that has no name. */
const UNNAMED = /^(_c\d+|\?column\?|)$/;

/** The expressions after the last statement's outermost SELECT, as they are written. */
function selectList(script: string): string[] {
  let items: string[] = [];
  let place: 'before' | 'within' | 'after' = 'before';
  let depth = 0;
  for (const [token] of script.matchAll(TOKEN)) {
    if (token === '(' || token === '[') depth++;
    if (token === ')' || token === ']') depth--;
    const outermost = depth === 0 ? token : '';
    const item = items.at(-1) ?? '';
    if (outermost === ';') place = 'before';
    else if (place === 'before' && !GAP.test(token)) {
      items = /^select$/i.test(outermost) ? [''] : [];
      if (items.length > 0) place = 'within';
    } else if (place !== 'within') continue;
    else if (AFTER_SELECT_LIST.test(outermost) && !/(\.|\bdistinct )$/i.test(item)) place = 'after';
    else if (outermost === ',') items.push('');
    else items[items.length - 1] = GAP.test(token) ? `${item.trimEnd()} ` : item + token;
  }
  return items.map((item) => item.trim().replace(/^(distinct|all) /i, ''));
}

/**
 * What to call each column of a query's answer in a message: its name if the query gives it one,
 * and otherwise its expression, since a server's own name for that says little or nothing.
 */
export function columnLabels(sql: string, names: readonly string[]): string[] {
  const items = selectList(sql);
  const linesUp = items.length === names.length && !items.some((item) => /(^|\.)\*$/.test(item));
  return names.map((fullName, at) => {
    // Hive puts the table's name first.
    const name = fullName.replace(/^[a-z_]\w*\.(?=\w+$)/i, '');
    const item = linesUp ? items[at] : undefined;
    if (!item) return UNNAMED.test(name) ? `column ${at + 1}` : name;
    const alias = /(?:\bas |\) ?)(?:(\w+)|"([^"]+)"|`([^`]+)`)$/i.exec(item)?.slice(1).join('');
    return alias?.toLowerCase() === name.toLowerCase() ? alias : item;
  });
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsers } from 'prettier/plugins/markdown';
import { ROOT } from './paths.js';

/** Every page of the manual, by its path in the clone. */
export const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];

export const textOf = (node) => node.value ?? (node.children ?? []).map(textOf).join('');

const parsed = new Map();

/** The nodes of a page's Markdown tree, in reading order. */
export async function nodesOf(page) {
  const read = () => parsers.markdown.parse(readFileSync(join(ROOT, page), 'utf8'), {});
  if (!parsed.has(page)) parsed.set(page, flatten(await read()));
  return parsed.get(page);
}

export const ofType = async (page, ...types) =>
  (await nodesOf(page)).filter(({ type }) => types.includes(type));

/** The code blocks between a heading and the next. There must be some. */
export async function examples(page, heading) {
  const blocks = [];
  let section;
  for (const node of await nodesOf(page)) {
    if (node.type === 'heading') section = textOf(node);
    if (node.type === 'code' && section === heading) blocks.push(`${node.value}\n`);
  }
  if (blocks.length === 0) throw new Error(`${page} has no example under "${heading}".`);
  return blocks;
}

/** Those of them whose first line is a comment that names a file, by that name. */
export async function exampleFiles(page, heading) {
  const named = (await examples(page, heading)).map((code) => [
    /^(?:\/\/|#) (\S+\/\S+)\n/.exec(code)?.[1],
    code,
  ]);
  return Object.fromEntries(named.filter(([name]) => name));
}

/** The lines of a shell example, without their comments. */
export const commandsIn = (code) =>
  code
    .replaceAll('\\\n', ' ')
    .split('\n')
    .map((line) => line.replace(/(^|\s+)# .*/, ''))
    .filter(Boolean);

import type { z } from 'zod';
import type { Culprit, KeyPath } from '../core/culprit.ts';
import { isPlainObject } from '../core/json.ts';
import { didYouMean } from '../core/suggest.ts';

/** A mistake in how a DAG is written. Its message says it all, so no stack is shown. */
export class DagError extends Error {
  override name = 'DagError';
  /** Other mistakes in the same options. */
  further: DagError[] = [];

  constructor(
    message: string,
    readonly culprit: Culprit = {},
  ) {
    super(message);
  }
}

export function refuseUnknown(given: object, known: readonly string[], subject: string): void {
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const message = `${subject}: unknown option "${unknown}".${didYouMean(unknown, known)}`;
  throw new DagError(message, { option: [unknown] });
}

export function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce<unknown>(
    (value, key) =>
      isPlainObject(value) || Array.isArray(value) ? Reflect.get(value, key) : undefined,
    root,
  );
}

/** Of a value that fits no branch of a union, such as JSON's, zod says only "Invalid input". */
function wordsFor(issue: z.core.$ZodIssue): string {
  if (issue.code !== 'invalid_union' || issue.message !== 'Invalid input') return issue.message;
  const faults = issue.errors.flat();
  const inner = faults.find(({ code, path }) => path.length > 0 || code !== 'invalid_type');
  if (inner) return wordsFor(inner);
  const kinds = faults.flatMap((fault) => (fault.code === 'invalid_type' ? fault.expected : []));
  if (kinds.length === 0) return issue.message;
  return `expected ${kinds.join(' or ').replace('record', 'plain object')}`;
}

function hintFor(issue: z.core.$ZodIssue, value: unknown): string {
  if (value === null) return ' Give it a value.';
  const isText = typeof value === 'string';
  if (issue.code === 'invalid_value' && isText) return didYouMean(value, issue.values.map(String));
  if (issue.code !== 'invalid_type' || typeof value === 'object') return '';
  if (issue.expected === 'boolean') return ' Write true or false, without quotes.';
  if (issue.expected === 'string') return ' Put it in quotes.';
  if (issue.expected === 'array') return ' Write a list: [ … ].';
  return isText && /^-?[\d.]+$/.test(value) && issue.expected === 'number'
    ? ' Remove its quotes.'
    : '';
}

export function issueError(issue: z.core.$ZodIssue, given: unknown, subject: string): DagError {
  const problem = wordsFor(issue)
    .replace(/^Invalid (input|option): /, '')
    .replace(/[^.?]$/, '$&.');
  if (issue.path.length === 0) return new DagError(`${subject}: ${problem}`);
  const option = `option "${issue.path.join('.')}"`;
  const culprit = { option: issue.path as KeyPath };
  const value = valueAt(given, issue.path);
  if (value === undefined) return new DagError(`${subject}: ${option} is required.`, culprit);
  return new DagError(`${subject}: ${option}: ${problem}${hintFor(issue, value)}`, culprit);
}

/** Throws the first of the issues, if there is one, and the others with it. */
export function refuseIssues(issues: z.core.$ZodIssue[], given: unknown, subject: string): void {
  const [first, ...further] = issues.map((issue) => issueError(issue, given, subject));
  if (first) throw Object.assign(first, { further });
}

/** The options as the schema yields them, or an error that names the first one at fault. */
export function checkOptions<Schema extends z.ZodObject>(
  schema: Schema,
  given: object,
  subject: string,
): z.output<Schema> {
  refuseUnknown(given, Object.keys(schema.shape), subject);
  const parsed = schema.safeParse(given);
  refuseIssues(parsed.error?.issues ?? [], given, subject);
  return parsed.data as z.output<Schema>;
}

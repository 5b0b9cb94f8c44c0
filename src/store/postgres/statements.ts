import {
  type BinaryOperationNode,
  Kysely,
  OperatorNode,
  PostgresDialect,
  type PostgresPoolClient,
  PostgresQueryCompiler,
  PrimitiveValueListNode,
} from 'kysely';
import pg from 'pg';
import type { Db, Tables } from '../tables.ts';

// Makes PostgreSQL take and give the values that SQLite does.

const MAX_PREPARED = 500;
const MAX_PREPARED_LENGTH = 1500;

export const NUMBERS = new pg.TypeOverrides();
NUMBERS.setTypeParser(pg.types.builtins.INT8, Number);
NUMBERS.setTypeParser(pg.types.builtins.NUMERIC, Number);

/** A task may print a NUL or ask to wait half a millisecond, and neither may fail a round. */
function storable(value: unknown): unknown {
  if (typeof value === 'string') return value.replaceAll('\0', '\uFFFD');
  if (typeof value !== 'number') return value;
  const limit = Number.MAX_SAFE_INTEGER;
  return Math.max(-limit, Math.min(limit, Math.round(value)));
}

const names = new Map<string, string>();

/** Planning costs more than running does, and the engine repeats a few dozen statements. */
function preparedName(text: string): string | undefined {
  if (!names.has(text) && names.size < MAX_PREPARED && text.length <= MAX_PREPARED_LENGTH) {
    names.set(text, `howdah${names.size}`);
  }
  return names.get(text);
}

export function prepared(text: string, values: readonly unknown[]): pg.QueryConfig {
  return { text, values: values.map(storable), name: preparedName(text) };
}

/** SQLite takes `in ()`. Kysely's plugin for that would copy the tree of every query. */
class Compiler extends PostgresQueryCompiler {
  protected override visitBinaryOperation(node: BinaryOperationNode): void {
    const { operator, rightOperand: list } = node;
    const isEmpty = PrimitiveValueListNode.is(list) && list.values.length === 0;
    if (!isEmpty || !OperatorNode.is(operator)) return super.visitBinaryOperation(node);
    this.append(operator.operator === 'in' ? 'false' : 'true');
  }
}

class Dialect extends PostgresDialect {
  override createQueryCompiler = (): Compiler => new Compiler();
}

export type Send = (statement: pg.QueryConfig) => Promise<pg.QueryResult>;

export function kyselyOver(send: Send): Db {
  const client = {
    query: (text: string, values: unknown[]) => send(prepared(text, values)),
    release: () => undefined,
  } as unknown as PostgresPoolClient;
  const pool = { connect: () => Promise.resolve(client), end: () => Promise.resolve() };
  return new Kysely<Tables>({ dialect: new Dialect({ pool }) });
}

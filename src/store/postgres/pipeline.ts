import type pg from 'pg';
import { classify, ConnectionLost } from './outages.ts';
import type { Send } from './statements.ts';

/**
 * One transaction's statements. Those that are given before the next wait go in one packet: while a
 * writer has its turn, each round trip holds up every node.
 */
export class Pipeline {
  #isGathering = false;
  #failure: Error | undefined;

  constructor(private readonly client: pg.PoolClient) {}

  /** After a failure, the server refuses the rest. All are then rejected with that first cause. */
  readonly send: Send = async (statement) => {
    if (this.#failure) throw this.#failure;
    this.#gather();
    const answer = await this.client
      .query(statement)
      .catch(classify)
      .catch((error: Error) => void (this.#failure ??= error));
    // Even an answer is no success then: the server answers a doomed commit with a rollback.
    if (this.#failure) throw this.#failure as Error;
    return answer as pg.QueryResult;
  };

  readonly post = (statement: pg.QueryConfig): void => {
    this.send(statement).catch(() => undefined);
  };

  /** No statement is sent after it. Rejects when the connection is of no more use. */
  async rollBack(): Promise<void> {
    const failure = (this.#failure ??= new Error('The transaction has ended.'));
    if (failure instanceof ConnectionLost) throw failure;
    await this.client.query('rollback').catch(classify);
  }

  #gather(): void {
    if (this.#isGathering) return;
    const { stream } = this.client.connection;
    this.#isGathering = true;
    stream.cork();
    process.nextTick(() => {
      this.#isGathering = false;
      stream.uncork();
    });
  }
}

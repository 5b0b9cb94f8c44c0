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
    try {
      const answer = await this.client.query(statement).catch(classify);
      // The server answers the commit of a failed transaction with a rollback, and no error.
      if (!this.#failure) return answer;
    } catch (error) {
      this.#failure ??= error as Error;
    }
    throw this.#failure;
  };

  readonly post = (statement: pg.QueryConfig): void => {
    this.send(statement).catch(() => undefined);
  };

  /** Rejects when the connection is of no more use. */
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

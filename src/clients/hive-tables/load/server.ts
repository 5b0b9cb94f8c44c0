import { posix } from 'node:path';
import { readSetting, runStatement, type Session, trySetting } from '../../hive/index.ts';
import { readStatement } from '../../hive/operation.ts';
import { PAGE_ROWS, type Row } from '../../hive/rows.ts';

const SPARK_SETTINGS = {
  // A cast gives NULL, as on Hive, and a backslash escapes.
  'spark.sql.ansi.enabled': 'false',
  'spark.sql.parser.escapedStringLiterals': 'false',
  // DESCRIBE would cut a wide struct short.
  'spark.sql.debug.maxToStringFields': '100000',
};

const TEZ_QUEUE = 'tez.queue.name';

/** The HiveServer2 that does a load's work, through one session. */
export class Server {
  #tezQueue: string | undefined;

  private constructor(
    readonly session: Session,
    /** Such as `Apache Hive 3.1.3`. */
    private readonly product: string,
    private readonly signal: AbortSignal | undefined,
    private readonly log: (line: string) => void,
  ) {}

  static async of(
    session: Session,
    signal: AbortSignal,
    log: (line: string) => void,
  ): Promise<Server> {
    const server = new Server(session, await session.product(), signal, log);
    if (server.isSpark) await server.trySettings(SPARK_SETTINGS);
    if (server.isHive2) server.#tezQueue = await readSetting(session, TEZ_QUEUE);
    return server;
  }

  get isSpark(): boolean {
    return this.product.startsWith('Spark');
  }

  get isHive2(): boolean {
    return /^\D*Hive [12]\./.test(this.product);
  }

  /** The same server, for cleaning up after the task was stopped. */
  unstoppable(): Server {
    return new Server(this.session, this.product, undefined, this.log);
  }

  /** Sets those that the server's whitelist allows. */
  async trySettings(settings: Record<string, string>): Promise<void> {
    for (const [name, value] of Object.entries(settings)) {
      await trySetting(this.session, name, value);
    }
  }

  async run(statement: string): Promise<void> {
    await runStatement(this.session, statement, { signal: this.signal });
  }

  /** As `run`, for a statement that takes a job, whose progress belongs in the task's log. */
  async runJob(statement: string): Promise<void> {
    await this.#keepQueue();
    await runStatement(this.session, statement, { signal: this.signal, log: this.log });
  }

  async query(statement: string): Promise<Row[]> {
    await this.#keepQueue();
    return readStatement(this.session, statement, { signal: this.signal }, async (result) => {
      const rows: Row[] = [];
      for (;;) {
        const page = await result.fetchPage(PAGE_ROWS.largest);
        if (page === 'too large') throw new Error('The first lines of the source are too long.');
        if (page.length === 0) return rows;
        rows.push(...page);
      }
    });
  }

  /** Hive 2 forgets the queue once it has started a Tez application, and starts the next elsewhere. */
  async #keepQueue(): Promise<void> {
    if (this.#tezQueue) await trySetting(this.session, TEZ_QUEUE, this.#tezQueue);
  }

  /** Who the server is to HDFS in this session: itself or, with doAs, the one who logged in. */
  async hdfsUser(): Promise<string> {
    // Hive names the session's scratch folder SCRATCH/USER/ID.
    const scratch = await readSetting(this.session, '_hive.hdfs.session.path');
    if (scratch) return posix.basename(posix.dirname(scratch));
    return (await readSetting(this.session, 'system:user.name')) ?? 'hive';
  }
}

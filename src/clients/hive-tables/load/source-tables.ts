import { posix } from 'node:path';
import { messageOf } from '../../../core/errors.ts';
import { hiveLiteral } from '../../sql/parameters.ts';
import { type Column, describeTable, type Table } from '../describe.ts';
import { quoteName } from '../names.ts';
import type { Input } from './input.ts';
import type { Server } from './server.ts';

export type Layout = Pick<
  Table,
  'columns' | 'serde' | 'inputFormat' | 'outputFormat' | 'properties'
>;

/** The column that says which file a row is from. */
export const FILE = 'howdah_file';
const PLACE = 'howdah_place';
const PARTITIONS_AT_ONCE = 200;
const KINDS = ['lines', 'rows'] as const;

/** With these, neither dropping the table nor the metastore's own upkeep touches the files. */
const LEAVES_FILES = { 'external.table.purge': 'false', 'discover.partitions': 'false' };

/** A table's properties that are not about reading its files. */
const BOOKKEEPING =
  /^(external|translated|transactional|auto\.purge|partition\.|spark\.|path$|comment$|transient|last_mod|column_stats|num[a-z]+$|totalsize|rawdatasize|bucket|$)/i;

/**
 * The external tables through which the server reads a load's source, in the session's database.
 * Every try of the load gives them the same names. Each location is a partition, since a table has only one location.
 */
export class SourceTables {
  constructor(
    private readonly server: Server,
    private readonly id: string,
    /** A folder of the load's own. At a partition's location, a table misleads Hive 4. */
    private readonly home: string,
  ) {}

  /** Gives a query of the columns and of `FILE`. */
  async open(kind: (typeof KINDS)[number], input: Input, layout: Layout): Promise<string> {
    const { server } = this;
    const name = this.#nameOf(kind);
    const partition = (at: number): string => `PARTITION (${PLACE} = ${at})`;
    const { locations } = input;
    // A file cannot be given as a new location, but can take the place of one.
    const folders = locations.map(({ path, isFolder }) =>
      hiveLiteral(isFolder ? path : posix.dirname(path)),
    );

    await server.run(`DROP TABLE IF EXISTS ${name}`);
    await server.run(createStatement(name, layout, hiveLiteral(this.home)));
    const additions = folders.map((folder, at) => `${partition(at)} LOCATION ${folder}`);
    for (let at = 0; at < additions.length; at += PARTITIONS_AT_ONCE) {
      const batch = additions.slice(at, at + PARTITIONS_AT_ONCE);
      await server.run(`ALTER TABLE ${name} ADD ${batch.join(' ')}`);
    }
    const fileSystem = locations.every(({ isFolder }) => isFolder)
      ? ''
      : await this.#fileSystemOf(kind);
    for (const [at, { path, isFolder }] of locations.entries()) {
      if (isFolder) continue;
      const location = hiveLiteral(fileSystem + path);
      await server.run(`ALTER TABLE ${name} ${partition(at)} SET LOCATION ${location}`);
    }
    const file = server.isSpark ? 'input_file_name()' : 'INPUT__FILE__NAME';
    return `SELECT ${namesOf(layout.columns)}, ${file} AS ${FILE} FROM ${name} WHERE ${PLACE} >= 0`;
  }

  /** As `open`, with Spark's own reader, which knows more of Parquet and ORC than its Hive does. */
  async openInSpark(format: string, input: Input, columns: readonly Column[]): Promise<string> {
    const name = `howdah_load_${this.id}`;
    const glob = `/{${input.locations.map(({ path }) => path.slice(1)).join()}}`;
    await this.server.run(
      `CREATE OR REPLACE TEMPORARY VIEW ${name} (${declarationsOf(columns)}) ` +
        `USING ${format} OPTIONS (path ${hiveLiteral(glob)})`,
    );
    return `SELECT ${namesOf(columns)}, input_file_name() AS ${FILE} FROM ${name}`;
  }

  /** Also those that a lost try left. Never rejects: the outcome of the load is already known. */
  async drop(log: (message: string) => void): Promise<void> {
    for (const name of KINDS.map((kind) => this.#nameOf(kind))) {
      await this.server
        .unstoppable()
        .run(`DROP TABLE IF EXISTS ${name}`)
        .catch((error: unknown) => log(`Could not drop ${name}: ${messageOf(error)}`));
    }
  }

  /** Only a new location may leave out the server's default file system. */
  async #fileSystemOf(kind: string): Promise<string> {
    const { location } = await describeTable(this.server.session, this.#nameOf(kind));
    return /^\w+:(\/\/[^/]*)?/.exec(location)?.[0] ?? '';
  }

  #nameOf(kind: string): string {
    return `howdah_load_${this.id}_${kind}`;
  }
}

function createStatement(name: string, layout: Layout, location: string): string {
  const reading = Object.entries(layout.properties).filter(([key]) => !BOOKKEEPING.test(key));
  const all = listOf([...reading, ...Object.entries(LEAVES_FILES)]);
  return [
    `CREATE EXTERNAL TABLE ${name} (${declarationsOf(layout.columns)})`,
    `PARTITIONED BY (${PLACE} int)`,
    `ROW FORMAT SERDE ${hiveLiteral(layout.serde)} WITH SERDEPROPERTIES ${all}`,
    `STORED AS INPUTFORMAT ${hiveLiteral(layout.inputFormat)}`,
    `OUTPUTFORMAT ${hiveLiteral(layout.outputFormat)}`,
    `LOCATION ${location} TBLPROPERTIES ${all}`,
  ].join(' ');
}

function listOf(properties: [string, string][]): string {
  return `(${properties.map((pair) => pair.map(hiveLiteral).join(' = ')).join(', ')})`;
}

function namesOf(columns: readonly Column[]): string {
  return columns.map(({ name }) => quoteName(name)).join(', ');
}

export function declarationsOf(columns: readonly Column[]): string {
  // A struct's field may be named by a reserved word.
  const quoteFields = (type: string): string => type.replaceAll(/(?<=[<,]) ?(\w+):/g, '`$1`:');
  return columns.map(({ name, type }) => `${quoteName(name)} ${quoteFields(type)}`).join(', ');
}

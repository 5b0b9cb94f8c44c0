import type { SessionOptions } from '../../hive/index.ts';
import type { Memory } from '../../webhdfs/put.ts';
import type { TextFormat } from './delimited.ts';

/** What a task asks of a load, and what the load needs of the task. */
export interface Load extends Memory {
  /** HDFS files, folders and globs. */
  source: readonly string[];
  /** Without it, the source is in the table's own format. */
  sourceFormat?: (Pick<TextFormat, 'delimiter' | 'header' | 'quote'> & OptionalFormat) | undefined;
  /** The table's columns that the source holds. Null stands for a field to leave out. */
  columns?: readonly (string | null)[] | undefined;
  table: string;
  partition: Record<string, string | number>;
  allowEmpty: boolean;
  stagingDir: string;
  /** The same for every try of this load, and for no other load. */
  key: string;
  session: SessionOptions;
  signal: AbortSignal;
}

interface OptionalFormat {
  nullValue?: string | undefined;
  encoding?: string | undefined;
}

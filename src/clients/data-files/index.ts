import type { Footer, ReadRange } from './footer.ts';

export { readAvroFields } from './avro.ts';
export type { Footer, ReadRange } from './footer.ts';

/**
 * The number of rows and the columns of a file, from one or two reads of its end. It rejects with
 * a sentence that does not name the file, or with the error of `read`.
 */
export async function readFooter(
  format: 'parquet' | 'orc',
  size: number,
  read: ReadRange,
): Promise<Footer> {
  return format === 'parquet'
    ? (await import('./parquet.ts')).readParquetFooter(size, read)
    : (await import('./orc.ts')).readOrcFooter(size, read);
}

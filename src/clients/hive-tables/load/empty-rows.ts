import { Readable } from 'node:stream';
import { createGunzip, type Gunzip } from 'node:zlib';
import type { WebHdfs } from '../../webhdfs/index.ts';
import type { Table } from '../describe.ts';
import { emptyRowPattern, type TextFormat } from './delimited.ts';
import { COMPRESSED } from './signatures.ts';
import type { Rewrite } from './staging.ts';
import { skippedLines } from './storage.ts';

/** For a table that reads the files itself, and would take each empty row for one of NULLs. */
export function withoutEmptyRows(hdfs: WebHdfs, table: Table, format: TextFormat): Rewrite {
  const { header, footer } = skippedLines(table);
  if (header > 1 || footer > 0) {
    throw new Error(
      `The source has empty rows. ${table.name} skips lines by their number, so take them out first.`,
    );
  }
  const empty = new RegExp(`^(\xef\xbb\xbf)?${emptyRowPattern(format)}$`);
  async function* kept(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    // One character for each byte leaves every encoding as it is.
    const bytesOf = (lines: string[]): Buffer =>
      Buffer.from(lines.map((line) => (empty.test(line) ? '' : `${line}\n`)).join(''), 'latin1');
    let open = '';
    for await (const chunk of chunks) {
      const lines = chunk.toString('latin1').split('\n');
      lines[0] = open + lines[0];
      open = lines.pop() ?? '';
      yield bytesOf(lines);
    }
    yield bytesOf([open]);
  }

  return (file) => {
    const isGzip = file.path.endsWith('.gz');
    if (COMPRESSED.test(file.path) && !isGzip) {
      throw new Error(`The source has empty rows, which cannot be taken out of ${file.path}.`);
    }
    const read = (): AsyncIterable<Buffer> =>
      isGzip ? Readable.from(hdfs.read(file)).compose<Gunzip>(createGunzip()) : hdfs.read(file);
    return { source: { size: undefined, open: () => kept(read()) }, extension: '' };
  };
}

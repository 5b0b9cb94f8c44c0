import { posix } from 'node:path';
import type { Entry, WebHdfs } from '../../webhdfs/index.ts';
import type { FileFormat } from './storage.ts';

// Tells a file of the wrong kind by its first bytes, for a clearer message than the server's.

const SIGNATURES: Record<string, string[]> = {
  parquet: ['PAR1'],
  orc: ['ORC'],
  avro: ['Obj\x01'],
  sequence: ['SEQ'],
  rc: ['RCF\x01'],
  gzip: ['\x1f\x8b'],
  zip: ['PK\x03\x04'],
  'utf-16': ['\xff\xfe', '\xfe\xff'],
};

const NAMES: Record<string, string> = {
  text: 'text',
  parquet: 'Parquet',
  orc: 'ORC',
  avro: 'Avro',
  sequence: 'a SequenceFile',
  rc: 'an RCFile',
  gzip: 'gzip',
  zip: 'a ZIP archive or an Excel workbook',
  'utf-16': 'UTF-16 text',
};

const CURES: Record<string, string> = {
  text: ' To convert delimited text, describe it in sourceFormat.',
  gzip: ' Hadoop unpacks it only if its name ends with .gz.',
  zip: ' Unpack it, or save it as CSV.',
  'utf-16': ' Save it as UTF-8.',
};

/** Hadoop picks the codec of a text file by these. */
export const COMPRESSED = /\.(gz|bz2|deflate|snappy|lz4|zst|lzo)$/;

const HEAD_BYTES = 512;

function kindOf(head: string): string {
  const isStart = (signature: string): boolean => head.startsWith(signature);
  const [kind = 'text'] = Object.entries(SIGNATURES).find(([, all]) => all.some(isStart)) ?? [];
  // A line of text may start with the letters of a signature, but has no zero byte.
  return /^(parquet|orc|sequence)$/.test(kind) && !head.includes('\0') ? 'text' : kind;
}

export async function refuseOtherKind(
  hdfs: WebHdfs,
  file: Entry,
  expected: { format: FileFormat; table: string; hasSourceFormat: boolean },
): Promise<void> {
  const { format, table } = expected;
  if (format === 'other' || file.length === 0) return;
  const head = (await hdfs.readRange(file, 0, HEAD_BYTES)).toString('latin1');
  const kind = kindOf(head);
  const isGzipText = kind === 'gzip' && posix.extname(file.path) === '.gz';
  const isTextual = kind === 'text' || isGzipText;
  if (format === 'text' ? isTextual : head.startsWith(SIGNATURES[format]?.[0] ?? '')) return;
  // Older RCFiles start as a SequenceFile does.
  if (format === 'rc' && kind === 'sequence') return;

  const wanted = expected.hasSourceFormat
    ? 'sourceFormat describes text'
    : `${table} is stored as ${NAMES[format]}`;
  const found = isTextual ? 'text' : kind;
  throw new Error(`${file.path} is ${NAMES[found]}, but ${wanted}.${CURES[found] ?? ''}`);
}

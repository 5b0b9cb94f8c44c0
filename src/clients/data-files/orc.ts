import { inflateRawSync } from 'node:zlib';
import { decompressLz4Raw, decompressSnappy, decompressZstd } from 'hyparquet-compressors';
import { PbfReader } from 'pbf';
import {
  type Footer,
  FooterError,
  footerTooLarge,
  MAX_FOOTER_BYTES,
  notOfFormat,
  parseFooter,
  type ReadRange,
  readTail,
  structOf,
} from './footer.ts';

// A file ends with its footer, a postscript, and one byte for the postscript's length. The first
// two are Protocol Buffers messages, with the field numbers of ORC's orc_proto.proto.

const FORMAT = 'ORC';
const CHUNK_HEADER_BYTES = 3;

// In the order of their numbers in a file.
const CODECS = ['NONE', 'ZLIB', 'SNAPPY', 'LZO', 'LZ4', 'ZSTD', 'BROTLI'];
const KINDS = [
  ...['boolean', 'tinyint', 'smallint', 'int', 'bigint', 'float', 'double', 'string', 'binary'],
  ...['timestamp', 'array', 'map', 'struct', 'uniontype', 'decimal', 'date', 'varchar', 'char'],
  ...['timestamp with local time zone', 'geometry', 'geography'],
];

const DECOMPRESSORS: Record<string, (chunk: Buffer, blockSize: number) => Uint8Array> = {
  ZLIB: (chunk) => inflateRawSync(chunk, { maxOutputLength: MAX_FOOTER_BYTES }),
  // Snappy's data starts with its full length.
  SNAPPY: (chunk, blockSize) =>
    decompressSnappy(chunk, Math.min(new PbfReader(chunk).readVarint(), blockSize)),
  // The last chunk comes back padded with zeros, at which the message's reader stops.
  LZ4: decompressLz4Raw,
  ZSTD: (chunk) => decompressZstd(chunk),
};

interface Postscript {
  /** Of the postscript and the byte after it. */
  length: number;
  footerLength: number;
  codec: string;
  blockSize: number;
}

interface OrcType {
  kind: number;
  /** Positions in the footer's list of types. */
  children: number[];
  names: string[];
  precision: number;
  scale: number;
}

function parsePostscript(tail: Buffer): Postscript {
  if (tail.subarray(-4, -1).toString('latin1') !== 'ORC') throw notOfFormat(FORMAT);
  const length = tail.at(-1)! + 1;
  return new PbfReader(tail.subarray(-length, -1)).readFields(
    (field, postscript, reader) => {
      if (field === 1) postscript.footerLength = reader.readVarint();
      if (field === 2) postscript.codec = CODECS[reader.readVarint()] ?? 'an unknown codec';
      if (field === 3) postscript.blockSize = Math.min(reader.readVarint(), MAX_FOOTER_BYTES);
    },
    { length, footerLength: 0, codec: 'NONE', blockSize: 256 * 1024 },
  );
}

function decompress(bytes: Buffer, { codec, blockSize }: Postscript): Buffer {
  if (codec === 'NONE') return bytes;
  const decompressChunk = DECOMPRESSORS[codec];
  if (!decompressChunk) {
    const known = Object.keys(DECOMPRESSORS).join(', ');
    throw new FooterError(`It is compressed with ${codec}. Write it with one of ${known}.`);
  }
  const chunks: Uint8Array[] = [];
  for (let at = 0, total = 0; at < bytes.length;) {
    // Twice the chunk's length, plus one if it was left uncompressed.
    const header = bytes.readUIntLE(at, CHUNK_HEADER_BYTES);
    const start = at + CHUNK_HEADER_BYTES;
    at = start + (header >> 1);
    const stored = bytes.subarray(start, at);
    const chunk = header & 1 ? stored : decompressChunk(stored, blockSize);
    total += chunk.length;
    if (total > MAX_FOOTER_BYTES) throw footerTooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const parseType = (message: PbfReader): OrcType =>
  message.readMessage<OrcType>(
    (field, type, reader) => {
      if (field === 1) type.kind = reader.readVarint();
      if (field === 2) reader.readPackedVarint(type.children);
      if (field === 3) type.names.push(reader.readString());
      if (field === 5) type.precision = reader.readVarint();
      if (field === 6) type.scale = reader.readVarint();
    },
    { kind: 0, children: [], names: [], precision: 38, scale: 10 },
  );

/** The types are a tree, listed with each parent before its children. */
function columnsOf(types: OrcType[]): Footer['columns'] {
  let next = 1;
  const fieldsOf = ({ children, names }: OrcType): Footer['columns'] =>
    children.map((position, at) => {
      if (position !== next++) throw new Error('the types are out of order');
      return { name: names[at] ?? '', type: spell(types[position]!) };
    });

  function spell(type: OrcType): string {
    const kind = KINDS[type.kind] ?? 'unknown';
    const fields = fieldsOf(type);
    if (kind === 'struct') return structOf(fields);
    if (kind === 'decimal') return `decimal(${type.precision},${type.scale})`;
    if (kind === 'char' || kind === 'varchar') return 'string';
    return fields.length ? `${kind}<${fields.map((field) => field.type).join(',')}>` : kind;
  }

  if (KINDS[types[0]!.kind] !== 'struct') {
    throw new FooterError('It holds single values, not rows with columns.');
  }
  return fieldsOf(types[0]!);
}

export async function readOrcFooter(size: number, read: ReadRange): Promise<Footer> {
  const tail = await readTail(FORMAT, size, read, (lastBytes) => {
    const { length, footerLength } = parsePostscript(lastBytes);
    return length + footerLength;
  });
  return parseFooter(FORMAT, () => {
    const postscript = parsePostscript(tail);
    const bytes = decompress(tail.subarray(0, postscript.footerLength), postscript);
    const { rows, types } = new PbfReader(bytes).readFields(
      (field, footer, reader) => {
        if (field === 4) footer.types.push(parseType(reader));
        if (field === 6) footer.rows = reader.readVarint();
      },
      { rows: 0, types: [] as OrcType[] },
    );
    return { rows, columns: columnsOf(types) };
  });
}

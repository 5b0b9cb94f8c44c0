export type ReadRange = (offset: number, length: number) => Promise<Buffer>;

export interface Footer {
  rows: number;
  /** The top-level columns, in the file's order and spelling, with types as DESCRIBE gives them. */
  columns: { name: string; type: string }[];
}

const MIB = 1024 * 1024;
/** A parsed footer takes many times its size in the worker's memory. */
export const MAX_FOOTER_BYTES = 16 * MIB;
/** Enough for nearly every footer. */
const FIRST_READ_BYTES = 64 * 1024;

/** Why a file was refused, in words for the user. */
export class FooterError extends Error {}

export const notOfFormat = (format: string): Error =>
  new FooterError(`It does not end as ${format} files do: it is cut short, or of another format.`);

export const footerTooLarge = (): Error =>
  new FooterError(`Its footer is over ${MAX_FOOTER_BYTES / MIB} MiB. Write smaller files.`);

/** Runs a parser, whose own errors mean nothing to a user. */
export function parseFooter<T>(format: string, parse: () => T): T {
  try {
    return parse();
  } catch (cause) {
    if (cause instanceof FooterError) throw cause;
    throw new FooterError(`Its ${format} footer is damaged. Write the file again.`, { cause });
  }
}

async function readExactly(read: ReadRange, offset: number, length: number): Promise<Buffer> {
  const bytes = await read(offset, length);
  if (bytes.length !== length) throw new FooterError('Its size changed while it was being read.');
  return bytes;
}

/** The end of a file, as long as `lengthOf` says after seeing the last bytes. */
export async function readTail(
  format: string,
  size: number,
  read: ReadRange,
  lengthOf: (lastBytes: Buffer) => number,
): Promise<Buffer> {
  if (size === 0) throw new FooterError(`It has no bytes, so no ${format} footer.`);
  const start = Math.max(0, size - FIRST_READ_BYTES);
  const lastBytes = await readExactly(read, start, size - start);
  const length = parseFooter(format, () => lengthOf(lastBytes));
  if (length > size) throw notOfFormat(format);
  if (length > MAX_FOOTER_BYTES) throw footerTooLarge();
  if (length <= lastBytes.length) return lastBytes.subarray(-length);
  const rest = await readExactly(read, size - length, length - lastBytes.length);
  return Buffer.concat([rest, lastBytes]);
}

export const structOf = (fields: Footer['columns']): string =>
  `struct<${fields.map(({ name, type }) => `${name}:${type}`).join(',')}>`;

import type { ReadRange } from './footer.ts';

const HEADER_BYTES = 1024 * 1024;
const KEY = 'avro.schema';

/** The names of the fields of an Avro file's records, from the schema in its header. */
export async function readAvroFields(read: ReadRange): Promise<string[]> {
  const header = await read(0, HEADER_BYTES);
  let at = header.indexOf(KEY) + KEY.length;
  // The schema's length comes first: doubled, in groups of seven bits, the lowest first.
  let doubled = 0;
  for (let weight = 1, byte = 0x80; byte & 0x80; weight *= 128) {
    byte = header[at++] ?? 0;
    doubled += (byte & 0x7f) * weight;
  }
  try {
    const schema = JSON.parse(header.toString('utf8', at, at + doubled / 2)) as {
      fields: { name: string }[];
    };
    return schema.fields.map(({ name }) => name);
  } catch (cause) {
    throw new Error('It has no schema of Avro records within its first 1 MiB.', { cause });
  }
}

import { parquetMetadata, parquetSchema, type SchemaElement, type SchemaTree } from 'hyparquet';
import {
  type Footer,
  FooterError,
  notOfFormat,
  parseFooter,
  type ReadRange,
  readTail,
  structOf,
} from './footer.ts';

const FORMAT = 'Parquet';
/** A file ends with its footer's length and `PAR1`, four bytes each. */
const TRAILER_BYTES = 8;

const PHYSICAL_TYPES: Record<string, string> = {
  BOOLEAN: 'boolean',
  INT32: 'int',
  INT64: 'bigint',
  INT96: 'timestamp',
  FLOAT: 'float',
  DOUBLE: 'double',
  BYTE_ARRAY: 'binary',
  FIXED_LEN_BYTE_ARRAY: 'binary',
};

const ANNOTATED_TYPES: Record<string, string> = {
  STRING: 'string',
  UTF8: 'string',
  ENUM: 'string',
  JSON: 'string',
  INT_8: 'tinyint',
  INT_16: 'smallint',
  INT_32: 'int',
  INT_64: 'bigint',
  UINT_8: 'smallint',
  UINT_16: 'int',
  UINT_32: 'bigint',
  UINT_64: 'decimal(20,0)',
  TIMESTAMP_MILLIS: 'timestamp',
  TIMESTAMP_MICROS: 'timestamp',
  NULL: 'void',
};

/** Newer writers annotate a column with a logical type, and older ones with a converted type. */
function annotation({
  logical_type: logical,
  converted_type: converted,
}: SchemaElement): string | undefined {
  if (logical?.type === 'INTEGER') return `${logical.isSigned ? '' : 'U'}INT_${logical.bitWidth}`;
  if (logical?.type === 'TIMESTAMP') return `TIMESTAMP_${logical.unit}`;
  return logical?.type ?? converted;
}

function primitiveType(element: SchemaElement): string {
  const name = annotation(element);
  if (name === 'DECIMAL') {
    const { precision, scale } =
      element.logical_type?.type === 'DECIMAL' ? element.logical_type : element;
    return `decimal(${precision},${scale ?? 0})`;
  }
  if (name) return ANNOTATED_TYPES[name] ?? name.toLowerCase();
  const type = PHYSICAL_TYPES[element.type!];
  if (!type) throw new Error(`unknown physical type of ${element.name}`);
  return type;
}

/** In the two-level lists of older writers, the repeated field is the element itself. */
function elementType(list: SchemaTree): string {
  const repeated = list.children[0]!;
  const { name } = repeated.element;
  const isElement =
    repeated.children.length !== 1 ||
    repeated.children[0]!.element.repetition_type === 'REPEATED' ||
    name === 'array' ||
    name === `${list.element.name}_tuple`;
  return isElement ? valueType(repeated) : fieldType(repeated.children[0]!);
}

function valueType(node: SchemaTree): string {
  if (node.element.type) return primitiveType(node.element);
  const name = annotation(node.element);
  if (name === 'LIST') return `array<${elementType(node)}>`;
  if (name === 'MAP' || name === 'MAP_KEY_VALUE') {
    const [key, value] = node.children[0]!.children;
    return `map<${fieldType(key!)},${value ? fieldType(value) : 'void'}>`;
  }
  return name?.toLowerCase() ?? structOf(fieldsOf(node));
}

const fieldType = (node: SchemaTree): string =>
  node.element.repetition_type === 'REPEATED' ? `array<${valueType(node)}>` : valueType(node);

const fieldsOf = ({ children }: SchemaTree): Footer['columns'] =>
  children.map((child) => ({ name: child.element.name, type: fieldType(child) }));

function tailLength(lastBytes: Buffer): number {
  const magic = lastBytes.subarray(-4).toString('latin1');
  if (magic === 'PARE') throw new FooterError('Its footer is encrypted, and cannot be read.');
  if (magic !== 'PAR1' || lastBytes.length < TRAILER_BYTES) throw notOfFormat(FORMAT);
  return lastBytes.readUInt32LE(lastBytes.length - TRAILER_BYTES) + TRAILER_BYTES;
}

export async function readParquetFooter(size: number, read: ReadRange): Promise<Footer> {
  const tail = await readTail(FORMAT, size, read, tailLength);
  return parseFooter(FORMAT, () => {
    const metadata = parquetMetadata(tail, { geoparquet: false });
    // Readers go by the row groups, whatever total the footer states.
    const rows = metadata.row_groups.reduce((sum, group) => sum + group.num_rows, 0n);
    return { rows: Number(rows), columns: fieldsOf(parquetSchema(metadata)) };
  });
}

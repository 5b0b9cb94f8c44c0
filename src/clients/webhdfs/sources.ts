import { access, constants, open, stat } from 'node:fs/promises';
import { messageOf } from '../../core/errors.ts';
import { codeOf } from '../network-faults.ts';
import type { Entry, WebHdfs } from './client.ts';

const CHUNK_BYTES = 1024 * 1024;

export interface Source {
  /** Known only for bytes that can be read again from the start, for another try. */
  size: number | undefined;
  /** Of a local file. */
  mode?: number;
  /** A chunk may be overwritten once the next is asked for. */
  open(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

export function textSource(text: string): Source {
  const bytes = Buffer.from(text);
  return { size: bytes.length, open: () => [bytes] };
}

/** Bytes or text of unknown length, which can be read once. */
export function streamSource(chunks: AsyncIterable<Buffer | string>): Source {
  return {
    size: undefined,
    async *open() {
      for await (const chunk of chunks)
        yield typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    },
  };
}

export function hdfsSource(hdfs: WebHdfs, file: Entry): Source {
  return { size: file.length, open: () => hdfs.read(file) };
}

export async function fileSource(path: string): Promise<Source> {
  const stats = await access(path, constants.R_OK)
    .then(() => stat(path))
    .catch((cause: unknown) => {
      const reason =
        codeOf(cause) === 'ENOENT' ? 'it does not exist on this node' : messageOf(cause);
      throw new Error(`Cannot read the local file ${path}: ${reason}.`, { cause });
    });
  if (!stats.isFile()) throw new Error(`The local path ${path} is not a regular file.`);
  const { size, mode } = stats;
  return { size, mode, open: () => readExactly(path, size) };
}

/**
 * The last chunk is held back until the size is confirmed, so a changed file never completes. Two
 * buffers take turns, since fresh ones cost a third of an upload's processor time.
 */
async function* readExactly(path: string, size: number): AsyncGenerator<Buffer> {
  const length = Math.min(size + 1, CHUNK_BYTES);
  let [next, other] = [Buffer.alloc(length), Buffer.alloc(length)];
  let read = 0;
  let held: Buffer | undefined;
  const file = await open(path);
  try {
    for (;;) {
      const { bytesRead } = await file.read(next);
      read += bytesRead;
      if (bytesRead === 0 || read > size) break;
      if (held) yield held;
      held = next.subarray(0, bytesRead);
      [next, other] = [other, next];
    }
  } finally {
    await file.close();
  }
  if (read !== size) throw new Error(`${path} changed size while it was being read`);
  if (held) yield held;
}

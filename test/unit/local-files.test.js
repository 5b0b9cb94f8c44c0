import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeNewFile } from '../../dist/src/clients/local-files.js';
import { project } from '../support.js';

const MIB = 1024 * 1024;

test('a new file holds its chunks in order, however small or large they are', async () => {
  const { dir } = project();
  const size = fc.oneof(fc.nat(100), fc.nat(MIB), fc.constantFrom(MIB, 5 * MIB));
  let files = 0;
  const property = fc.asyncProperty(fc.array(size, { maxLength: 20 }), async (sizes) => {
    const sent = createHash('md5');
    async function* content() {
      for (const [at, length] of sizes.entries()) {
        const chunk = at % 3 === 2 ? 'é'.repeat(length / 2) : Buffer.alloc(length, at);
        sent.update(chunk);
        yield chunk;
      }
    }
    const path = join(dir, `${(files += 1)}`);
    await writeNewFile(path, content());
    expect(createHash('md5').update(readFileSync(path)).digest('hex')).toBe(sent.digest('hex'));
  });
  await fc.assert(property, { seed: 8, numRuns: 10, examples: [[Array(1100).fill(65_536)]] });
});

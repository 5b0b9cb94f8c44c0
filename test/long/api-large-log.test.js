import { expect, test } from 'vitest';
import { client, sharedApi } from '../integration/api/support.js';

// With 汉 in each line, the log would take 100 MB as one text.
const work = sharedApi({
  chatty: { tasks: `bash('work', "seq -f '汉 %046.0f.' 1000000");` },
});

test('a log that is larger than the heap is read, searched and downloaded', async () => {
  const log = `${await work.start('chatty')}/tasks/work/log`;
  await work.untilRuns('chatty', ['success']);
  const { url } = await work.serve([], { env: { NODE_OPTIONS: '--max-old-space-size=80' } });
  const admin = client(url, work.admin.headers);

  const { text } = await admin.send(`GET ${log}/download`);
  expect(text.length).toBeGreaterThan(50_000_000);
  expect((await admin.get(log)).text).toBe(text.slice(-100_000));
  const { matches, hasMore } = await admin.get(`${log}/search?q=777.`);
  expect([matches.length, hasMore]).toEqual([1000, false]);
  expect(matches.at(-1).at).toBe(text.lastIndexOf('777.'));
});

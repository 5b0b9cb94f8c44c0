import { resolve } from 'node:path';
import { z } from 'zod';
import { defineOperator } from '../src/authoring/index.ts';
import { ResultText, stopHiveJob, streamHiveScript } from '../src/clients/hive/index.ts';
import { publishLocally, writeNewFile } from '../src/clients/local-files.ts';
import { type Entry, publish, putMemory, streamSource } from '../src/clients/webhdfs/index.ts';
import { hdfsConnId, withHdfs } from './hdfs-options.ts';
import {
  SCRIPT_CODE_OPTIONS,
  SCRIPT_TEXT_OPTIONS,
  scriptOptions,
  scriptRequest,
} from './hive-options.ts';

const filePath = z
  .string()
  .min(1)
  .refine((path) => !path.endsWith('/'), "must end with the file's name, not with /")
  .optional();

/**
 * Writes the rows of a script's last statement, however many, to a file on the worker or in HDFS,
 * so that no reader sees half of it. Its result is `{ path, rows }`.
 */
export const HiveExportOperator = defineOperator({
  type: 'HiveExportOperator',
  options: z
    .object({
      ...scriptOptions.shape,
      localPath: filePath.describe(
        "The file on the worker. A relative path starts at the DAG file's folder.",
      ),
      remotePath: filePath.describe('The file in HDFS, in place of localPath.'),
      overwrite: z
        .boolean()
        .default(false)
        .describe('Whether to replace a file that exists. Default: false.'),
      format: z.enum(['csv', 'jsonl']).default('csv').describe('The format. Default: csv.'),
      delimiter: z
        .string()
        .regex(/^[^"\r\n]$/u, 'must be one character, and neither a quote nor a line break')
        .default(',')
        .describe('What separates the fields of CSV. Default: a comma.'),
      outputHeader: z
        .boolean()
        .default(true)
        .describe("Whether CSV starts with the columns' names. Default: true."),
      fetchSize: z
        .int()
        .min(1)
        .max(10_000)
        .default(1000)
        .describe('The most rows to fetch at once. Default: 1000.'),
      hdfsConnId,
    })
    .refine(
      ({ localPath, remotePath }) => (localPath === undefined) !== (remotePath === undefined),
      'give either "localPath" or "remotePath"',
    ),
  templated: [...SCRIPT_TEXT_OPTIONS, 'localPath', 'remotePath', 'hdfsConnId'],
  scripts: SCRIPT_CODE_OPTIONS,

  async execute(options, context) {
    const { localPath, remotePath = '', overwrite } = options;
    const { checkpoint, log } = context;
    const request = await scriptRequest(options, context);
    const exportTo = <T>(write: (text: ResultText) => Promise<T>): Promise<T> =>
      streamHiveScript(...request, async (result) => {
        const text = new ResultText(result, options);
        const written = await write(text);
        // A try that finds the file in place runs no query, and still needs the count.
        await checkpoint.set('rows', text.rows);
        return written;
      });

    async function toWorker(path: string): Promise<string> {
      await publishLocally(path, checkpoint, (existing) => {
        if (existing?.isFolder) throw new Error(`${path} is a folder, and is never replaced.`);
        if (existing && !overwrite) {
          throw new Error(
            `${path} already exists on this node. To replace it, set overwrite: true.`,
          );
        }
        return { write: (partial, mode) => exportTo((text) => writeNewFile(partial, text, mode)) };
      });
      return path;
    }
    const toHdfs = (): Promise<string> =>
      withHdfs(context, options.hdfsConnId, async (hdfs) => {
        const path = hdfs.resolve(remotePath);
        const write = (upload: string, access: { mode?: number }): Promise<Entry> =>
          exportTo((text) => hdfs.create(upload, streamSource(text), access));
        await publish(hdfs, path, write, { overwrite, ...(await putMemory(context, 'put')) });
        return path;
      });

    const path = await (localPath ? toWorker(resolve(context.dagDir, localPath)) : toHdfs());
    const rows = Number(await checkpoint.get('rows'));
    log(`Wrote ${rows} rows to ${path}.`);
    return { path, rows };
  },
  stop: stopHiveJob,
});

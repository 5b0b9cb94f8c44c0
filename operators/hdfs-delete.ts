import { z } from 'zod';
import { defineOperator, textList } from '../src/authoring/index.ts';
import { remove } from '../src/clients/webhdfs/index.ts';
import { hdfsConnId, withHdfs } from './hdfs-options.ts';

/**
 * Deletes files or folders from HDFS, to the trash where the cluster keeps one. A missing path is no
 * fault, but one that looks like the work of an empty template is refused. Its result is how many
 * paths it deleted.
 */
export const HdfsDeleteOperator = defineOperator({
  type: 'HdfsDeleteOperator',
  options: z.object({
    path: textList.describe('An absolute path without a final /, or a list of them.'),
    recursive: z
      .boolean()
      .default(false)
      .describe('Whether to delete a folder that is not empty. Default: false.'),
    allowGlob: z
      .boolean()
      .default(false)
      .describe('Whether a path may be a Hadoop glob. Default: false.'),
    skipTrash: z
      .boolean()
      .default(false)
      .describe('Whether to delete for good, bypassing the trash. Default: false.'),
    hdfsConnId,
  }),
  templated: ['path', 'hdfsConnId'],

  execute: ({ path, hdfsConnId, ...removal }, context) =>
    withHdfs(context, hdfsConnId, async (hdfs) => {
      const deleted = await remove(hdfs, path, { ...removal, log: context.log });
      if (deleted === 0) context.log(`There was nothing at ${path.join(' or ')}.`);
      return deleted;
    }),
});

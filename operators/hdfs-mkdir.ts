import { z } from 'zod';
import { defineOperator } from '../src/authoring/index.ts';
import { hdfsConnId, withHdfs } from './hdfs-options.ts';

/** Makes a folder in HDFS, with its parents, unless it exists. Its result is the folder's path. */
export const HdfsMkdirOperator = defineOperator({
  type: 'HdfsMkdirOperator',
  options: z.object({
    path: z.string().min(1).describe('The folder.'),
    permission: z
      .string()
      .regex(/^[01]?[0-7]{3}$/, "must be octal text, such as '775'")
      .optional()
      .describe(
        "For the folders that it makes, in octal, such as '775'. Default: as with hdfs dfs -mkdir, usually '755'.",
      ),
    hdfsConnId,
  }),
  templated: ['path', 'hdfsConnId'],

  execute: ({ path, permission, hdfsConnId }, context) =>
    withHdfs(context, hdfsConnId, async (hdfs) => {
      const folder = hdfs.resolve(path);
      await hdfs.mkdirs(folder, permission);
      return folder;
    }),
});

import { z } from 'zod';
import { defineSensor } from '../src/authoring/index.ts';
import { isVisible, obstacleToEmpty } from '../src/clients/webhdfs/index.ts';
import { checkFiles, expectationOf, hdfsPaths, lookAtHdfs, sharedOptions } from './hdfs-check.ts';

/**
 * Waits for a folder to hold complete files or, with `beEmpty`, to exist and hold no data. Its
 * result is the paths of the files.
 */
export const HdfsFolderSensor = defineSensor({
  type: 'HdfsFolderSensor',
  options: z
    .object({
      filepath: hdfsPaths.describe('A folder or a Hadoop glob of folders, or a list of them.'),
      beEmpty: z.boolean().default(false).describe('Wait for it to be empty. Default: false.'),
      ...sharedOptions.shape,
    })
    .refine(
      ({ beEmpty, minFiles, fileSize, successMarker, stableFor }) =>
        !(beEmpty && (minFiles > 1 || fileSize || successMarker || stableFor)),
      '"beEmpty" cannot go with "minFiles", "fileSize", "successMarker" or "stableFor"',
    ),
  templated: ['filepath', 'successMarker', 'hdfsConnId'],

  check({ beEmpty, ...options }, context) {
    if (!beEmpty) {
      return checkFiles(options, context, {
        inFolder: true,
        wanted: 'file',
        isData: (entry) => !entry.isFolder && isVisible(entry),
      });
    }
    return lookAtHdfs(context, options.hdfsConnId, async (hdfs) => {
      for (const path of options.filepath) hdfs.resolve(path);
      for (const path of options.filepath) {
        const note = await obstacleToEmpty(hdfs, path, expectationOf(options));
        if (note) return { done: false, note };
      }
      return { done: true, result: [] };
    });
  },
});

import { rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { dagFile } from '../../support.js';
import { peakMegabytesOf } from '../footprint.js';
import { serve, timeInService, withProject } from '../howdah.js';
import { withSandbox } from '../sandbox.js';
import { medians, secondsOf } from '../timing.js';

const FILES = {
  'dags/put.ts': dagFile(
    'put',
    `new HdfsPutOperator({ dag, taskId: 'put', localPath: '../sent', remotePath: '/big', overwrite: true });`,
  ),
  'dags/get.ts': dagFile(
    'get',
    `new HdfsGetOperator({ dag, taskId: 'get', remotePath: '/big', localPath: '../received' });`,
  ),
};

/** Otherwise each would pay for writing out what the one before left in the page cache. */
const onIdleDisk = (measure) => () => execa('sync').then(measure);

async function measure(work, webhdfsUrl) {
  const [sent, received] = ['sent', 'received'].map((name) => join(work.dir, name));
  const curl = (operation, ...args) =>
    secondsOf(() => {
      const url = `${webhdfsUrl}/webhdfs/v1/big?user.name=${userInfo().username}&op=${operation}`;
      return execa('curl', ['--fail', '--silent', '--location', '--noproxy', '*', ...args, url]);
    });
  /** Each download is compared with what was sent, and leaves nothing for the next to wait on. */
  const checked = (download) => async () => {
    const seconds = await download();
    await execa('cmp', [sent, received]);
    rmSync(received);
    return seconds;
  };
  const { pid } = await serve(work);
  async function transfer(megabytes) {
    await execa('dd', [
      'if=/dev/urandom',
      `of=${sent}`,
      'bs=1M',
      `count=${megabytes}`,
      'conv=fsync',
    ]);
    let times;
    const peak = await peakMegabytesOf([pid], async () => {
      times = await medians(5, {
        curlPut: onIdleDisk(() => curl('CREATE&overwrite=true', '--upload-file', sent)),
        put: onIdleDisk(() => timeInService(work, { name: 'put', tasks: 1 })),
        curlGet: onIdleDisk(checked(() => curl('OPEN', '--output', received))),
        get: onIdleDisk(checked(() => timeInService(work, { name: 'get', tasks: 1 }))),
      });
    });
    return { ...times, peak };
  }
  return { small: await transfer(128), large: await transfer(1024) };
}

export async function* transfer() {
  const { small, large } = await withSandbox(({ env, webhdfsUrl }) =>
    withProject({ files: FILES, env }, (work) => measure(work, webhdfsUrl)),
  );
  yield { name: 'transfer: to HDFS', howdah: large.put, floor: large.curlPut, floors: 1.3 };
  yield { name: 'transfer: from HDFS', howdah: large.get, floor: large.curlGet, floors: 1.3 };
  yield { name: 'transfer: peak memory', unit: 'MB', howdah: large.peak, most: 1.25 * small.peak };
}

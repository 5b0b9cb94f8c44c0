import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Member } from '../../store/workers.ts';
import { endFamily, signalProcess } from './family.ts';
import { bootId, pidSpace, readProcess } from './process-table.ts';

function birthOf(pid: number): string | null {
  const info = readProcess(pid);
  return info ? `${bootId()} ${info.startTick}` : null;
}

export type Identity = Pick<Member, 'id' | 'host' | 'pid' | 'birth'>;

/** A new identity for this process. The id is fit for the name of an environment variable. */
export function identify(): Identity {
  const { pid } = process;
  return { id: randomBytes(8).toString('hex'), host: hostname(), pid, birth: birthOf(pid) };
}

export const thisMachine = {
  hasExited({ host, pid, birth, place }: Member): boolean {
    if (host !== hostname() || (place !== null && place !== pidSpace())) return false;
    if (!signalProcess(pid, 0)) return true;
    // /proc may hide another user's processes, and then only the lease can tell.
    const hidden = readProcess(1) === undefined;
    return birth !== null && !hidden && birthOf(pid) !== birth;
  },
  endOrphans: (memberId: string): Promise<void> => endFamily({ starter: memberId }),
};

import { join } from 'node:path';
import pRetry from 'p-retry';
import { BundleCache } from '../../bundles/cache.ts';
import { version } from '../../core/version.ts';
import { Loop, type LoopParts } from '../../scheduler/loop.ts';
import { UnreachableError } from '../../store/store.ts';
import type { Member } from '../../store/workers.ts';
import { carry, type CourierParts } from '../../worker/courier.ts';
import { identify, type Identity, thisMachine } from '../../worker/processes/machine.ts';
import { pidSpace } from '../../worker/processes/process-table.ts';
import { Spawner } from '../../worker/processes/spawner.ts';
import { postWarden } from '../../worker/processes/warden.ts';
import { Spares } from '../../worker/runner/spares.ts';
import { Sketches } from '../../worker/sketch/sketches.ts';
import type { Workbench } from '../../worker/turn.ts';
import { Worker } from '../../worker/worker.ts';
import type { Home } from '../home.ts';
import { builtIns } from './built-ins.ts';
import { killOnExit, runnerSetup } from './children.ts';
import { triggerFromTask } from './trigger-from-task.ts';

export interface EngineOptions
  extends
    Pick<Member, 'roles' | 'queues' | 'slots'>,
    Pick<LoopParts, 'onRound' | 'onError' | 'onLeaseLost'> {
  /** For a caller that has started this identity's spawner already. */
  identity?: Identity;
  forcedOnly?: boolean;
  say: CourierParts['say'];
}

/** A scheduler loop and a worker, wired together. Start it with `loop.start`. */
export interface Engine {
  member: Member;
  loop: Loop;
  worker: Worker;
  /** Cuts short whatever still runs, stores the outcomes, and gives up the lease. */
  close(options?: { persistsUntil: AbortSignal }): Promise<void>;
}

export function createEngine(home: Home, options: EngineOptions): Engine {
  const { settings, store, vault } = home;
  const { identity, roles, queues, slots, forcedOnly, say, onLeaseLost, ...listeners } = options;
  const member: Member = {
    ...(identity ?? identify()),
    roles,
    queues,
    slots,
    version,
    lease: settings.lease,
    refuses: [],
    keyId: null,
    subscription: null,
    place: store.queue ? pidSpace() : null,
  };
  const bench: Workbench = {
    store,
    vault,
    builtIns,
    bundles: new BundleCache(store, join(settings.home, 'bundles')),
    runners: new Spares(runnerSetup('runner', settings, member.id)),
    sketchers: new Spares(runnerSetup('sketcher', settings, member.id)),
    sketches: new Sketches(builtIns),
    starter: member.id,
    dagFolder: settings.dagFolder,
    env: settings.env,
    trigger: (request, parent) =>
      triggerFromTask(home, request, parent).finally(() => loop.sweep()),
  };
  const sendAlert: CourierParts['sendAlert'] = async (...alert) =>
    (await import('./send-alert.ts')).sendAlert(...alert);
  const worker: Worker = new Worker({
    bench,
    slots,
    carry: (notice, tools) => carry({ bench, sendAlert, say }, notice, tools),
    onProgress: () => loop.wake(),
  });
  const scope = { owner: roles.includes('foreground') ? member.id : null, forcedOnly };
  const loop = new Loop({
    store,
    member,
    scope,
    hands: worker,
    machine: thisMachine,
    ...listeners,
    onLeaseLost() {
      worker.abortAll('The worker lost touch with the database.');
      onLeaseLost();
    },
  });
  const stopGuarding = killOnExit({ starter: member.id });
  const dismissWarden = store.queue && slots > 0 ? postWarden(member.id) : undefined;
  // Started now, it is ready by the time the first task is.
  if (slots > 0) Spawner.of(member.id);

  async function close({ persistsUntil = AbortSignal.abort() } = {}): Promise<void> {
    await loop.halt();
    worker.abortAll('The worker is shutting down.');
    await worker.idle();
    await Promise.all([bench.runners.close(), bench.sketchers.close()]);
    await pRetry(() => loop.leave(), {
      retries: Infinity,
      maxTimeout: 1000,
      shouldRetry: ({ error }) => error instanceof UnreachableError && !persistsUntil.aborted,
    });
    stopGuarding();
    dismissWarden?.();
  }
  return { member, loop, worker, close };
}

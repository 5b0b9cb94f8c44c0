import { getEventListeners } from 'node:events';
import { createBirpc } from 'birpc';
import type { TaskContext } from '../../authoring/context.ts';
import { logLine } from '../../core/log-line.ts';
import { createContext, type Facts, type Services, type Surroundings } from '../context.ts';
import { createGuard, type Guard } from './guard.ts';
import type { Controls } from './protocol.ts';

interface Tools {
  guarded: Guard;
  contextFor: (facts: Facts) => TaskContext;
}

/** Makes this process a runner: disposable, and the only kind that ever runs a user's code. */
export function serveWorker<Api>(
  luxon: Surroundings['luxon'],
  createApi: (tools: Tools) => Omit<Api, keyof Controls>,
): void {
  const controller = new AbortController();
  // It need only be unique, and Node's crypto takes a while to load.
  const starter = `${process.pid}_${Math.random().toString(36).slice(2)}`;

  function contextFor(facts: Facts): TaskContext {
    const write = (text: string): void => void process.stdout.write(text);
    return createContext(facts, worker, {
      starter,
      luxon,
      env: process.env,
      signal: controller.signal,
      openSink: () => ({ write, end: () => undefined }),
      line: (message) => write(logLine(message, Date.now())),
    });
  }

  const controls: Controls = {
    ping: () => undefined,
    abort(message) {
      const isHeard = getEventListeners(controller.signal, 'abort').length > 0;
      controller.abort(new Error(message));
      return isHeard;
    },
  };
  const api = { ...controls, ...createApi({ guarded: createGuard(), contextFor }) };
  const worker = createBirpc<Services, object>(api, {
    post: (message) => process.send?.(message),
    on: (listener) => process.on('message', listener),
    timeout: -1,
  });

  // Without its worker, nothing that this process does could be recorded.
  process.on('disconnect', () => process.kill(-process.pid, 'SIGKILL'));
}

import { type SelectQueryBuilder, sql } from 'kysely';
import { readAttempt } from '../store/attempts.ts';
import type { Assignment, Capacity, Phase } from '../store/handover.ts';
import { literalLimit } from '../store/literal-limit.ts';
import type { Offer } from '../store/job-queue.ts';
import type { RunReader } from '../store/runs.ts';
import type { Db, Tables, TaskRow } from '../store/tables.ts';
import { blockingPast, findTaskAtEpoch, updateTask } from '../store/tasks.ts';
import { listMembers, type Member } from '../store/workers.ts';
import { moveTasks } from './move-tasks.ts';
import { Occupancy } from './occupancy.ts';
import { offered, withdrawn } from './offers.ts';
import { mayAdvance, owns, type Scope } from './scope.ts';
import { type Room, Vacancies } from './vacancies.ts';

type TaskQuery = SelectQueryBuilder<Tables, 'tasks' | 'runs', TaskRow>;

/** One round of handing work to one worker, inside one transaction. */
export class Dispatch {
  readonly assignments: Assignment[] = [];

  constructor(
    private readonly tx: Db,
    private readonly to: { member: Member; scope: Scope; capacity: Capacity; readRun: RunReader },
    private readonly now: number,
  ) {}

  /** Tasks whose retry delay has passed are decided afresh, since their upstream may have changed. */
  async releaseRetries(): Promise<void> {
    const due = this.#due().where('tasks.state', '=', 'up_for_retry');
    for (const { id } of await due.execute()) {
      const task = await this.#tasks().where('tasks.id', '=', id).executeTakeFirstOrThrow();
      const move = { task, to: 'none', values: { dueAt: null } } as const;
      await moveTasks(this.tx, await this.to.readRun(task.run), [move], this.now);
    }
  }

  /** Checks, polls and stops that are due. These go on while a DAG is paused. */
  resumeWaits({ onlyStops }: { onlyStops: boolean }): Promise<void> {
    const due = this.#due().where('tasks.state', '!=', 'up_for_retry');
    return this.#look(
      onlyStops ? due.where('tasks.stopReason', 'is not', null) : due,
      async (task) => {
        const attempt = await readAttempt(this.tx, task.attempt as number);
        const phase = task.isSensor ? 'check' : task.stopReason ? 'stop' : 'poll';
        await this.#hand(phase, task, attempt, {});
      },
    );
  }

  /** When the next retry, check or poll falls due. In the past when some wait for capacity. */
  async nextDueAt(): Promise<number> {
    const next = await this.#due(Number.MAX_SAFE_INTEGER).limit(literalLimit(1)).executeTakeFirst();
    return next?.dueAt ?? Infinity;
  }

  /** A sensor takes no slot, so no limit on slots applies to it. */
  startSensors(): Promise<void> {
    return this.#look(this.#served(this.#ready(1)), (task) => this.#begin('check', task));
  }

  /** Starts ready tasks in this worker's own slots. */
  startOperators(): Promise<void> {
    const { capacity } = this.to;
    const room: Room = {
      get free() {
        return capacity.slots;
      },
      reserve: () => (capacity.slots -= 1) >= 0,
    };
    const ready = this.#served(this.#ready(0));
    return this.#admit(ready, { room }, (task) => this.#begin('execute', task));
  }

  /** Puts ready tasks on offer, for the free slots of any worker, and returns them. */
  async offerOperators(): Promise<TaskRow[]> {
    const waiting = this.#ready(0).where('offeredAt', 'is', null);
    const [occupancy, members] = await Promise.all([
      Occupancy.read(this.tx),
      listMembers(this.tx, this.now),
    ]);
    const room = new Vacancies(members, occupancy.occupants);
    const offers: TaskRow[] = [];
    await this.#admit(waiting, { room, occupancy }, async (task) => {
      offers.push(await updateTask(this.tx, task, offered(task, this.now)));
    });
    return offers;
  }

  /** Starts an offered task, unless it has changed hands or has since ceased to be ready. */
  async claim(offer: Offer, { declines }: { declines: boolean }): Promise<void> {
    const ready = this.#ready(0).where('tasks.id', '=', offer.id).where('epoch', '=', offer.epoch);
    const task = declines ? undefined : await ready.executeTakeFirst();
    if (task) return this.#begin('execute', task);
    const held = await findTaskAtEpoch(this.tx, offer);
    if (held?.offeredAt) await updateTask(this.tx, held, withdrawn(held));
  }

  /** Takes tasks in order while there is room, passing over those that a limit holds back. */
  async #admit(
    ready: TaskQuery,
    { room, occupancy }: { room: Room; occupancy?: Occupancy },
    take: (task: TaskRow) => Promise<void>,
  ): Promise<void> {
    let query = ready;
    while (room.free > 0) {
      const wanted = room.free;
      const candidates = await query.limit(literalLimit(wanted)).execute();
      for (const task of candidates) {
        occupancy ??= await Occupancy.read(this.tx);
        const { dagId, pool, queue, type } = task;
        if (occupancy.inDag(dagId) >= (await this.to.readRun(task.run)).graph.dag.maxActiveTasks) {
          query = query.where('tasks.dagId', '!=', dagId);
        } else if (
          pool !== null &&
          occupancy.inPool(pool) >= ((await occupancy.poolSize(pool)) ?? 0)
        ) {
          query = query.where((is) => is('pool', 'is', null).or('pool', '!=', pool));
        } else if (!room.reserve(task)) {
          query = query.where((is) => is('queue', '!=', queue).or('tasks.type', '!=', type));
        } else {
          occupancy.add(task);
          await take(task);
          continue;
        }
        break;
      }
      if (candidates.length === wanted - room.free && candidates.length < wanted) return;
    }
  }

  /** Tasks lead the join, so that an index of theirs gives the order and nothing is sorted. */
  #tasks(): TaskQuery {
    const query: TaskQuery = this.tx
      .selectFrom('tasks')
      .crossJoin('runs')
      .whereRef('runs.id', '=', 'tasks.run')
      .selectAll('tasks');
    return this.to.scope.forcedOnly ? query.where('forced', '=', 1) : query;
  }

  /** Narrows a query to what this worker can take. */
  #served(tasks: TaskQuery): TaskQuery {
    const { queues, refuses } = this.to.member;
    const query = queues ? tasks.where('queue', 'in', queues) : tasks;
    return refuses.length > 0 ? query.where('tasks.type', 'not in', refuses) : query;
  }

  #due(by = this.now): TaskQuery {
    return this.#served(this.#tasks())
      .where('dueAt', '<=', by)
      .where(owns(this.to.scope))
      .orderBy('dueAt');
  }

  #ready(isSensor: 0 | 1): TaskQuery {
    return this.#tasks()
      .where('tasks.state', '=', sql.lit('scheduled'))
      .where('isSensor', '=', sql.lit(isSensor))
      .where('runs.state', '=', 'running')
      .where(mayAdvance(this.to.scope))
      .where((is) => is('dependsOnPast', '=', sql.lit(0)).or(blockingPast, 'is', null))
      .orderBy('priority', 'desc')
      .orderBy('tasks.id');
  }

  async #look(query: TaskQuery, take: (task: TaskRow) => Promise<void>): Promise<void> {
    const { capacity } = this.to;
    for (let passedOver = true; passedOver && capacity.looks > 0;) {
      passedOver = false;
      const open = capacity.userLooks > 0 ? query : query.where('userCode', '=', 0);
      for (const task of await open.limit(literalLimit(capacity.looks)).execute()) {
        if (task.userCode > capacity.userLooks) {
          passedOver = true;
          continue;
        }
        capacity.looks -= 1;
        capacity.userLooks -= task.userCode;
        await take(task);
      }
    }
  }

  async #begin(phase: Phase, task: TaskRow): Promise<void> {
    const inserting = this.tx
      .insertInto('attempts')
      .values({
        task: task.id,
        tryNumber: task.tries + 1,
        state: 'running',
        host: this.to.member.host,
        startedAt: this.now,
      })
      .returningAll()
      .executeTakeFirstOrThrow();
    // The run is needed next, and so is read in the same round trip.
    const [attempt] = await Promise.all([inserting, this.to.readRun(task.run)]);
    await this.#hand(phase, task, attempt, {
      state: 'running',
      tries: attempt.tryNumber,
      attempt: attempt.id,
      occupying: phase === 'execute' ? 1 : 0,
      offeredAt: null,
      startedAt: task.startedAt ?? this.now,
      note: null,
    });
  }

  async #hand(
    phase: Phase,
    before: TaskRow,
    attempt: Assignment['attempt'],
    values: Partial<TaskRow>,
  ): Promise<void> {
    const held = { worker: this.to.member.id, epoch: before.epoch + 1, dueAt: null };
    const task = await updateTask(this.tx, before, { ...values, ...held });
    this.assignments.push({ phase, run: await this.to.readRun(task.run), task, attempt });
  }
}

import { Switch } from '@mantine/core';
import { IconTimeline } from '@tabler/icons-react';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { DAY, formatDuration } from '../../../core/duration.ts';
import type { DagVersion, Run, RunAttempt } from '../../../server/schemas/index.ts';
import { useApi } from '../../api/queries.ts';
import { Empty, Loaded } from '../../parts/placeholders.tsx';
import { stateColor, StateIcon } from '../../parts/state-badge.tsx';
import { useFormatTime, useNow } from '../../parts/time.tsx';
import { useStateWords } from '../../parts/words.ts';
import { ItemName, widthOfNames } from '../item-name.tsx';
import { NoRuns } from '../no-runs.tsx';
import { type OutlineItem, stateOfAll } from '../outline.ts';
import { useSelection } from '../selection.ts';
import type { Subject } from '../subject.ts';
import { percent, timeScale } from '../time-scale.ts';
import { useOutline } from '../use-outline.ts';
import { useDagWords } from '../words.ts';
import { type Bar, barsOf } from './bars.ts';
import classes from './gantt.module.css';

const ROW = 28;
const HEAD = 44;

export function GanttView({ dag, run, version }: Subject): ReactNode {
  return run ? <RunGantt run={run} version={version} /> : <NoRuns dag={dag} />;
}

function RunGantt({ run, version }: { run: Run; version: DagVersion }): ReactNode {
  const t = useDagWords();
  const [{ sinceClear }, select] = useSelection();
  const query = useApi('GET /dags/:dagId/runs/:runId/attempts', {
    dagId: run.dagId,
    runId: run.runId,
  });
  const isCurrent = ({ startedAt }: RunAttempt): boolean =>
    run.startedAt !== null && startedAt >= run.startedAt;
  return (
    <Loaded query={query}>
      {({ items, total }) => (
        <>
          <Chart {...{ run, version }} attempts={sinceClear ? items.filter(isCurrent) : items} />
          {(!items.every(isCurrent) || total > items.length) && (
            <div className={classes.footer}>
              <Switch
                size="xs"
                label={t('sinceClear')}
                checked={sinceClear}
                onChange={({ target }) => select({ sinceClear: target.checked })}
              />
              {total > items.length && t('someTries', { shown: items.length, total })}
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

interface ChartProps {
  run: Run;
  version: DagVersion;
  attempts: RunAttempt[];
}

function Chart({ run, version, attempts }: ChartProps): ReactNode {
  const [t, stateName, formatTime] = [useDagWords(), useStateWords(), useFormatTime()];
  const [{ task: selected }, select] = useSelection();
  const { items, toggle } = useOutline(version.tasks);
  const now = useNow(1000);
  const bars = useMemo(() => barsOf(items, run.tasks, attempts, now), [items, run, attempts, now]);
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW,
    overscan: 5,
    paddingStart: HEAD,
    scrollPaddingStart: HEAD,
  });
  const row = items.findIndex(({ id }) => id === selected);
  useEffect(() => {
    if (row >= 0) rows.scrollToIndex(row);
  }, [rows, row]);

  const all = [...bars.values()].flat();
  if (all.length === 0) return <Empty icon={IconTimeline} title={t('nothingStarted')} />;
  const origin = all.reduce((least, { start }) => Math.min(least, start), Infinity);
  const span = all.reduce((most, { end }) => Math.max(most, end - origin), 1);
  const { ticks, top } = timeScale(span, 5);

  function bar(
    item: OutlineItem,
    { state, start, end, tryNumber }: Bar,
    isLast: boolean,
  ): ReactNode {
    const name =
      tryNumber === undefined ? item.id : `${item.id}, ${t('try', { number: tryNumber })}`;
    const took = formatDuration(end - start);
    const label = `${name}: ${stateName(state)}, ${formatTime(start)}, ${took}`;
    return (
      <button
        key={tryNumber ?? 0}
        type="button"
        className={classes.bar}
        data-state={state}
        data-group={item.kind !== 'task' || undefined}
        aria-label={label}
        title={label}
        style={{
          left: percent(start - origin, top),
          width: percent(end - start, top),
          color: stateColor(state),
        }}
        onClick={() =>
          select({ run: run.runId, task: item.id, try: isLast ? undefined : tryNumber })
        }
      >
        {isLast && (
          <span>
            <StateIcon state={state} size={14} />
            {took}
          </span>
        )}
      </button>
    );
  }

  function untried({ taskIds }: OutlineItem): ReactNode {
    const inside = run.tasks.filter(({ taskId }) => taskIds.includes(taskId));
    const state = stateOfAll(inside.map((task) => task.state)) ?? 'none';
    return (
      <span className={classes.untried}>
        <StateIcon state={state} size={14} />
        {stateName(state)}
      </span>
    );
  }

  const style = {
    '--names': `${widthOfNames(items)}px`,
    '--steps': ticks.length - 1,
    height: rows.getTotalSize(),
  };
  return (
    <div ref={scroller} className={classes.gantt}>
      <div className={classes.sheet} style={style}>
        <div className={classes.head} style={{ height: HEAD }}>
          <span>{formatTime(origin, 'day')}</span>
          <div className={classes.track}>
            {ticks.map((tick) => (
              <span key={tick} style={{ left: percent(tick, top) }}>
                <b>{tick === 0 ? '0' : `+${formatDuration(tick)}`}</b>
                {formatTime(origin + tick, top > 2 * DAY ? 'day' : 'clock')}
              </span>
            ))}
          </div>
        </div>
        <ul aria-label={t('gantt')}>
          {rows.getVirtualItems().map(({ index, start }) => {
            const item = items[index] as OutlineItem;
            return (
              <li
                key={item.id}
                data-selected={index === row || undefined}
                style={{ top: start, height: ROW }}
              >
                <ItemName
                  item={item}
                  onToggle={toggle}
                  onSelect={() => select({ run: run.runId, task: item.id })}
                />
                <div className={classes.track}>
                  {bars.get(item.id)?.length === 0 && untried(item)}
                  {bars
                    .get(item.id)
                    ?.map((one, place, { length }) => bar(item, one, place === length - 1))}
                </div>
              </li>
            );
          })}
        </ul>
      </div>
    </div>
  );
}

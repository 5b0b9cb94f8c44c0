import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useMemo, useRef } from 'react';
import type { TaskState } from '../../../core/states.ts';
import type { Grid } from '../../../server/schemas/index.ts';
import { useFormatTime, useNow } from '../../parts/time.tsx';
import { useStateWords } from '../../parts/words.ts';
import { ItemName, widthOfNames } from '../item-name.tsx';
import { type OutlineItem, type PlacedTask, stateOfAll } from '../outline.ts';
import { latestSelection, type Selection, useSelection } from '../selection.ts';
import { timeTaken } from '../time-scale.ts';
import { useOutline } from '../use-outline.ts';
import { useDagWords } from '../words.ts';
import { CURSOR_ID, RunCell, TaskCell } from './cells.tsx';
import classes from './grid.module.css';

const CELL = 26;
const HEAD = 96;
const COLUMNS_PER_DATE = 5;

/** How far each key moves the selection, in rows and columns. */
const MOVES: Partial<Record<string, [number, number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

const clamp = (value: number, least: number, most: number): number =>
  Math.max(least, Math.min(value, most));

interface StateGridProps {
  grid: Grid;
  tasks: PlacedTask[];
  selectedRun: string | undefined;
}

/** Runs across and tasks down. Only the cells in view are rendered. */
export function StateGrid({ grid, tasks, selectedRun }: StateGridProps): ReactNode {
  const [t, stateName, formatTime] = [useDagWords(), useStateWords(), useFormatTime()];
  const [selection, select] = useSelection();
  const { items, toggle } = useOutline(tasks);
  const { runs, legend, taskIds } = grid;
  const now = useNow(5000);
  const scroller = useRef<HTMLDivElement>(null);
  const nameWidth = useMemo(() => widthOfNames(items), [items]);
  const axis = { getScrollElement: () => scroller.current, estimateSize: () => CELL, overscan: 3 };
  const rows = useVirtualizer({
    ...axis,
    count: items.length,
    paddingStart: HEAD,
    scrollPaddingStart: HEAD,
  });
  const columns = useVirtualizer({
    ...axis,
    horizontal: true,
    count: runs.length,
    paddingStart: nameWidth,
    scrollPaddingStart: nameWidth,
    paddingEnd: 3 * CELL,
    scrollPaddingEnd: 3 * CELL,
  });

  // The row of runs is -1, and so is a column that is not shown.
  const placeOf = ({ task, run = selectedRun }: Selection): [number, number] => [
    items.findIndex(({ id }) => id === task),
    runs.findIndex(({ runId }) => runId === run),
  ];
  const [row, column] = placeOf(selection);
  const width = columns.scrollRect?.width;
  useEffect(() => {
    if (row >= 0) rows.scrollToIndex(row);
  }, [rows, row]);
  useEffect(() => {
    columns.scrollToIndex(column >= 0 ? column : runs.length - 1);
  }, [columns, column, runs.length, width]);

  const places = useMemo(() => new Map(taskIds.map((id, place) => [id, place])), [taskIds]);
  const stateOf = (item: OutlineItem, states: string): TaskState | undefined =>
    stateOfAll(item.taskIds.map((id) => legend[parseInt(states.charAt(places.get(id) ?? -1), 36)]));
  const choose = useCallback((run: string, task?: string) => select({ run, task }), [select]);

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    const [row, column] = placeOf(latestSelection());
    const item = items[row];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (move) {
      const run = runs[column < 0 ? runs.length - 1 : clamp(column + move[1], 0, runs.length - 1)];
      const task = items[clamp(row + move[0], -1, items.length - 1)]?.id;
      select({ run: run?.runId, task }, { replace: column >= 0 });
    } else if ((event.key === 'Enter' || event.key === ' ') && item && item.kind !== 'task') {
      toggle(item);
    } else return;
    event.preventDefault();
  }

  const longest = Math.max(1, ...runs.map((run) => timeTaken(run, now) ?? 0));
  const shownColumns = columns.getVirtualItems().flatMap(({ index, start }) => {
    const run = runs[index];
    return run ? { index, left: start, run, date: formatTime(run.logicalDate) } : [];
  });
  const shownRows = rows.getVirtualItems();
  const hasCursor =
    shownColumns.some(({ index }) => index === column) &&
    (row < 0 || shownRows.some(({ index }) => index === row));
  const nameStyle = { width: nameWidth };
  return (
    <div
      ref={scroller}
      role="grid"
      tabIndex={0}
      aria-label={t('gridLabel')}
      aria-rowcount={items.length + 1}
      aria-colcount={runs.length + 1}
      aria-activedescendant={hasCursor ? CURSOR_ID : undefined}
      className={classes.grid}
      onKeyDown={onKeyDown}
      // A button in a row would lose the focus when it is scrolled out of view.
      onClick={({ currentTarget }) => currentTarget.focus()}
    >
      <div
        className={classes.sheet}
        style={{ width: columns.getTotalSize(), height: rows.getTotalSize() }}
      >
        <div role="row" aria-rowindex={1} className={classes.head} style={{ height: HEAD }}>
          <div role="columnheader" aria-colindex={1} className={classes.corner} style={nameStyle}>
            <span>{t('logicalDate')}</span>
            <span>{t('duration')}</span>
            <span>{t('run')}</span>
          </div>
          {shownColumns.map(({ index, left, run, date }) => (
            <RunCell
              key={run.runId}
              {...{ index, left, run, date, longest, choose }}
              took={timeTaken(run, now)}
              showsDate={index % COLUMNS_PER_DATE === 0}
              isNewVersion={index > 0 && runs[index - 1]?.version !== run.version}
              inSelectedRun={index === column}
              isSelected={index === column && row < 0}
            />
          ))}
        </div>
        {shownRows.map(({ index: rowIndex, start }) => {
          const item = items[rowIndex] as OutlineItem;
          return (
            <div
              key={item.id}
              role="row"
              aria-rowindex={rowIndex + 2}
              className={classes.row}
              data-selected={rowIndex === row || undefined}
              style={{ top: start }}
            >
              <div role="rowheader" aria-colindex={1} className={classes.name} style={nameStyle}>
                <ItemName
                  item={item}
                  tabIndex={-1}
                  onToggle={toggle}
                  onSelect={() => select({ run: selectedRun ?? runs.at(-1)?.runId, task: item.id })}
                />
              </div>
              {shownColumns.map(({ index, left, run, date }) => {
                const state = stateOf(item, run.states);
                return (
                  <TaskCell
                    key={run.runId}
                    {...{ index, left, state, choose }}
                    runId={run.runId}
                    id={item.id}
                    label={`${item.id}, ${date}: ${state ? stateName(state) : t('notInRun')}`}
                    inSelectedRun={index === column}
                    isSelected={index === column && rowIndex === row}
                  />
                );
              })}
            </div>
          );
        })}
      </div>
    </div>
  );
}

import { Button, Group, Text } from '@mantine/core';
import { IconChevronLeft, IconChevronsRight } from '@tabler/icons-react';
import { type ReactNode, useMemo } from 'react';
import type { DagVersion, Grid, Run } from '../../../server/schemas/index.ts';
import { useApi } from '../../api/queries.ts';
import { Loaded } from '../../parts/placeholders.tsx';
import { StateIcon } from '../../parts/state-badge.tsx';
import { useStateWords } from '../../parts/words.ts';
import { NoRuns } from '../no-runs.tsx';
import { useVersion } from '../requests.ts';
import { useSelection } from '../selection.ts';
import type { Subject } from '../subject.ts';
import { useDagWords } from '../words.ts';
import classes from './grid.module.css';
import { StateGrid } from './state-grid.tsx';

export function GridView({ dag, run }: Omit<Subject, 'version'>): ReactNode {
  const [{ runs, before }] = useSelection();
  const gridQuery = useApi('GET /dags/:dagId/grid', {
    dagId: dag.dagId,
    query: { limit: runs, before },
  });
  const versionQuery = useVersion(dag.dagId, dag.version);
  return (
    <Loaded query={gridQuery}>
      {(grid) =>
        grid.runs.length === 0 && !before ? (
          <NoRuns dag={dag} />
        ) : (
          <Loaded query={versionQuery}>
            {(version) => <History {...{ grid, version, run }} />}
          </Loaded>
        )
      }
    </Loaded>
  );
}

interface HistoryProps {
  grid: Grid;
  version: DagVersion;
  run: Run | undefined;
}

function History({ grid, version, run }: HistoryProps): ReactNode {
  const [t, stateName] = [useDagWords(), useStateWords()];
  const [selection, select] = useSelection();
  const tasks = useMemo(() => {
    const defined = new Map(version.tasks.map((task) => [task.taskId, task]));
    return grid.taskIds.map(
      (taskId) => defined.get(taskId) ?? { taskId, upstream: [], groups: [] },
    );
  }, [grid.taskIds, version]);
  const present = grid.legend.filter((_, index) =>
    grid.runs.some(({ states }) => states.includes(index.toString(36))),
  );
  const unseen = selection.run && !grid.runs.some(({ runId }) => runId === run?.runId) && run;
  const button = { size: 'compact-xs', variant: 'subtle', mih: 24 };
  return (
    <>
      <StateGrid
        {...{ grid, tasks }}
        selectedRun={selection.run ?? (selection.task && run?.runId)}
      />
      <div className={classes.footer}>
        <Group gap="2px 12px">
          {present.map((state) => (
            <Group key={state} gap={4}>
              <StateIcon state={state} size={14} />
              <Text size="xs" c="dimmed">
                {stateName(state)}
              </Text>
            </Group>
          ))}
        </Group>
        <Group gap={4}>
          {unseen && (
            <Button
              {...button}
              onClick={() =>
                select({ before: new Date(Date.parse(unseen.logicalDate) + 1).toISOString() })
              }
            >
              {t('goToSelected')}
            </Button>
          )}
          {grid.hasEarlier && (
            <Button
              {...button}
              leftSection={<IconChevronLeft aria-hidden size={14} />}
              onClick={() => select({ before: grid.runs[0]?.logicalDate })}
            >
              {t('earlierRuns')}
            </Button>
          )}
          {selection.before && (
            <Button
              {...button}
              rightSection={<IconChevronsRight aria-hidden size={14} />}
              onClick={() => select({ before: undefined })}
            >
              {t('latestRuns')}
            </Button>
          )}
        </Group>
      </div>
    </>
  );
}

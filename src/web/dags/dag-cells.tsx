import { Anchor, Badge, Group, Text, VisuallyHidden } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Dag, TaskState } from '../../server/schemas/index.ts';
import { dagLink } from '../links.ts';
import { StateBadge, StateIcon } from '../parts/state-badge.tsx';
import { RelativeTime, Time, useFormatTime } from '../parts/time.tsx';
import { useStateWords } from '../parts/words.ts';
import classes from './dags.module.css';
import { PauseSwitch } from './pause-switch.tsx';
import { Schedule } from './schedule.tsx';
import { useDagsWords } from './words.ts';

interface CellProps {
  dag: Dag;
}

export function NameCell({ dag }: CellProps): ReactNode {
  const t = useDagsWords();
  return (
    <div className={classes.name}>
      <PauseSwitch dag={dag} />
      <div>
        <Group gap="2px 6px">
          <Anchor component={Link} to={dagLink(dag.dagId)} size="sm" fw={600}>
            {dag.dagId}
          </Anchor>
          {dag.tags.map((tag) => (
            <Link key={tag} className={classes.tag} to={`/?${new URLSearchParams({ tag })}`}>
              {tag}
            </Link>
          ))}
          {dag.error !== null && (
            <Badge color="red" title={dag.error}>
              {t('notLoading')}
            </Badge>
          )}
          {!dag.present && <Badge variant="default">{t('fileGone')}</Badge>}
        </Group>
        <Text size="xs" c="dimmed" lineClamp={2}>
          {dag.description}
        </Text>
      </div>
    </div>
  );
}

export function ScheduleCell({ dag: { schedule, timezone } }: CellProps): ReactNode {
  return (
    <div className={classes.schedule}>
      <Schedule schedule={schedule} />{' '}
      {schedule !== null && <span className={classes.aside}>{timezone}</span>}
    </div>
  );
}

function TaskCounts({ dag: { taskStates } }: CellProps): ReactNode {
  const t = useDagsWords();
  const stateName = useStateWords();
  return (Object.entries(taskStates) as [TaskState, number][]).map(([state, count]) => (
    <span key={state} title={t('latestTasks', { state: stateName(state) })}>
      <StateBadge state={state}>
        {count}
        <VisuallyHidden> {stateName(state)}</VisuallyHidden>
      </StateBadge>
    </span>
  ));
}

export function RecentRunsCell({ dag }: CellProps): ReactNode {
  const { dagId, recentRuns, failure } = dag;
  const t = useDagsWords();
  const stateName = useStateWords();
  const formatTime = useFormatTime();
  if (recentRuns.length === 0) return <span className={classes.aside}>{t('noRuns')}</span>;
  return (
    <>
      <div className={classes.runs}>
        {recentRuns.toReversed().map(({ runId, state, logicalDate }) => {
          const label = `${formatTime(logicalDate, 'minute')}: ${stateName(state)}`;
          return (
            <Link key={runId} to={dagLink(dagId, { runId })} aria-label={label} title={label}>
              <StateIcon state={state} size={18} />
            </Link>
          );
        })}
      </div>
      <div className={classes.tasks}>
        <span className={classes.aside}>{t('tasks')}</span>
        <TaskCounts dag={dag} />
        {failure && (
          <Link
            className={classes.failure}
            to={dagLink(dagId, failure)}
            title={failure.note ?? undefined}
          >
            {t('failedLog', { taskId: failure.taskId })}
          </Link>
        )}
      </div>
    </>
  );
}

/** A run's logical date, above another of its times. */
function RunTimes(props: { logicalDate: string; label: string; children: ReactNode }): ReactNode {
  const t = useDagsWords();
  return (
    <dl className={classes.times}>
      <div>
        {' '}
        <dt title={t('logicalHint')}>{t('logical')}</dt>
        <dd>
          <Time at={props.logicalDate} precision="minute" />
        </dd>
      </div>
      <div>
        {' '}
        <dt>{props.label}</dt>
        <dd>{props.children}</dd>
      </div>{' '}
    </dl>
  );
}

export function LastRunCell({ dag: { recentRuns } }: CellProps): ReactNode {
  const t = useDagsWords();
  const [run] = recentRuns;
  if (!run) return '–';
  return (
    <RunTimes logicalDate={run.logicalDate} label={t('started')}>
      <Time at={run.startedAt} precision="minute" />
    </RunTimes>
  );
}

export function NextRunCell({ dag: { nextRun, paused } }: CellProps): ReactNode {
  const t = useDagsWords();
  if (paused) return <span className={classes.aside}>{t('paused')}</span>;
  if (!nextRun) return '–';
  return (
    <RunTimes logicalDate={nextRun.logicalDate} label={t('due')}>
      <RelativeTime at={nextRun.runAfter} />
    </RunTimes>
  );
}

import { Alert, Badge, Button, Group, Text, Title } from '@mantine/core';
import { IconAlertTriangle, IconHistory, IconPencil, IconPlayerPlay } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { EDITOR_FILE } from '../../core/editor-file.ts';
import type { DagDetails } from '../../server/schemas/index.ts';
import { PauseSwitch } from '../dags/pause-switch.tsx';
import { Schedule } from '../dags/schedule.tsx';
import { TriggerDialog } from '../dags/trigger-dialog.tsx';
import { editorLink } from '../links.ts';
import { RelativeTime } from '../parts/time.tsx';
import { BackfillDialog } from './backfill-dialog.tsx';
import classes from './dag-page.module.css';
import { useSelection } from './selection.ts';
import { useDagWords } from './words.ts';

export function DagHeader({ dag }: { dag: DagDetails }): ReactNode {
  const t = useDagWords();
  const [, select] = useSelection();
  const [dialog, setDialog] = useState<'trigger' | 'backfill'>();
  const onClose = (): void => setDialog(undefined);
  const isScheduled = dag.schedule !== null;
  const absence = dag.file === EDITOR_FILE ? 'retired' : 'notInFolder';
  return (
    <>
      <div className={classes.header}>
        <div>
          <Group gap="4px 10px">
            <PauseSwitch dag={dag} />
            <Title order={1}>{dag.dagId}</Title>
            {dag.paused && <Badge>{t('paused')}</Badge>}
            {dag.tags.map((tag) => (
              <Badge key={tag} variant="default">
                {tag}
              </Badge>
            ))}
          </Group>
          <div className={classes.about}>
            <span>
              <Schedule schedule={dag.schedule} />
              {isScheduled && ` (${dag.timezone})`}
            </span>
            {dag.nextRun && !dag.paused && (
              <span>
                {t('nextRun')} <RelativeTime at={dag.nextRun.runAfter} />
              </span>
            )}
            {dag.owners.length > 0 && (
              <span>{t('ownedBy', { owners: dag.owners.join(', ') })}</span>
            )}
            <span>{dag.file}</span>
          </div>
          {dag.description && (
            <Text size="sm" lineClamp={2} title={dag.description}>
              {dag.description}
            </Text>
          )}
        </div>
        {dag.actsAs.includes('operator') && (
          <Group gap="xs">
            {dag.actsAs.includes('editor') && (
              <Button
                component={Link}
                to={editorLink(dag.dagId)}
                variant="default"
                leftSection={<IconPencil aria-hidden size={16} />}
              >
                {t('edit')}
              </Button>
            )}
            {isScheduled && (
              <Button
                variant="default"
                leftSection={<IconHistory aria-hidden size={16} />}
                onClick={() => setDialog('backfill')}
              >
                {t('backfill')}
              </Button>
            )}
            <Button
              variant="default"
              leftSection={<IconPlayerPlay aria-hidden size={16} />}
              onClick={() => setDialog('trigger')}
            >
              {t('trigger')}
            </Button>
          </Group>
        )}
      </div>
      {(dag.error !== null || !dag.present) && (
        <Alert color="red" p="xs" flex="none" icon={<IconAlertTriangle aria-hidden />}>
          {t(dag.error === null ? absence : 'doesNotLoad')}
          {dag.error && (
            <pre className={classes.loadError} tabIndex={0}>
              {dag.error}
            </pre>
          )}
        </Alert>
      )}
      {dialog === 'trigger' && (
        <TriggerDialog
          {...{ dag, onClose }}
          onTriggered={({ runId }) => select({ run: runId, task: undefined, before: undefined })}
        />
      )}
      {dialog === 'backfill' && <BackfillDialog {...{ dag, onClose }} />}
    </>
  );
}

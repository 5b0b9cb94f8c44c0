import { Alert, Checkbox, SimpleGrid, Text } from '@mantine/core';
import { IconPlayerPause } from '@tabler/icons-react';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useId, useState } from 'react';
import type { Clear, DagDetails, Mended, Run } from '../../server/schemas/index.ts';
import { useChange } from '../api/queries.ts';
import { useSelection } from '../dag/selection.ts';
import { Dialog } from '../parts/dialog.tsx';
import { notify } from '../parts/notify.tsx';
import { StateBadge } from '../parts/state-badge.tsx';
import { Preview } from './preview.tsx';
import { useTaskWords } from './words.ts';

type Choice = Exclude<keyof Clear, 'dryRun'>;

interface PreviewedDialogProps {
  dag: DagDetails;
  run: Run;
  verb: 'clear' | 'markSuccess' | 'markFailed';
  title: string;
  offered: readonly Choice[];
  initially: Clear;
  send: (choices: Clear) => Promise<Mended>;
  onClose: () => void;
}

/** Clears or marks tasks, showing which ones the choices reach before anything is changed. */
export function PreviewedDialog(props: PreviewedDialogProps): ReactNode {
  const { dag, run, verb, title, offered, send, onClose } = props;
  const t = useTaskWords();
  const [, select] = useSelection();
  const [choices, setChoices] = useState(props.initially);
  const preview = useQuery({
    queryKey: [useId(), { dagId: dag.dagId, choices }],
    queryFn: () => send({ ...choices, dryRun: true }),
    placeholderData: keepPreviousData,
    gcTime: 0,
    // Going through every run is too much work to repeat at each event.
    staleTime: choices.past || choices.future ? 'static' : 0,
  });
  const reachOf = ({ total, runCount }: Mended): Record<'reach', string> => ({
    reach: t('reach', {
      tasks: t('tasks', { count: total }),
      runs: t('runs', { count: runCount }),
    }),
  });
  const request = useChange(() => send(choices), {
    onSuccess(mended) {
      notify(t(`${verb}Done`, reachOf(mended)));
      onClose();
      // The log moves on to the try that this starts.
      select({ try: undefined, at: undefined }, { replace: true });
    },
  });
  const mayBeOld = run.version !== dag.version || choices.past || choices.future || choices.latest;
  const isPreviewed = preview.isSuccess && !preview.isPlaceholderData && preview.data.total > 0;
  return (
    <Dialog
      {...{ title, request, onClose }}
      size={680}
      submit={{
        label: t(verb),
        run: request.mutate,
        disabled: !isPreviewed,
        danger: verb === 'markFailed',
      }}
    >
      <Text size="sm" c="dimmed">
        {t(`${verb}Hint`)}
      </Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }} verticalSpacing="xs">
        {offered
          .filter((choice) => choice !== 'latest' || mayBeOld)
          .map((choice) => (
            <Checkbox
              key={choice}
              label={t(choice)}
              description={t(`${choice}Hint`)}
              checked={choices[choice] ?? false}
              onChange={({ target }) => setChoices({ ...choices, [choice]: target.checked })}
            />
          ))}
      </SimpleGrid>
      <Preview
        query={preview}
        summary={(plan) =>
          plan.total === 0 ? t('reachesNothing') : t(`${verb}Plan`, reachOf(plan))
        }
        total={({ total }) => total}
        columns={[t('task'), t('run'), t('stateNow')]}
        rows={({ tasks }) =>
          tasks.map(({ dagId, runId, taskId, was }) => [
            dagId === dag.dagId ? taskId : `${dagId} › ${taskId}`,
            runId,
            <StateBadge state={was} />,
          ])
        }
      />
      {verb === 'clear' && <PausedNote {...{ dag, run }} />}
    </Dialog>
  );
}

export function PausedNote({ dag, run }: { dag: DagDetails; run: Run }): ReactNode {
  const t = useTaskWords();
  if (!dag.paused || run.runType === 'backfill') return null;
  return (
    <Alert role="note" color="gray" p="sm" icon={<IconPlayerPause aria-hidden />}>
      {t('pausedNote')}
    </Alert>
  );
}

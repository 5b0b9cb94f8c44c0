import { Switch } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Dag } from '../../server/schemas/index.ts';
import { call } from '../api/client.ts';
import { useChange } from '../api/queries.ts';
import { notifyFailure } from '../parts/notify.tsx';
import { UnpauseDialog } from './unpause-dialog.tsx';
import { useDagsWords } from './words.ts';

/** Pauses at once. Unpausing asks first, whenever it would start a run. */
export function PauseSwitch({ dag }: { dag: Dag }): ReactNode {
  const t = useDagsWords();
  const { dagId, paused } = dag;
  const toggle = useChange(
    () =>
      paused
        ? call('POST /dags/:dagId/unpause', { dagId, body: {} })
        : call('POST /dags/:dagId/pause', { dagId }),
    { onError: notifyFailure },
  );
  const preview = useMutation({
    async mutationFn() {
      const backlog = await call('POST /dags/:dagId/unpause', { dagId, body: { dryRun: true } });
      return backlog.missed.length + backlog.waitingRunIds.length > 0 ? backlog : null;
    },
    onSuccess: (backlog) => backlog ?? toggle.mutate(),
    onError: notifyFailure,
  });
  return (
    <>
      <Switch
        aria-label={t('switch', { dagId })}
        withThumbIndicator={false}
        checked={!paused}
        disabled={!dag.actsAs.includes('operator')}
        onChange={() => {
          if (!toggle.isPending && !preview.isPending) (paused ? preview : toggle).mutate();
        }}
      />
      {preview.data && <UnpauseDialog dag={dag} backlog={preview.data} onClose={preview.reset} />}
    </>
  );
}

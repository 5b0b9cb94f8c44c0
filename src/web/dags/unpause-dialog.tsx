import { Radio, Stack, Table, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Dag, PlannedRun, Unpaused } from '../../server/schemas/index.ts';
import { call } from '../api/client.ts';
import { useChange } from '../api/queries.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Time } from '../parts/time.tsx';
import { useDagsWords } from './words.ts';

const MOST_SHOWN = 6;

/** All of a short list. Of a long one, the first few and the last. */
function Intervals({ runs }: { runs: PlannedRun[] }): ReactNode {
  const t = useDagsWords();
  const row = ({ intervalStart, intervalEnd }: PlannedRun): ReactNode => (
    <Table.Tr key={intervalStart}>
      <Table.Td>
        <Time at={intervalStart} precision="minute" />
      </Table.Td>
      <Table.Td>
        <Time at={intervalEnd} precision="minute" />
      </Table.Td>
    </Table.Tr>
  );
  const left = runs.length > MOST_SHOWN + 1 ? runs.length - MOST_SHOWN : 0;
  return (
    <Table withTableBorder verticalSpacing={4}>
      <Table.Thead>
        <Table.Tr>
          <Table.Th>{t('logicalDate')}</Table.Th>
          <Table.Th>{t('intervalEnd')}</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {runs.slice(0, -1 - left).map(row)}
        {left > 0 && (
          <Table.Tr>
            <Table.Td colSpan={2} c="dimmed">
              {t('andMore', { count: left })}
            </Table.Td>
          </Table.Tr>
        )}
        {runs.slice(-1).map(row)}
      </Table.Tbody>
    </Table>
  );
}

interface UnpauseDialogProps {
  dag: Dag;
  backlog: Unpaused;
  onClose: () => void;
}

export function UnpauseDialog({ dag: { dagId }, backlog, onClose }: UnpauseDialogProps): ReactNode {
  const t = useDagsWords();
  const { missed, hasMoreMissed, waitingRunIds } = backlog;
  const [choice, setChoice] = useState('run');
  const request = useChange(
    () => call('POST /dags/:dagId/unpause', { dagId, body: { skipMissed: choice === 'skip' } }),
    { onSuccess: onClose },
  );
  const count = missed.length;
  return (
    <Dialog
      title={t('unpauseTitle', { dagId })}
      submit={{ label: t('unpause'), run: request.mutate }}
      {...{ request, onClose }}
    >
      {count > 0 && (
        <>
          <Text size="sm">{t(hasMoreMissed ? 'missedMore' : 'missed', { count })}</Text>
          <Intervals runs={missed} />
          <Radio.Group aria-label={t('missedChoice')} value={choice} onChange={setChoice}>
            <Stack gap="xs">
              <Radio value="run" label={t('runMissed')} />
              <Radio value="skip" label={t('skipMissed')} description={t('skipMissedHint')} />
            </Stack>
          </Radio.Group>
        </>
      )}
      {waitingRunIds.length > 0 && (
        <div>
          <Text size="sm">{t('waiting', { count: waitingRunIds.length })}</Text>
          <Text size="xs" ff="monospace" c="dimmed">
            {waitingRunIds.slice(0, MOST_SHOWN).join(', ')}
            {waitingRunIds.length > MOST_SHOWN && ', …'}
          </Text>
        </div>
      )}
    </Dialog>
  );
}

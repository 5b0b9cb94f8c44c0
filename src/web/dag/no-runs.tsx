import { IconCalendarOff } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { DagDetails } from '../../server/schemas/index.ts';
import { useApi } from '../api/queries.ts';
import { Empty } from '../parts/placeholders.tsx';
import { useDagWords } from './words.ts';

export function NoRuns({ dag }: { dag: DagDetails }): ReactNode {
  const t = useDagWords();
  const why = useApi('GET /dags/:dagId/why', { dagId: dag.dagId });
  // For a paused DAG, the server names a command, where the page has a switch.
  if (dag.paused && dag.present && dag.error === null) {
    return (
      <Empty icon={IconCalendarOff} title={t('noRuns')}>
        {t('noRunsPaused')}
      </Empty>
    );
  }
  return (
    <Empty icon={IconCalendarOff} title={t('noRuns')}>
      {why.data?.reasons.map((reason) => (
        <div key={reason} lang="en">
          {reason}
        </div>
      ))}
    </Empty>
  );
}

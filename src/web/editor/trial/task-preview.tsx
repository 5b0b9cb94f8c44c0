import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Preview } from '../../../server/schemas/index.ts';
import { CodeView } from '../../code/code-view.tsx';
import { Verbatim } from '../../parts/cells.tsx';
import { Refusal } from '../../parts/placeholders.tsx';
import { Facts, Section } from '../../task/side-panel.tsx';
import { labelOf } from '../form/controls.ts';
import { textOf } from '../form/inputs.tsx';
import { Trial } from './trial.tsx';
import { useTrialWords } from './words.ts';

/** A task's options with their templates filled in, or why they cannot be. */
export function Rendering({ task }: { task: Preview['tasks'][number] }): ReactNode {
  const t = useTrialWords();
  const { options, scripts, error, standIns } = task;
  const all = Object.entries(options).map(([name, value]) => ({
    label: labelOf(name),
    text: textOf(value),
    language: typeof value === 'string' ? scripts[name] : undefined,
  }));
  const plain = all.filter(({ language }) => !language);
  const note =
    standIns.length > 0
      ? t('standIns', { list: standIns.join(', ') })
      : all.length === 0 && error === null && t('noFields');
  return (
    <>
      {error !== null && <Refusal error={new Error(error)} />}
      {all
        .filter(({ language }) => language)
        .map((script) => (
          <Section key={script.label} title={script.label}>
            <CodeView {...script} />
          </Section>
        ))}
      {plain.length > 0 && (
        <Facts facts={plain.map(({ label, text }) => [label, <Verbatim whole>{text}</Verbatim>])} />
      )}
      {note && (
        <Text size="xs" c="dimmed">
          {note}
        </Text>
      )}
    </>
  );
}

export function TaskPreview({ taskId }: { taskId: string }): ReactNode {
  const t = useTrialWords();
  return (
    <Stack gap="sm" p="md">
      <Trial taskId={taskId}>
        {({ tasks: [task] }) =>
          task ? <Rendering task={task} /> : <Text size="sm">{t('noPreview')}</Text>
        }
      </Trial>
    </Stack>
  );
}

import { Text } from '@mantine/core';
import { IconBraces } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Rendered } from '../../server/schemas/index.ts';
import { useApi } from '../api/queries.ts';
import { CodeView } from '../code/code-view.tsx';
import { Empty, Loaded } from '../parts/placeholders.tsx';
import type { TaskAddress } from './address.ts';
import classes from './panel.module.css';
import { Facts, PanelBody, Section } from './side-panel.tsx';
import { useTaskWords } from './words.ts';

const LONGEST_INLINE = 80;

export function RenderedTab({ address }: { address: TaskAddress }): ReactNode {
  const query = useApi('GET /dags/:dagId/runs/:runId/tasks/:taskId/rendered', address);
  return <Loaded query={query}>{(rendered) => <Options {...rendered} />}</Loaded>;
}

function Options({ options, scripts }: Rendered): ReactNode {
  const t = useTaskWords();
  const all = Object.entries(options).map(([name, value]) => {
    const isText = typeof value === 'string';
    const text = isText ? value : JSON.stringify(value, null, 2);
    const isBlock = name in scripts || text.includes('\n') || text.length > LONGEST_INLINE;
    return { name, text, isText, isBlock };
  });
  if (all.length === 0) return <Empty icon={IconBraces} title={t('noFields')} />;
  const short = all.filter(({ isBlock }) => !isBlock);
  return (
    <PanelBody>
      {all
        .filter(({ isBlock }) => isBlock)
        .map(({ name, text, isText }) => (
          <Section key={name} title={name}>
            <CodeView
              label={name}
              text={text}
              language={isText ? (scripts[name] === 'sql' ? 'sql' : undefined) : 'json'}
            />
          </Section>
        ))}
      {short.length > 0 && (
        <Facts
          facts={short.map(({ name, text }) => [
            name,
            <span className={classes.verbatim}>{text}</span>,
          ])}
        />
      )}
      <Text size="xs" c="dimmed">
        {t('renderedHint')}
      </Text>
    </PanelBody>
  );
}

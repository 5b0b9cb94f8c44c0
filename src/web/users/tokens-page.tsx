import { Code, NativeSelect, Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { IconKey, IconTrash } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { DAY, SECOND } from '../../core/duration.ts';
import type { Token } from '../../server/schemas/index.ts';
import { useActsAs, useSession } from '../access/session.ts';
import { call, serverUrl } from '../api/client.ts';
import { useApi, useChange } from '../api/queries.ts';
import { Name } from '../parts/cells.tsx';
import { ConfirmedAction, PageAction } from '../parts/dialog-buttons.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Page } from '../parts/page.tsx';
import { PagedTable } from '../parts/paged-table.tsx';
import { Empty } from '../parts/placeholders.tsx';
import { StateBadge } from '../parts/state-badge.tsx';
import { RelativeTime, Time, useNow } from '../parts/time.tsx';
import { useAddress } from '../parts/use-address.ts';
import { ShownOnce } from './shown-once.tsx';
import { useUsersWords } from './words.ts';

const LIFETIMES = [7, 30, 90, 365];

function TokenDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useUsersWords();
  const isAdmin = useActsAs('admin');
  const [name, setName] = useInputState('');
  const [days, setDays] = useInputState('90');
  const [username, setUsername] = useInputState(useSession().user.username);
  const users = useApi('GET /users', { query: { limit: 1000 } }, { enabled: isAdmin }).data;
  const request = useChange(() => {
    const expiresIn = days ? (Number(days) * DAY) / SECOND : null;
    const body = { name: name.trim(), expiresIn, username };
    return call('POST /tokens', { body });
  });
  if (request.data) {
    return (
      <ShownOnce title={t('tokenName', { name })} secret={request.data.token} onClose={onClose}>
        <Text size="xs" c="dimmed">
          {t('tokenUse')}{' '}
          <Code>{`curl -H "Authorization: Bearer $TOKEN" ${serverUrl('api/v1/dags').href}`}</Code>
        </Text>
      </ShownOnce>
    );
  }
  const lifetimes = LIFETIMES.map((count) => ({
    value: `${count}`,
    label: t('inDays', { count }),
  }));
  return (
    <Dialog
      title={t('addToken')}
      submit={{ label: t('create'), run: request.mutate }}
      {...{ request, onClose }}
    >
      <TextInput label={t('purpose')} required value={name} onChange={setName} />
      {users && (
        <NativeSelect
          label={t('actsAs')}
          data={users.items.map((user) => user.username)}
          value={username}
          onChange={setUsername}
        />
      )}
      <NativeSelect
        label={t('expires')}
        data={[...lifetimes, { value: '', label: t('never') }]}
        value={days}
        onChange={setDays}
      />
    </Dialog>
  );
}

export function TokensPage(): ReactNode {
  const t = useUsersWords();
  const now = useNow(60_000);
  const tokens = useApi('GET /tokens', { query: useAddress().paging });
  const expiry = ({ expiresAt }: Token): ReactNode => {
    if (expiresAt === null) return t('never');
    if (Date.parse(expiresAt) > now) return <Time at={expiresAt} precision="minute" />;
    return <StateBadge state="stopped">{t('expired')}</StateBadge>;
  };
  const add = (
    <PageAction label={t('addToken')}>{(close) => <TokenDialog onClose={close} />}</PageAction>
  );
  return (
    <Page title={t('tokens')} lead={t('tokensLead')} actions={add}>
      <PagedTable
        label={t('tokens')}
        query={tokens}
        keyOf={({ id }) => id}
        columns={[
          { title: t('purpose'), cell: ({ name }) => <Name>{name}</Name> },
          { title: t('actsAs'), cell: ({ username }) => username },
          { title: t('created'), cell: (it) => <Time at={it.createdAt} precision="minute" /> },
          { title: t('expires'), cell: expiry },
          {
            title: t('lastUsed'),
            cell: ({ lastUsedAt }) => (lastUsedAt ? <RelativeTime at={lastUsedAt} /> : t('never')),
          },
        ]}
        actions={({ id, name }) => (
          <ConfirmedAction
            icon={IconTrash}
            label={t('revokeName', { name })}
            verb={t('revoke')}
            consequence={t('revokeHint')}
            run={() => call('DELETE /tokens/:id', { id })}
          />
        )}
        empty={
          <Empty icon={IconKey} title={t('noTokens')}>
            {t('noTokensHint')}
          </Empty>
        }
      />
    </Page>
  );
}

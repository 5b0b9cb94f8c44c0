import { useDebouncedValue, useWindowEvent } from '@mantine/hooks';
import { keepPreviousData } from '@tanstack/react-query';
import { useLayoutEffect, useMemo, useState, useSyncExternalStore } from 'react';
import type { DraftDetails, Problem } from '../../server/schemas/index.ts';
import { useSession } from '../access/session.ts';
import { ApiError } from '../api/errors.ts';
import { useApi } from '../api/queries.ts';
import type { Editor } from './context.ts';
import { type Item, NO_DAG, readDag } from './model/dag-model.ts';
import { WorkingCopy } from './model/working-copy.ts';

/** How long typing must pause before the server is asked about the text. */
export const TYPING_PAUSE = 300;

/** For a request that is made for each text: the last answer stays until the next has come. */
export const WHILE_TYPING = {
  placeholderData: keepPreviousData,
  gcTime: 0,
  retry: (count: number, error: Error) =>
    count < 3 && error instanceof ApiError && error.status === 429,
};

/** Where this browser keeps a user's unsaved text. Several services may share an origin. */
function useStorageKey(dagId: string): string {
  const { username } = useSession().user;
  return `howdah-draft:${new URL(document.baseURI).pathname}:${username}:${dagId}`;
}

function useWorkingCopy({ dagId, text, latest: { version } }: DraftDetails): WorkingCopy {
  const key = useStorageKey(dagId);
  const [copy] = useState(() => new WorkingCopy(localStorage, key, { text, baseVersion: version }));
  useLayoutEffect(() => copy.follow({ text, baseVersion: version }), [copy, text, version]);
  useWindowEvent('storage', (event) => event.key === key && copy.reload());
  useWindowEvent('beforeunload', (event) => copy.state().isKept || event.preventDefault());
  return copy;
}

function byItem(problems: Problem[], items: Item[]): Editor['problems'] {
  const byPath = new Map(items.map((item) => [item.path.join(), item.id]));
  const grouped: Editor['problems'] = new Map();
  for (const problem of problems) {
    const { path, taskId } = problem;
    const around = path.flatMap((_, end) => byPath.get(path.slice(0, end + 1).join()) ?? []);
    // The path of an earlier text may lead to another task by now.
    const id = taskId ?? around.at(-1);
    grouped.set(id, [...(grouped.get(id) ?? []), problem]);
  }
  return grouped;
}

export function useEditorState(given: Pick<Editor, 'draft' | 'catalogue' | 'rules'>): Editor {
  const { draft } = given;
  const { dagId } = draft;
  const copy = useWorkingCopy(draft);
  const work = useSyncExternalStore(copy.subscribe, copy.state);
  const read = useMemo(() => readDag(work.text), [work.text]);
  const [lastRead, setLastRead] = useState(NO_DAG);
  if (read && read !== lastRead) setLastRead(read);
  const model = read ?? lastRead;

  const mayEdit = draft.refusals.save === null;
  const canEdit = mayEdit && read !== undefined;
  const [text] = useDebouncedValue(work.text, TYPING_PAUSE);
  const check = useApi(
    'POST /drafts/:dagId/check',
    { dagId, body: { text } },
    { ...WHILE_TYPING, enabled: mayEdit },
  );
  const choices = useApi('GET /drafts/:dagId/choices', { dagId }, { enabled: mayEdit }).data;
  const problems = useMemo(
    () => byItem(check.data?.problems ?? [], model.items),
    [check.data, model],
  );
  const [ids, select] = useState<string[]>([]);
  const [trial, setTrial] = useState({ date: '', conf: '' });

  return {
    ...given,
    choices,
    copy,
    work,
    model,
    mayEdit,
    canEdit,
    problems,
    select,
    trial,
    setTrial,
    isInConflict: work.isDirty && work.baseVersion < draft.latest.version,
    isYaml: read !== undefined,
    checked: check.data,
    isChecking: mayEdit && (text !== work.text || check.isPlaceholderData || check.isPending),
    checkFailure: check.error,
    selected: model.items.filter(({ id }) => ids.includes(id)),
    apply(edit, place) {
      const edited = canEdit ? edit(copy.state().text) : undefined;
      if (!edited) return;
      copy.change(edited.text, place);
      if (edited.ids) select(edited.ids);
    },
  };
}

import { Accordion, Alert, Button, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Catalogue, OptionSchema } from '../../../server/schemas/index.ts';
import { useEditor } from '../context.ts';
import type { Item } from '../model/dag-model.ts';
import { ungroup } from '../model/edits.ts';
import { Field, type FieldProps, messagesOf } from './field.tsx';
import { GroupInput, NameInput, UpstreamInput } from './placing.tsx';
import { useFormWords } from './words.ts';

/** An operator lists its chief options first. Those past these are folded away, unless required. */
const CHIEF = 5;

type Option = Pick<FieldProps, 'schema' | 'isRequired' | 'isCommon'> & { name: string };
type Part = 'chief' | 'more' | 'sensor' | 'task';

function optionsOf({ properties = {}, required = [] }: OptionSchema, isCommon: boolean): Option[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    isCommon,
    isRequired: required.includes(name),
  }));
}

function partsOf(item: Item, { operators, options }: Catalogue): Record<Part, Option[]> {
  const operator = operators.find(({ type }) => type === item.type);
  const own =
    item.kind === 'group'
      ? optionsOf(options.group, true).filter(({ name }) => name !== 'groupId')
      : optionsOf(operator?.options ?? {}, false);
  const shared = (kind: 'task' | 'sensor' | 'job'): Option[] =>
    operator?.shared.includes(kind) ? optionsOf(options[kind], true) : [];
  const isChief = ({ isRequired }: Option, index: number): boolean => isRequired || index < CHIEF;
  const parts = {
    chief: own.filter(isChief),
    more: [...own.filter((option, index) => !isChief(option, index)), ...shared('job')],
    sensor: shared('sensor'),
    task: shared('task'),
  };
  // What nothing takes is shown too, so that it can be mended.
  const known = new Set(Object.values(parts).flatMap((part) => part.map(({ name }) => name)));
  const strays = Object.keys(item.options).filter((name) => !known.has(name));
  parts.chief.push(...strays.map((name) => ({ name, schema: undefined })));
  return parts;
}

/** The form of a task or a group, made from the catalogue alone. */
export function ItemForm({ item }: { item: Item }): ReactNode {
  const t = useFormWords();
  const { catalogue, problems, apply, canEdit } = useEditor();
  const parts = partsOf(item, catalogue);
  const own = problems.get(item.id) ?? [];
  const names = ['upstream', ...Object.values(parts).flatMap((part) => part.map((it) => it.name))];
  const elsewhere = own.filter(({ option }) => !names.includes(option ?? ''));

  const fields = (part: Part): ReactNode =>
    parts[part].map(({ name, ...option }) => (
      <Field
        key={name}
        {...option}
        path={[...item.path, name]}
        value={item.options[name]}
        inherited={item.kind === 'task' ? item.inherited[name] : undefined}
        problems={own.filter((problem) => problem.option === name)}
      />
    ));
  const folded = (['sensor', 'more', 'task'] as const).filter((part) => parts[part].length > 0);
  const countSet = (part: Part): number =>
    parts[part].filter((it) => it.name in item.options).length;
  const isWrong = (part: Part): boolean =>
    parts[part].some(({ name }) => own.some(({ option }) => option === name));
  const [open, setOpen] = useState<string[]>([]);
  const wrong = folded.filter((part) => isWrong(part) && !open.includes(part));
  if (wrong.length > 0) setOpen([...open, ...wrong]);
  return (
    <>
      <Stack gap="sm" p="md">
        {elsewhere.length > 0 && (
          <Alert color="red" p="xs">
            {messagesOf(elsewhere)}
          </Alert>
        )}
        <NameInput item={item} />
        <UpstreamInput item={item} />
        <GroupInput item={item} />
        {fields('chief')}
        {item.kind === 'group' && canEdit && (
          <Button variant="default" onClick={() => apply((text) => ungroup(text, item.id))}>
            {t('ungroup')}
          </Button>
        )}
      </Stack>
      <Accordion
        multiple
        value={open}
        onChange={setOpen}
        transitionDuration={0}
        keepMounted={false}
      >
        {folded.map((part) => (
          <Accordion.Item key={part} value={part}>
            <Accordion.Control>
              <Text span size="sm" fw={600} mr="xs">
                {t(part)}
              </Text>{' '}
              <Text span size="xs" c={isWrong(part) ? 'var(--state-failed)' : 'dimmed'}>
                {isWrong(part)
                  ? t('hasProblem')
                  : countSet(part) > 0 && t('countSet', { count: countSet(part) })}
              </Text>
            </Accordion.Control>
            <Accordion.Panel>
              <Stack gap="sm">{fields(part)}</Stack>
            </Accordion.Panel>
          </Accordion.Item>
        ))}
      </Accordion>
    </>
  );
}

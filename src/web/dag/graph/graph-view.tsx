import '@xyflow/react/dist/style.css';

import { useElementSize } from '@mantine/hooks';
import { IconTopologyStar3 } from '@tabler/icons-react';
import { MiniMap, type Viewport } from '@xyflow/react';
import { type ReactNode, useMemo, useState } from 'react';
import { Empty, Failure, Loading } from '../../parts/placeholders.tsx';
import { stateColor } from '../../parts/state-badge.tsx';
import { stateOfAll, URGENCY } from '../outline.ts';
import { useSelection } from '../selection.ts';
import type { Subject } from '../subject.ts';
import { useOutline } from '../use-outline.ts';
import { useDagWords } from '../words.ts';
import {
  EDGE_TYPES,
  edgesOf,
  type ItemNode,
  NODE_TYPES,
  nodesOf,
  type Scene,
  SceneContext,
} from './elements.tsx';
import { MANY, Surface } from './surface.tsx';
import classes from './graph.module.css';
import { type Drawing, useLayout } from './use-layout.ts';
import { openingViewport, viewportShowing } from './viewport.ts';

export function GraphView({ run, version }: Subject): ReactNode {
  const t = useDagWords();
  const [{ task: selected }, select] = useSelection();
  const { tasks, items, toggle } = useOutline(version.tasks);
  const drawing = useLayout(items, tasks);
  const { ref, ...size } = useElementSize<HTMLDivElement>();
  const scene = useMemo((): Omit<Scene, 'reveal'> => {
    const states = new Map(run?.tasks.map(({ taskId, state }) => [taskId, state]));
    const types = new Map(version.tasks.map(({ taskId, type }) => [taskId, type]));
    return {
      selected,
      toggle,
      stateOf: ({ taskIds }) => stateOfAll(taskIds.map((taskId) => states.get(taskId))),
      typeOf: (taskId) => types.get(taskId),
      choose: (task) => select({ run: run?.runId, task }),
    };
  }, [run, version, selected, select, toggle]);

  function content(): ReactNode {
    if (items.length === 0) return <Empty icon={IconTopologyStar3} title={t('noTasks')} />;
    if (drawing instanceof Error)
      return <Failure error={new Error(`${t('noLayout')} ${drawing.message}`)} />;
    return drawing && size.width > 0 ? <Canvas {...{ drawing, scene }} {...size} /> : <Loading />;
  }
  return (
    <div ref={ref} className={classes.graph}>
      {content()}
    </div>
  );
}

interface CanvasProps {
  drawing: Drawing;
  scene: Omit<Scene, 'reveal'>;
  width: number;
  height: number;
}

function Canvas({ drawing, scene, width, height }: CanvasProps): ReactNode {
  const { items, boxes } = drawing;
  const nodes = useMemo(() => nodesOf(drawing), [drawing]);
  const edges = useMemo(() => edgesOf(drawing), [drawing]);
  const [toggled, setToggled] = useState<string>();
  const size = { width, height };

  function opening(): Viewport {
    const urgency = (item: (typeof items)[number]): number =>
      item.kind === 'openGroup' ? Infinity : URGENCY[scene.stateOf(item) ?? 'none'];
    const pressing = items.reduce((most, item) => (urgency(item) < urgency(most) ? item : most));
    const [focus] = [toggled, scene.selected, pressing.id].flatMap(
      (id) => boxes.get(id ?? '') ?? [],
    );
    return focus ? openingViewport([...boxes.values()], focus, size) : { x: 0, y: 0, zoom: 1 };
  }
  const [viewport, setViewport] = useState(opening);
  const [last, setLast] = useState({ drawing, width, selected: scene.selected });
  if (last.drawing !== drawing || last.width !== width || last.selected !== scene.selected) {
    const box = boxes.get(scene.selected ?? '');
    if (last.drawing !== drawing || last.width !== width) setViewport(opening());
    else if (box) setViewport(viewportShowing(box, viewport, size));
    if (last.drawing !== drawing) setToggled(undefined);
    setLast({ drawing, width, selected: scene.selected });
  }

  const wholeScene = useMemo(
    (): Scene => ({
      ...scene,
      toggle(group) {
        setToggled(group.id);
        scene.toggle(group);
      },
      reveal(id) {
        const box = boxes.get(id);
        if (box) setViewport((now) => viewportShowing(box, now, { width, height }));
      },
    }),
    [scene, boxes, width, height],
  );
  const colorOf = ({ data: { item } }: ItemNode): string =>
    item.kind === 'openGroup' ? 'transparent' : stateColor(scene.stateOf(item) ?? 'none');
  return (
    <SceneContext value={wholeScene}>
      <Surface
        {...{ nodes, edges, viewport }}
        onViewportChange={setViewport}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        nodesConnectable={false}
      >
        {nodes.length > MANY && (
          <MiniMap pannable zoomable nodeColor={colorOf} style={{ width: 160, height: 110 }} />
        )}
      </Surface>
    </SceneContext>
  );
}

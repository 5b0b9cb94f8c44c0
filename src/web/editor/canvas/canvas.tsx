import '@xyflow/react/dist/style.css';

import { useElementSize } from '@mantine/hooks';
import type { OnConnectEnd, Viewport } from '@xyflow/react';
import { type ReactNode, useMemo, useState } from 'react';
import { edgesOf } from '../../dag/graph/elements.tsx';
import { Surface } from '../../dag/graph/surface.tsx';
import graph from '../../dag/graph/graph.module.css';
import { type Drawing, useLayout } from '../../dag/graph/use-layout.ts';
import { openingViewport, viewportShowing } from '../../dag/graph/viewport.ts';
import { outlineOf, type PlacedTask } from '../../dag/outline.ts';
import { useDagWords } from '../../dag/words.ts';
import { Failure, Loading } from '../../parts/placeholders.tsx';
import classes from './canvas.module.css';
import { EDGE_TYPES, NODE_TYPES, nodesDownward, type Scene, SceneContext } from './elements.tsx';

/** To draw an edge, both of its ends must be in view, so a graph shrinks this far to stay whole. */
const LEAST_WHOLE_ZOOM = 0.5;
const MARGIN = 24;

interface CanvasProps {
  tasks: PlacedTask[];
  scene: Scene;
  /** The item to keep in view. */
  focus?: string;
  onBlankClick?: () => void;
}

/** The id of the task or group that an element of the canvas belongs to. */
export function itemAround(element: Element | null): string | undefined {
  return element?.closest<HTMLElement>('[data-item]')?.dataset.item;
}

/** A graph that lays itself out downward, to leave room for a form, with every group open. It fills a positioned parent. */
export function Canvas({ tasks, ...props }: CanvasProps): ReactNode {
  const t = useDagWords();
  // Most edits leave the shape as it is, and need no new layout.
  const shape = JSON.stringify(tasks);
  const outline = useMemo(() => {
    const placed = JSON.parse(shape) as PlacedTask[];
    return [outlineOf(placed, new Set(placed.flatMap(({ groups }) => groups))), placed] as const;
  }, [shape]);
  const drawing = useLayout(...outline, true);
  const { ref, ...size } = useElementSize<HTMLDivElement>();
  return (
    <div
      ref={ref}
      className={`${graph.graph} ${classes.canvas}`}
      data-wired={props.scene.wiring && ''}
      aria-busy={!(drawing instanceof Error) && drawing?.items !== outline[0]}
    >
      {drawing instanceof Error ? (
        <Failure error={new Error(`${t('noLayout')} ${drawing.message}`)} />
      ) : drawing && size.width > 0 ? (
        <Flow {...props} {...size} drawing={drawing} />
      ) : (
        <Loading />
      )}
    </div>
  );
}

type FlowProps = Omit<CanvasProps, 'tasks'> & { drawing: Drawing; width: number; height: number };

function viewportFor({ drawing, focus, width, height }: FlowProps, now?: Viewport): Viewport {
  const boxes = [...drawing.boxes.values()];
  const right = boxes.reduce((most, box) => Math.max(most, box.x + box.width), 1);
  const bottom = boxes.reduce((most, box) => Math.max(most, box.y + box.height), 1);
  const zoom = Math.min(1, (width - 2 * MARGIN) / right, (height - 2 * MARGIN) / bottom);
  if (zoom >= LEAST_WHOLE_ZOOM) {
    return { zoom, x: (width - right * zoom) / 2, y: (height - bottom * zoom) / 2 };
  }
  const box = drawing.boxes.get(focus ?? '');
  if (now) return box ? viewportShowing(box, now, { width, height }) : now;
  return boxes[0]
    ? openingViewport(boxes, box ?? boxes[0], { width, height })
    : { x: 0, y: 0, zoom: 1 };
}

function Flow(props: FlowProps): ReactNode {
  const { drawing, scene, focus, width, height, onBlankClick } = props;
  const nodes = useMemo(() => nodesDownward(drawing), [drawing]);
  const edges = useMemo(() => edgesOf(drawing), [drawing]);
  const [viewport, setViewport] = useState(() => viewportFor(props));
  function reveal(id: string | undefined): void {
    const box = drawing.boxes.get(id ?? '');
    if (box) setViewport((now) => viewportShowing(box, now, { width, height }));
  }
  const [last, setLast] = useState({ drawing, width, focus });
  if (last.drawing !== drawing || last.width !== width || last.focus !== focus) {
    if (last.drawing === drawing && last.width === width) reveal(focus);
    else setViewport(viewportFor(props, viewport));
    setLast({ drawing, width, focus });
  }

  // An edge may be dropped anywhere on a task, not only on its dot.
  const onConnectEnd: OnConnectEnd = (event, { isValid, fromHandle }) => {
    const { clientX, clientY } = 'changedTouches' in event ? event.changedTouches[0]! : event;
    const other = itemAround(document.elementFromPoint(clientX, clientY));
    if (isValid || !fromHandle || other === undefined || other === fromHandle.nodeId) return;
    if (fromHandle.type === 'source') scene.wiring?.connect(fromHandle.nodeId, other);
    else scene.wiring?.connect(other, fromHandle.nodeId);
  };
  return (
    <SceneContext value={{ ...scene, reveal }}>
      <Surface
        {...{ nodes, edges, viewport, onConnectEnd }}
        onViewportChange={setViewport}
        onConnect={({ source, target }) => scene.wiring?.connect(source, target)}
        isValidConnection={({ source, target }) => source !== target}
        onEdgeClick={scene.wiring && ((_, { id }) => scene.wiring?.choose(id))}
        onPaneClick={onBlankClick}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        selectionKeyCode={null}
      />
    </SceneContext>
  );
}

import {
  IconAlertTriangleFilled,
  IconMinus,
  IconPencil,
  IconPlus,
  IconSquareXFilled,
  IconX,
} from '@tabler/icons-react';
import {
  BaseEdge,
  EdgeLabelRenderer,
  type EdgeProps,
  Handle,
  type NodeProps,
  Position,
} from '@xyflow/react';
import { createContext, type KeyboardEvent, type ReactNode, use } from 'react';
import { type ItemNode, nodesOf, type RoutedEdge } from '../../dag/graph/elements.tsx';
import type { Point } from '../../dag/graph/layout.ts';
import type { Drawing } from '../../dag/graph/use-layout.ts';
import classes from './canvas.module.css';
import { useCanvasWords } from './words.ts';

const SHAPES = {
  error: IconSquareXFilled,
  warning: IconAlertTriangleFilled,
  added: IconPlus,
  removed: IconMinus,
  changed: IconPencil,
};
export type Tone = keyof typeof SHAPES;

export interface Look {
  /** Its second line. */
  about?: string;
  tone?: Tone;
  /** What the tone means here. */
  note?: string;
  isSelected?: boolean;
  isFaded?: boolean;
}

/** What changes while the layout stays. Edges are named `source target`. */
export interface Scene {
  lookOf: (id: string) => Look;
  edgeLookOf?: (edge: string) => Look;
  choose?: (id: string, how: 'alone' | 'also' | 'open') => void;
  /** Without it, edges can be neither drawn nor removed. */
  wiring?: {
    connect: (source: string, target: string) => void;
    choose: (edge: string) => void;
    remove: (edge: string) => void;
  };
}

export const SceneContext = createContext<Scene & { reveal: (id: string) => void }>(
  undefined as never,
);

export function nodesDownward(drawing: Drawing): ItemNode[] {
  return nodesOf(drawing).map(({ width = 0, height = 0, ...node }) => ({
    ...node,
    width,
    height,
    handles: [
      { type: 'target', position: Position.Top, x: width / 2, y: 0 },
      { type: 'source', position: Position.Bottom, x: width / 2, y: height },
    ],
  }));
}

function ItemBox({ data: { item } }: NodeProps<ItemNode>): ReactNode {
  const t = useCanvasWords();
  const { lookOf, choose, wiring, reveal } = use(SceneContext);
  const { id, kind, label } = item;
  const { about, tone, note, isSelected, isFaded } = lookOf(id);
  const Shape = tone && SHAPES[tone];
  const isConnectable = wiring !== undefined;
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    choose?.(id, event.shiftKey ? 'also' : event.key === 'Enter' ? 'open' : 'alone');
  }
  return (
    <div
      className={classes.item}
      data-item={id}
      data-kind={kind}
      data-tone={tone}
      data-selected={isSelected || undefined}
      data-faded={isFaded || undefined}
    >
      <Handle type="target" position={Position.Top} {...{ isConnectable }} />
      <button
        type="button"
        title={note ?? id}
        aria-label={tone ? `${id}: ${t(tone)}` : id}
        aria-pressed={choose && Boolean(isSelected)}
        onClick={(event) =>
          choose?.(id, event.shiftKey || event.ctrlKey || event.metaKey ? 'also' : 'alone')
        }
        onKeyDown={onKeyDown}
        onKeyUp={(event) => event.preventDefault()}
        onFocus={({ target }) => target.matches(':focus-visible') && reveal(id)}
      >
        {Shape && <Shape aria-hidden size={kind === 'task' ? 18 : 14} />}
        <span>
          <b>{label}</b>
          {kind === 'task' && <small>{about}</small>}
        </span>
      </button>
      <Handle
        type="source"
        position={Position.Bottom}
        title={t('dragHint')}
        {...{ isConnectable }}
      />
    </div>
  );
}

const ARROWHEAD = 'm-4,-7 l4,6 l4,-6';
/** How far an edge that leads back up, as in a cycle, swings out. It would hide behind its tasks. */
const SWING = { x: 240, y: 110 };

/** A curve that is upright at each point, and a place on it about half-way along. */
function courseOf(points: Point[]): { path: string; middle: Point } {
  const [start, end] = [points[0]!, points.at(-1)!];
  if (end.y < start.y) {
    const [out, back] = [
      `${start.x - SWING.x},${start.y + SWING.y}`,
      `${end.x - SWING.x},${end.y - SWING.y}`,
    ];
    return {
      path: `M${start.x},${start.y} C${out} ${back} ${end.x},${end.y - 8} v8 ${ARROWHEAD}`,
      middle: { x: (start.x + end.x) / 2 - 0.75 * SWING.x, y: (start.y + end.y) / 2 },
    };
  }
  const curves = points.map(({ x, y }, index) => {
    const from = points[index - 1];
    const level = from && (from.y + y) / 2;
    return from ? `C${from.x},${level} ${x},${level} ${x},${y}` : `M${x},${y}`;
  });
  const half = (points.length - 1) / 2;
  const [a, b] = [points[Math.floor(half)]!, points[Math.ceil(half)]!];
  return {
    path: `${curves.join('')} ${ARROWHEAD}`,
    middle: { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 },
  };
}

function Line({ id, source, target, data }: EdgeProps<RoutedEdge>): ReactNode {
  const t = useCanvasWords();
  const { edgeLookOf, wiring } = use(SceneContext);
  const { tone, isSelected } = edgeLookOf?.(id) ?? {};
  const { path, middle } = courseOf(data!.points);
  return (
    <g className={classes.line} data-tone={tone} data-selected={isSelected || undefined}>
      <BaseEdge path={path} interactionWidth={wiring ? 20 : 0} />
      {isSelected && wiring && (
        <EdgeLabelRenderer>
          <button
            type="button"
            className={`${classes.cut} nopan`}
            style={{ left: middle.x, top: middle.y }}
            aria-label={t('removeEdge', { source, target })}
            title={t('removeEdge', { source, target })}
            onClick={(event) => {
              event.stopPropagation();
              wiring.remove(id);
            }}
          >
            <IconX aria-hidden size={14} />
          </button>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}

export const NODE_TYPES = { item: ItemBox };
export const EDGE_TYPES = { routed: Line };

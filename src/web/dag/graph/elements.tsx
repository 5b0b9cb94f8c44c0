import {
  BaseEdge,
  type Edge,
  type EdgeProps,
  Handle,
  type Node,
  type NodeProps,
  Position,
} from '@xyflow/react';
import { createContext, type CSSProperties, type ReactNode, use } from 'react';
import type { TaskState } from '../../../core/states.ts';
import { stateColor, StateIcon } from '../../parts/state-badge.tsx';
import { useStateWords } from '../../parts/words.ts';
import { GroupToggle } from '../item-name.tsx';
import type { OutlineItem } from '../outline.ts';
import { useDagWords } from '../words.ts';
import classes from './graph.module.css';
import type { Point } from './layout.ts';
import type { Drawing } from './use-layout.ts';

export type ItemNode = Node<{ item: OutlineItem }>;
export type RoutedEdge = Edge<{ points: Point[] }>;

/** What changes while the layout stays. Nodes read it from here, so React Flow's own stay as they are. */
export interface Scene {
  selected: string | undefined;
  stateOf: (item: OutlineItem) => TaskState | undefined;
  typeOf: (taskId: string) => string | undefined;
  choose: (id: string) => void;
  toggle: (group: OutlineItem) => void;
  reveal: (id: string) => void;
}
export const SceneContext = createContext<Scene>(undefined as never);

export function nodesOf({ items, boxes }: Drawing): ItemNode[] {
  return items.map((item) => {
    const { x = 0, y = 0, width = 0, height = 0 } = boxes.get(item.id) ?? {};
    return {
      id: item.id,
      type: 'item',
      position: { x, y },
      width,
      height,
      data: { item },
      zIndex: item.kind === 'openGroup' ? 0 : 1,
      // With these, an edge can be drawn to a node that is out of view and was never measured.
      handles: [
        { type: 'target', position: Position.Left, x: 0, y: height / 2 },
        { type: 'source', position: Position.Right, x: width, y: height / 2 },
      ],
    };
  });
}

export function edgesOf({ links }: Drawing): RoutedEdge[] {
  return links.map(({ source, target, points }) => ({
    id: `${source} ${target}`,
    type: 'routed',
    source,
    target,
    ariaLabel: `${source} → ${target}`,
    data: { points },
  }));
}

function ItemBox({ data: { item } }: NodeProps<ItemNode>): ReactNode {
  const [t, stateName] = [useDagWords(), useStateWords()];
  const { selected, stateOf, typeOf, choose, toggle, reveal } = use(SceneContext);
  const { id, kind, label, taskIds } = item;
  const state = stateOf(item);
  const what = kind === 'task' ? typeOf(id) : t('tasks', { count: taskIds.length });
  return (
    <div
      className={classes.item}
      data-kind={kind}
      data-selected={id === selected || undefined}
      style={{ '--state': stateColor(state ?? 'none') } as CSSProperties}
      onFocus={({ target }) => target.matches(':focus-visible') && reveal(id)}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <button
        type="button"
        className={classes.choose}
        title={id}
        aria-label={state ? `${id}: ${stateName(state)}` : id}
        aria-current={id === selected}
        onClick={() => choose(id)}
      >
        {state && <StateIcon state={state} size={kind === 'openGroup' ? 14 : 20} />}
        <span>
          <b>{label}</b>
          {kind !== 'openGroup' && <small>{what}</small>}
        </span>
      </button>
      {kind !== 'task' && <GroupToggle item={item} onToggle={toggle} />}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
}

/** A curve that is level at each point, with an arrowhead at the last. */
function pathThrough(points: Point[]): string {
  const curves = points.map(({ x, y }, index) => {
    const from = points[index - 1];
    const middle = from && (from.x + x) / 2;
    return from ? `C${middle},${from.y} ${middle},${y} ${x},${y}` : `M${x},${y}`;
  });
  return `${curves.join('')} m-7,-4 l6,4 l-6,4`;
}

function RoutedLine({ source, target, data }: EdgeProps<RoutedEdge>): ReactNode {
  const { selected } = use(SceneContext);
  const className = source === selected || target === selected ? classes.selectedEdge : undefined;
  return (
    <BaseEdge path={pathThrough(data?.points ?? [])} interactionWidth={0} className={className} />
  );
}

export const NODE_TYPES = { item: ItemBox };
export const EDGE_TYPES = { routed: RoutedLine };

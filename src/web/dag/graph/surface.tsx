import {
  Background,
  Controls,
  type Edge,
  type Node,
  ReactFlow,
  type ReactFlowProps,
} from '@xyflow/react';
import { type ReactNode, useMemo } from 'react';
import { useDagWords } from '../words.ts';

/** Past this many nodes, only those in view are rendered. */
export const MANY = 40;

/** A graph to pan and zoom. The layout places its nodes, and they handle keys and focus themselves. */
export function Surface<N extends Node, E extends Edge>({
  children,
  ...props
}: ReactFlowProps<N, E> & { nodes: N[] }): ReactNode {
  const t = useDagWords();
  const labels = useMemo(
    () => ({
      'controls.ariaLabel': t('zoom'),
      'controls.zoomIn.ariaLabel': t('zoomIn'),
      'controls.zoomOut.ariaLabel': t('zoomOut'),
      'controls.fitView.ariaLabel': t('zoomToFit'),
      'minimap.ariaLabel': t('map'),
    }),
    [t],
  );
  return (
    <ReactFlow
      aria-label={t('graph')}
      ariaLabelConfig={labels}
      onlyRenderVisibleElements={props.nodes.length > MANY}
      minZoom={0.02}
      maxZoom={1.5}
      nodesDraggable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      disableKeyboardA11y
      zoomOnDoubleClick={false}
      deleteKeyCode={null}
      panActivationKeyCode={null}
      {...props}
    >
      <Background gap={20} />
      <Controls showInteractive={false} />
      {children}
    </ReactFlow>
  );
}

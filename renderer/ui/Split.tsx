import { Fragment, type ReactNode } from 'react'
import { Group, type Layout, Panel, Separator } from 'react-resizable-panels'
import { useRemembered } from './remembered.ts'
import './Split.css'

export interface Pane {
  /** Unique in the page. */
  id: string
  /** Used in the label of the next handle: "Resize the <label>". */
  label: string
  /** A number is in pixels. A string is a percentage, such as `40%`. */
  size?: number | string
  minSize: number
  maxSize?: number | string
  content: ReactNode
}

export interface SplitProps {
  /** The key under which the pane sizes are saved. */
  id: string
  orientation?: 'horizontal' | 'vertical'
  panes: readonly Pane[]
}

/** Panes that resize by pointer and by keyboard. It fills its parent. */
export function Split({ id, orientation = 'horizontal', panes }: SplitProps): ReactNode {
  const [layout, setLayout] = useRemembered<Layout>(`panes.${id}`, {})
  const fits = panes.every((pane) => Number(layout[pane.id]) > 0)
  return (
    <Group
      className="split"
      orientation={orientation}
      defaultLayout={fits ? layout : undefined}
      onLayoutChanged={(next, { isUserInteraction }) => isUserInteraction && setLayout(next)}
    >
      {panes.map(({ id, label, size, minSize, maxSize, content }, index) => (
        <Fragment key={id}>
          <Panel id={id} defaultSize={size} minSize={minSize} maxSize={maxSize}>
            {content}
          </Panel>
          {index < panes.length - 1 && (
            <Separator className="split-handle" aria-label={`Resize the ${label}`} />
          )}
        </Fragment>
      ))}
    </Group>
  )
}

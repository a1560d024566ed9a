import { Crosshair } from 'lucide-react'
import type { MouseEvent, ReactNode } from 'react'
import { IconButton } from '../ui/Button.tsx'
import { classNames } from '../ui/class-names.ts'
import { useScrollIntoView } from './use-scroll-into-view.ts'
import './Selectable.css'

export interface SelectableProps {
  className: string
  selected: boolean
  /** The item shown. Needed when a recycled key gives this element a different item. */
  subject?: unknown
  onSelect(): void
  children: ReactNode
}

/** A part of the chat that is linked to a row of the timeline. */
export function Selectable({
  className,
  selected,
  subject,
  onSelect,
  children,
}: SelectableProps): ReactNode {
  const ref = useScrollIntoView(selected, subject)

  function onClick({ target }: MouseEvent): void {
    const onControl = (target as Element).closest(
      'a, button, input, textarea, label, [role="menu"]',
    )
    if (!onControl && getSelection()?.isCollapsed !== false) onSelect()
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: keyboard users have the button inside.
    // biome-ignore lint/a11y/noStaticElementInteractions: it holds links, so it cannot be a button.
    <div
      ref={ref}
      className={classNames('selectable', className)}
      aria-current={selected || undefined}
      onClick={onClick}
    >
      {children}
      <IconButton
        className="selectable-button"
        size="sm"
        variant="default"
        icon={Crosshair}
        label="Show on the timeline"
        onClick={onSelect}
      />
    </div>
  )
}

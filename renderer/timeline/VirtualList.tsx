import { ArrowDownToLine } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useId, useRef } from 'react'
import { Button } from '../ui/Button.tsx'
import { useRecycledKeys } from '../ui/use-recycled-keys.ts'
import { useSize } from './use-size.ts'
import { type ScrollInput, useVirtualScroll } from './use-virtual-scroll.ts'
import './VirtualList.css'

/** The height of a one-line item or a header. */
export const LINE_HEIGHT = 24
const OVERSCAN = 4
const ITEM_ROLES = { listbox: 'option', tree: 'treeitem', grid: 'row' } as const

export interface Item {
  className: string
  expanded?: boolean
  level?: number
  content: ReactNode
}

export interface VirtualListProps extends Omit<ScrollInput, 'viewport' | 'reveal'> {
  label: string
  kind: keyof typeof ITEM_ROLES
  /** The cells of a grid's first row, which stays in view. */
  header?: ReactNode
  /** -1 for none. */
  selected: number
  /** The item that the arrow keys start from and that stays in view. Defaults to `selected`. */
  cursor?: number
  /** The label of the button that scrolls back to the end of a growing list. */
  followLabel?: string
  item(index: number): Item
  /** `backward` is true for the up arrow key. */
  onSelect(index: number, backward?: boolean): void
  onKeyDown?(event: KeyboardEvent): void
}

/** Renders only the items in view. All items have the same height. */
export function VirtualList(props: VirtualListProps): ReactNode {
  const { label, kind, header, count, itemHeight, selected, cursor = selected, onSelect } = props
  const id = useId()
  const ref = useRef<HTMLDivElement>(null)
  const viewport = useSize(ref).height - (header ? LINE_HEIGHT : 0)
  const scroll = useVirtualScroll(ref, { ...props, viewport, reveal: cursor })
  const first = Math.max(0, Math.floor(scroll.offset / itemHeight) - OVERSCAN)
  const last = Math.min(count, Math.ceil((scroll.offset + viewport) / itemHeight) + OVERSCAN)
  const keyOf = useRecycledKeys(first, last)

  function onKeyDown(event: KeyboardEvent): void {
    props.onKeyDown?.(event)
    const page = Math.max(1, Math.floor(viewport / itemHeight) - 1)
    const target = {
      ArrowDown: cursor + 1,
      ArrowUp: cursor < 0 ? count - 1 : selected < 0 ? cursor : cursor - 1,
      PageDown: cursor + page,
      PageUp: cursor - page,
      Home: 0,
      End: count - 1,
    }[event.key]
    if (target === undefined || count === 0) return
    event.preventDefault()
    onSelect(Math.min(Math.max(target, 0), count - 1), event.key === 'ArrowUp')
  }

  const items: ReactNode[] = []
  for (let index = first; index < last; index++) {
    const { className, expanded, level, content } = props.item(index)
    const semantics = {
      role: ITEM_ROLES[kind],
      'aria-selected': index === selected,
      'aria-expanded': expanded,
      'aria-level': level,
      ...(kind === 'grid'
        ? { 'aria-rowindex': index + 2 }
        : { 'aria-posinset': index + 1, 'aria-setsize': count }),
      onClick: () => onSelect(index),
    }
    const top = index * itemHeight - scroll.offset + scroll.scrollTop
    items.push(
      <div
        key={keyOf(index)}
        id={`${id}-${index}`}
        className={`virtual-item ${className}`}
        style={{ top, height: itemHeight }}
        {...semantics}
      >
        {content}
      </div>,
    )
  }

  const semantics = {
    role: kind,
    tabIndex: 0,
    'aria-label': label,
    'aria-rowcount': kind === 'grid' ? count + 1 : undefined,
    'aria-activedescendant': selected >= first && selected < last ? `${id}-${selected}` : undefined,
    onKeyDown,
  }
  return (
    <div className="virtual">
      <div ref={ref} className="virtual-list" onScroll={scroll.onScroll} {...semantics}>
        {header}
        <div className="virtual-items" style={{ height: scroll.height }}>
          {items}
        </div>
      </div>
      {props.followLabel && props.growing && !scroll.following && (
        <Button
          className="virtual-follow"
          size="sm"
          icon={ArrowDownToLine}
          onClick={() => {
            ref.current?.focus()
            scroll.follow()
          }}
        >
          {props.followLabel}
        </Button>
      )}
    </div>
  )
}

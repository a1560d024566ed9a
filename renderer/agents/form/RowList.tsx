import { Plus, X } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { flushSync } from 'react-dom'
import { Button, IconButton } from '../../ui/Button.tsx'
import './RowList.css'

export interface RowListProps<Item> {
  /** Used in the button labels, such as `Header`. */
  noun: string
  items: Item[]
  blank: Item
  errorAt(index: number): string | undefined
  onChange(items: Item[]): void
  /** An example of `label` is `Header 2`. */
  children(item: Item, change: (changes: Partial<Item>) => void, label: string): ReactNode
}

/** An editable list with Add and Remove buttons. */
export function RowList<Item>(props: RowListProps<Item>): ReactNode {
  const { noun, items, blank, errorAt, onChange, children } = props
  const list = useRef<HTMLDivElement>(null)

  function add(): void {
    flushSync(() => onChange([...items, blank]))
    list.current?.querySelector<HTMLElement>('.row-list-item:last-of-type input')?.focus()
  }

  return (
    <div ref={list} className="row-list">
      {items.map((item, index) => {
        const label = `${noun} ${index + 1}`
        const error = errorAt(index)
        return (
          <div key={label} className="row-list-item">
            <div className="row-list-fields">
              {children(
                item,
                (changes) => onChange(items.with(index, { ...item, ...changes })),
                label,
              )}
            </div>
            <IconButton
              icon={X}
              label={`Remove ${label.toLowerCase()}`}
              onClick={() => onChange(items.toSpliced(index, 1))}
            />
            {error && <p className="field-error">{error}</p>}
          </div>
        )
      })}
      <Button size="sm" icon={Plus} onClick={add}>
        Add a {noun.toLowerCase()}
      </Button>
    </div>
  )
}

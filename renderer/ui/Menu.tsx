import { Check, type LucideIcon } from 'lucide-react'
import { DropdownMenu as Radix } from 'radix-ui'
import type { ReactElement, ReactNode } from 'react'
import './Menu.css'

export interface MenuProps {
  /** A `Button` or an `IconButton`. */
  trigger: ReactElement
  align?: 'start' | 'end'
  children: ReactNode
}

export function Menu({ trigger, align = 'start', children }: MenuProps): ReactNode {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content className="menu" align={align} sideOffset={4} collisionPadding={8}>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  )
}

export interface MenuItemProps {
  icon?: LucideIcon
  /** Secondary text at the end of the item. */
  hint?: ReactNode
  /** Makes the item a radio item. */
  checked?: boolean
  disabled?: boolean
  onSelect(): void
  children: ReactNode
}

export function MenuItem({
  icon: Icon,
  hint,
  checked,
  children,
  ...rest
}: MenuItemProps): ReactNode {
  const choice = checked !== undefined && { role: 'menuitemradio', 'aria-checked': checked }
  return (
    <Radix.Item className="menu-item" {...choice} {...rest}>
      <span className="menu-icon">
        {checked ? <Check aria-hidden /> : Icon && <Icon aria-hidden />}
      </span>
      <span className="truncate">{children}</span>
      {hint && <span className="menu-hint">{hint}</span>}
    </Radix.Item>
  )
}

export function MenuLabel({ children }: { children: ReactNode }): ReactNode {
  return <Radix.Label className="menu-label eyebrow">{children}</Radix.Label>
}

export function MenuSeparator(): ReactNode {
  return <Radix.Separator className="menu-separator" />
}

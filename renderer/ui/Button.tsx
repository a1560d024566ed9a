import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { classNames } from './class-names.ts'
import { Icon } from './Icon.tsx'
import './Button.css'

export interface ButtonProps extends ComponentProps<'button'> {
  /** `ghost` has no border, for use in toolbars. */
  variant?: 'default' | 'primary' | 'ghost' | 'danger'
  size?: 'md' | 'sm'
  icon?: LucideIcon
}

export function Button({
  variant = 'default',
  size = 'md',
  icon,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={classNames('button', `button-${variant}`, `button-${size}`, className)}
      {...rest}
    >
      {icon && <Icon shape={icon} aria-hidden />}
      {children}
    </button>
  )
}

export interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon
  /** Its accessible name and its tooltip. */
  label: string
}

/** With `aria-pressed` it is a toggle. */
export function IconButton({ label, className, ...rest }: IconButtonProps): ReactNode {
  return (
    <Button
      variant="ghost"
      aria-label={label}
      title={label}
      className={classNames('button-icon', className)}
      {...rest}
    />
  )
}

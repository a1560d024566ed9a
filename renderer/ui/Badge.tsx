import type { ComponentProps, ReactNode } from 'react'
import { classNames } from './class-names.ts'
import './Badge.css'

/** Every `Severity` is a tone. */
export type Tone = 'note' | 'accent' | 'success' | 'warning' | 'error'

export interface BadgeProps extends ComponentProps<'span'> {
  tone?: Tone
}

export function Badge({ tone = 'note', className, ...rest }: BadgeProps): ReactNode {
  return <span className={classNames('badge', `tone-${tone}`, className)} {...rest} />
}

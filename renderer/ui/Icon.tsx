import type { LucideIcon, LucideProps } from 'lucide-react'
import { memo, type ReactNode } from 'react'

/** Memoised, because a Lucide icon rebuilds all its shapes on every render. */
export const Icon = memo(function Icon({
  shape: Shape,
  ...rest
}: LucideProps & { shape: LucideIcon }): ReactNode {
  return <Shape {...rest} />
})

import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Banner } from '../ui/Banner.tsx'
import { IconButton } from '../ui/Button.tsx'
import { CodeText } from '../ui/CodeText.tsx'
import { useCell } from './cell.ts'
import type { ToastQueue } from './toast-queue.ts'
import './Toasts.css'

export function Toasts({ queue }: { queue: ToastQueue }): ReactNode {
  return (
    <section className="toasts" aria-label="Notices" aria-live="polite">
      {useCell(queue).map((toast) => (
        <Banner
          key={toast.message}
          severity={toast.level === 'error' ? 'error' : 'note'}
          actions={
            <IconButton size="sm" icon={X} label="Dismiss" onClick={() => queue.dismiss(toast)} />
          }
        >
          <CodeText text={toast.message} />
        </Banner>
      ))}
    </section>
  )
}

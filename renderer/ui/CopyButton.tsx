import { Check, Copy, X } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { Button, type ButtonProps, IconButton } from './Button.tsx'

export interface CopyButtonProps extends Pick<ButtonProps, 'variant' | 'size' | 'className'> {
  /** If this is a function, it is called on each click. */
  text: string | (() => string | Promise<string>)
  label: string
  /** Shows the label beside the icon. */
  showLabel?: boolean
}

const ICONS = { idle: Copy, Copied: Check, 'Could not copy': X }

export function CopyButton({ text, label, showLabel, ...rest }: CopyButtonProps): ReactNode {
  const [status, setStatus] = useState<keyof typeof ICONS>('idle')
  useEffect(() => {
    if (status === 'idle') return
    const timer = setTimeout(setStatus, 1500, 'idle')
    return () => clearTimeout(timer)
  }, [status])

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(typeof text === 'string' ? text : await text())
      setStatus('Copied')
    } catch {
      setStatus('Could not copy')
    }
  }

  const shared = { size: 'sm', icon: ICONS[status], onClick: copy, ...rest } as const
  return (
    <>
      {showLabel ? <Button {...shared}>{label}</Button> : <IconButton label={label} {...shared} />}
      {status !== 'idle' && (
        <span role="status" className="visually-hidden">
          {status}
        </span>
      )}
    </>
  )
}

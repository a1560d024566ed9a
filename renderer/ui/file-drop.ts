import { type DragEvent, useState } from 'react'

export interface FileDrop {
  over: boolean
  handlers: Record<'onDragOver' | 'onDragLeave' | 'onDrop', (event: DragEvent) => void>
}

/** Drop zones may nest: the innermost takes the files. */
export function useFileDrop(onFiles: (files: File[]) => void): FileDrop {
  const [over, setOver] = useState(false)
  function claim(event: DragEvent): boolean {
    const mine = event.dataTransfer.types.includes('Files') && !event.isDefaultPrevented()
    if (mine) event.preventDefault()
    return mine
  }
  return {
    over,
    handlers: {
      onDragOver: (event) => setOver(claim(event)),
      onDragLeave: ({ currentTarget, relatedTarget }) => {
        if (!currentTarget.contains(relatedTarget as Node | null)) setOver(false)
      },
      onDrop: (event) => {
        setOver(false)
        if (claim(event)) onFiles([...event.dataTransfer.files])
      },
    },
  }
}

import { Cell } from './cell.ts'

const INFO_MS = 8000
const MAX_TOASTS = 4

export interface Toast {
  message: string
  level: 'info' | 'error'
}

export class ToastQueue extends Cell<readonly Toast[]> {
  constructor() {
    super([])
  }

  add = (message: string, level: Toast['level'] = 'info'): void => {
    const toast = { message, level }
    const others = this.get().filter((other) => other.message !== message)
    this.set([...others, toast].slice(-MAX_TOASTS))
    if (level === 'info') setTimeout(() => this.dismiss(toast), INFO_MS)
  }

  dismiss(toast: Toast): void {
    this.set(this.get().filter((other) => other !== toast))
  }
}

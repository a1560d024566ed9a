interface Pending {
  timer: NodeJS.Timeout
  check?: NodeJS.Immediate
}

/**
 * Node runs the timers that are due before it reads its sockets. After Turnscope itself was held
 * up, that would blame an agent whose bytes are already waiting, so each timer lets one read go first.
 */
export const limitClock = {
  setTimeout(fire: () => void, ms: number): Pending {
    const pending: Pending = {
      timer: setTimeout(() => {
        pending.check = setImmediate(fire)
      }, ms),
    }
    return pending
  },

  clearTimeout({ timer, check }: Pending): void {
    clearTimeout(timer)
    clearImmediate(check)
  },
}

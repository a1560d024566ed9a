const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Aborts on the first SIGINT, SIGTERM or SIGHUP. A second signal ends the process at once. */
export function quitSignal(): AbortSignal {
  const quit = new AbortController()
  function abort(): void {
    for (const name of SIGNALS) process.off(name, abort)
    quit.abort()
  }
  for (const name of SIGNALS) process.on(name, abort)
  return quit.signal
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve()
    else signal.addEventListener('abort', () => resolve())
  })
}

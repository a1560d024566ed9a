import { useState } from 'react'
import type { RunUpdate } from '../../shared/api/runs.ts'
import type { Client, Route } from './client.ts'
import { readLines } from './lines.ts'

export interface RunHandle<Run, Request> {
  /** Of the latest run, until it is cleared. */
  update: (RunUpdate<Run> & { request: Request }) | null
  running: boolean
  /** Resolves with the finished run. */
  start(request: Request, onUpdate?: (run: Run) => void): Promise<Run | undefined>
  resume(toEnd: boolean): Promise<unknown>
  cancel(): Promise<unknown>
  clear(): void
}

/** Starts and follows a scenario or a check, one at a time. */
export function useRun<Run, Request>(client: Client, route: Route): RunHandle<Run, Request> {
  const [update, setUpdate] = useState<RunHandle<Run, Request>['update']>(null)
  const [running, setRunning] = useState(false)
  const params = { id: update?.id ?? '' }

  async function start(request: Request, onUpdate?: (run: Run) => void): Promise<Run | undefined> {
    let run: Run | undefined
    setRunning(true)
    setUpdate(null)
    try {
      const headers = { 'Content-Type': 'application/json' }
      const { body } = await client.raw(route, { headers, body: JSON.stringify(request) })
      if (!body) return undefined
      await readLines(body, (text) => {
        const line: RunUpdate<Run> | { error: string } = JSON.parse(text)
        if ('error' in line) throw new Error(line.error)
        run = line.run
        setUpdate({ ...line, request })
        onUpdate?.(run)
      })
      return run
    } catch (error) {
      setUpdate(null)
      throw error
    } finally {
      setRunning(false)
    }
  }

  return {
    update,
    running,
    start,
    resume: (toEnd) => client.call('POST /api/runs/:id/continue', { params, body: { toEnd } }),
    cancel: () => client.call('POST /api/runs/:id/cancel', { params }),
    clear: () => setUpdate(null),
  }
}

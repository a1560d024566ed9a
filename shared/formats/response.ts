import type { HeadEntry } from './entries.ts'

/** Playback does not change the recorded bytes. This header gives the `run_id` in them. */
export const PLAYED_RUN_HEADER = 'x-turnscope-played-run'

export function headerValue({ headers }: HeadEntry, name: string): string | null {
  const values = headers.filter((header) => header[0] === name).map((header) => header[1])
  return values.length > 0 ? values.join(', ') : null
}

export const isRedirect = (status: number): boolean => status >= 300 && status < 400

export function isEventStream(head: HeadEntry): boolean {
  return /^\s*text\/event-stream\s*(?:[;,]|$)/i.test(headerValue(head, 'content-type') ?? '')
}

/** The body of any other response is shown, but not checked. */
export function opensStream(head: HeadEntry): boolean {
  return head.status === 200 && isEventStream(head)
}

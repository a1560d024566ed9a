import { diagnose, parseObject } from './diagnose.ts'
import type { WireFrame } from './wire-frame.ts'

/** The frames in the data of an SSE event that is not one clean JSON object on one line. */
export function splitEvent(data: string): WireFrame[] {
  if (!data.includes('\n')) return diagnose(data)

  const whole = parseObject(data)
  if (whole) return [{ raw: data, json: whole, notJson: null, framing: 'spread-over-lines' }]

  // If a library wraps text that is already SSE, it puts `data:` before each of the lines.
  const lines = data.split('\n').filter((line) => !/^(?:\s*$|event:|id:)/.test(line))
  if (lines.length <= 1) return diagnose(lines[0] ?? '')

  const frames = lines.flatMap(readLine)
  if (!frames.some((frame) => frame.json)) {
    return [{ raw: data, json: null, notJson: null, framing: 'spread-over-lines' }]
  }
  return frames.map((frame) => ({ ...frame, framing: 'shared-event' }))
}

function readLine(line: string): WireFrame[] {
  const json = parseObject(line)
  return json ? [{ raw: line, json, notJson: null, framing: null }] : diagnose(line)
}

/** The maximum number of debug lines that may come before a frame's continuation lines. */
const MAX_PRINTS_BEFORE = 3

/**
 * Joins JSON that continues in lines without `data:`. `taken` counts the lines used, from the end.
 */
export function joinContinued(
  data: string,
  lines: readonly string[],
): { frame: WireFrame; taken: number } | null {
  if (lines.length === 0 || parseObject(data) || data.trim() === '') return null
  for (let skipped = 0; skipped < lines.length && skipped <= MAX_PRINTS_BEFORE; skipped++) {
    const parts = [data, ...lines.slice(skipped)]
    const raw = parts.join('\n')
    const pretty = parseObject(raw)
    const json = pretty ?? parseObject(parts.join('\\n'))
    if (!json) continue
    const notJson = pretty ? 'pretty-printed' : 'raw-newline'
    return { frame: { raw, json, notJson, framing: null }, taken: lines.length - skipped }
  }
  return null
}

/** Reads a line that was meant as a frame: bare JSON, or JSON after a misspelt `data:`. */
export function unprefixedFrame(line: string): WireFrame | null {
  const start = /^(?:\s*data ?[:=]? ?)?\{/i.exec(line)
  const json = start && parseObject(line.slice(start[0].length - 1))
  return json && { raw: line, json, notJson: null, framing: 'no-prefix' }
}

const SLICE_MS = 10

/** Unlike a timer, a message is not throttled in a hidden window. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel()
    port1.onmessage = () => {
      port1.close()
      resolve()
    }
    port2.postMessage(null)
  })
}

/** Hands over each whole line, and lets the page paint and take input between slices of them. */
export async function readLines(
  body: ReadableStream<BufferSource>,
  onLine: (line: string) => void,
): Promise<void> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader()
  let unfinished = ''
  // Time spent waiting for a read does not count, or each read would delay its lines by one paint.
  let busyMs = 0
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = read.value.split('\n')
    lines[0] = unfinished + lines[0]
    unfinished = lines.pop() ?? ''
    for (const line of lines) {
      const began = performance.now()
      if (line !== '') onLine(line)
      busyMs += performance.now() - began
      if (busyMs < SLICE_MS) continue
      await nextTask()
      busyMs = 0
    }
  }
}

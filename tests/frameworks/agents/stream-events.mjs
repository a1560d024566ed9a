import { json } from 'node:stream/consumers'
import { EventEncoder } from '@ag-ui/encoder'
import { from } from 'rxjs'

/** A request listener for an adapter that has no HTTP side. It asks for an adapter for each run. */
export function streamEvents(createAdapter) {
  const encoder = new EventEncoder()
  return async (request, response) => {
    const input = await json(request).catch(() => null)
    if (!input) return response.writeHead(400).end('The body must be JSON.')
    const adapter = createAdapter()
    response.writeHead(200, { 'Content-Type': encoder.getContentType() })
    const subscription = from(adapter.run(input)).subscribe({
      next: (event) => response.write(encoder.encode(event)),
      error: ({ message }) => response.end(encoder.encode({ type: 'RUN_ERROR', message })),
      complete: () => response.end(),
    })
    response.on('close', () => {
      if (!response.writableEnded) adapter.abortRun?.()
      subscription.unsubscribe()
    })
  }
}

import { type Context, Hono } from 'hono'
import { z } from 'zod'
import { InputError } from '../../../shared/input-error.ts'
import { formatBytes } from '../../../shared/text.ts'
import type { Platform } from '../../platform/api.ts'
import { atMost, MOST_RECORDING_BYTES } from '../../read-at-most.ts'
import { jsonOf } from '../body.ts'

function recordingOf({ req }: Context): AsyncIterable<Uint8Array> {
  const refusal = `The recording is larger than ${formatBytes(MOST_RECORDING_BYTES)}.`
  if (Number(req.header('content-length')) > MOST_RECORDING_BYTES) throw new InputError(refusal)
  return atMost(req.raw.body ?? [], MOST_RECORDING_BYTES, refusal)
}

export function threadRoutes({ threads, agents }: Platform): Hono {
  return new Hono()
    .get('/api/threads', async () => Response.json(await threads.list()))
    .post('/api/threads', async (context) => {
      const { agentId } = await jsonOf(context, z.object({ agentId: z.string() }))
      const { id } = await threads.create(agents.target(agentId))
      return Response.json(await threads.summary(id))
    })
    .post('/api/threads/import', async (context) =>
      Response.json(await threads.import(recordingOf(context))),
    )
    .post('/api/threads/receive', async (context) =>
      Response.json(await threads.receive(recordingOf(context))),
    )
    .patch('/api/threads/:id', async (context) => {
      const { title } = await jsonOf(context, z.object({ title: z.string() }))
      return Response.json(await threads.rename(context.req.param('id'), title))
    })
    .delete('/api/threads/:id', async (context) => {
      await threads.remove(context.req.param('id'))
      return Response.json(null)
    })
}

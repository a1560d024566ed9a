import { type Context, Hono } from 'hono'
import { z } from 'zod'
import { InputError } from '../../../shared/input-error.ts'
import { formatBytes } from '../../../shared/text.ts'
import type { Platform } from '../../platform/api.ts'
import { MOST_RECORDING_BYTES } from '../../read-at-most.ts'
import { bytesOf, jsonOf } from '../body.ts'

async function recordingOf(context: Context): Promise<string> {
  const bytes = await bytesOf(context, MOST_RECORDING_BYTES)
  if (bytes) return new TextDecoder().decode(bytes)
  throw new InputError(`The recording is larger than ${formatBytes(MOST_RECORDING_BYTES)}.`)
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
      Response.json(await threads.import(await recordingOf(context))),
    )
    .post('/api/threads/receive', async (context) =>
      Response.json(threads.receive(await recordingOf(context))),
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

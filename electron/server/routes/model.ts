import { Hono } from 'hono'
import { z } from 'zod'
import type { Platform } from '../../platform/api.ts'
import { jsonOf } from '../body.ts'

const holdSchema = z.object({ hold: z.boolean() })
const toolCallSchema = z.object({ name: z.string().min(1), arguments: z.json().optional() })
const releaseSchema = z.object({
  call: z.int().positive(),
  answer: z
    .object({ text: z.string().optional(), toolCalls: z.array(toolCallSchema).optional() })
    .optional(),
})

export function modelRoutes({ agents, models, processes }: Platform): Hono {
  return new Hono()
    .post('/api/agents/:id/restart', async ({ req }) => {
      await processes.restart(req.param('id'))
      return Response.json(await agents.test(req.param('id')))
    })
    .put('/api/agents/:id/model/hold', async (context) => {
      models.hold(context.req.param('id'), (await jsonOf(context, holdSchema)).hold)
      return Response.json(null)
    })
    .post('/api/agents/:id/model/release', async (context) => {
      models.release(context.req.param('id'), await jsonOf(context, releaseSchema))
      return Response.json(null)
    })
}

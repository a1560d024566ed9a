import { Hono } from 'hono'
import { z } from 'zod'
import { agentSettingsSchema, preferencesSchema } from '../../../shared/formats/settings.ts'
import type { Platform } from '../../platform/api.ts'
import { jsonOf } from '../body.ts'

const draftSchema = z.object({
  settings: agentSettingsSchema,
  headers: z.array(z.object({ name: z.string(), value: z.string().nullable() })).default([]),
  connection: z
    .partialRecord(z.enum(['ca', 'cert', 'key', 'passphrase', 'proxy', 'noProxy']), z.string())
    .optional(),
})

// With their defaults, the fields that a change leaves out would be reset.
const { approvalMode, links, window } = preferencesSchema.shape
const changesSchema = z
  .object({ approvalMode: approvalMode.unwrap(), links: links.unwrap(), window: window.unwrap() })
  .partial()

export function settingsRoutes(platform: Platform): Hono {
  const { agents } = platform
  return new Hono()
    .get('/api/state', () => Response.json(platform.state()))
    .patch('/api/preferences', async (context) =>
      Response.json(await platform.setPreferences(await jsonOf(context, changesSchema))),
    )
    .post('/api/agents', async (context) =>
      Response.json(await agents.save(null, await jsonOf(context, draftSchema))),
    )
    .put('/api/agents/:id', async (context) =>
      Response.json(await agents.save(context.req.param('id'), await jsonOf(context, draftSchema))),
    )
    .delete('/api/agents/:id', async (context) => {
      await agents.remove(context.req.param('id'))
      return Response.json(null)
    })
    .post('/api/agents/:id/health', async ({ req }) => {
      const ifRunning = req.query('ifRunning') === 'true'
      return Response.json(await agents.test(req.param('id'), { ifRunning }))
    })
    .get('/api/agents/:id/headers', (context) =>
      Response.json(agents.target(context.req.param('id')).headers),
    )
}

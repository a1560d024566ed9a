import { Hono } from 'hono'
import { z } from 'zod'
import { EXPORT_FORMATS } from '../../../shared/export/formats.ts'
import { parseRecording } from '../../../shared/formats/recording.ts'
import type { Platform } from '../../platform/api.ts'
import { exportRecording } from '../../platform/export/export.ts'
import { jsonOf } from '../body.ts'

const requestSchema = z.object({
  format: z.enum(EXPORT_FORMATS),
  maskText: z.boolean().default(false),
})

export function exportRoutes(platform: Platform): Hono {
  return new Hono()
    .get('/api/threads/:id/recording', async (context) =>
      context.text(await platform.threads.read(context.req.param('id'))),
    )
    .post('/api/threads/:id/export', async (context) => {
      const request = await jsonOf(context, requestSchema)
      const recording = parseRecording(await platform.threads.read(context.req.param('id')))
      return context.json(await exportRecording(platform, recording, request))
    })
}

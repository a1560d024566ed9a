import { Hono } from 'hono'
import { z } from 'zod'
import { EXPORT_FORMATS } from '../../../shared/export/formats.ts'
import type { Platform } from '../../platform/api.ts'
import { exportJob } from '../../platform/export/export-job.ts'
import { runInWorker } from '../../platform/worker/run-in-worker.ts'
import { jsonOf } from '../body.ts'
import { fileReply, temporaryJsonReply } from '../file-reply.ts'

const requestSchema = z.object({
  format: z.enum(EXPORT_FORMATS),
  maskText: z.boolean().default(false),
})

export function exportRoutes(platform: Platform): Hono {
  return new Hono()
    .get('/api/threads/:id/recording', async (context) => {
      const { id } = await platform.threads.summary(context.req.param('id'))
      return fileReply(platform.threads.pathOf(id), 'text/plain; charset=UTF-8')
    })
    .post('/api/threads/:id/export', async (context) => {
      const request = await jsonOf(context, requestSchema)
      const job = await exportJob(platform, context.req.param('id'), request)
      return temporaryJsonReply((path) =>
        runInWorker('writeExportReply', [job, path], context.req.raw.signal),
      )
    })
}

import { Hono } from 'hono'
import { z } from 'zod'
import { SIZE_LIMITS } from '../../../shared/contract/limits.ts'
import { EXPECTED_ENDINGS } from '../../../shared/export/formats.ts'
import type { Platform } from '../../platform/api.ts'
import { exportJob } from '../../platform/export/export-job.ts'
import { Library } from '../../platform/scenarios/library.ts'
import { runInWorker } from '../../platform/worker/run-in-worker.ts'
import { jsonOf } from '../body.ts'

const bytes = z.string().transform((base64) => Buffer.from(base64, 'base64'))
const openedFile = z.object({ name: z.string(), base64: bytes, files: z.record(z.string(), bytes) })

const saveOptions = z
  .object({ endings: z.record(z.string(), z.enum(EXPECTED_ENDINGS)).optional() })
  .nullish()

/** Room for the largest attachment in Base64, beside its scenario. */
const MOST_OPENED_BYTES = 1.5 * SIZE_LIMITS.attachmentBytes

export function scenarioRoutes(platform: Platform): Hono {
  const library = new Library(platform.home)
  return new Hono()
    .get('/api/scenarios', async (context) => context.json(await library.list()))
    .post('/api/scenarios', async (context) => {
      const { name, base64, files } = await jsonOf(context, openedFile, MOST_OPENED_BYTES)
      return context.json(await library.addFile(name, base64, new Map(Object.entries(files))))
    })
    .post('/api/scenarios/new', async (context) => context.json(await library.addNew()))
    .post('/api/scenarios/:id/duplicate', async (context) =>
      context.json(await library.duplicate(context.req.param('id'))),
    )
    .put('/api/scenarios/:id', async (context) => {
      const { text } = await jsonOf(context, z.object({ text: z.string() }))
      return context.json(await library.replace(context.req.param('id'), text))
    })
    .delete('/api/scenarios/:id', (context) => {
      library.remove(context.req.param('id'))
      return context.json(null)
    })
    .post('/api/threads/:id/scenario', async (context) => {
      const id = context.req.param('id')
      const options = await jsonOf(context, saveOptions)
      const job = await exportJob(platform, id, { format: 'yaml', maskText: false, ...options })
      const text = await runInWorker('exportText', [job], context.req.raw.signal)
      return context.json(await library.addFromThread(id, text))
    })
}

import { type Context, Hono } from 'hono'
import { z } from 'zod'
import { SIZE_LIMITS } from '../../../shared/contract/limits.ts'
import { DECISIONS, linkStateSchema, windowPhasesSchema } from '../../../shared/formats/entries.ts'
import { isJsonObject, type JsonObject } from '../../../shared/json.ts'
import { parseModelFault } from '../../../shared/model/faults.ts'
import type { Conversation, Platform, SendOptions } from '../../platform/api.ts'
import { mimeOf } from '../../platform/mime.ts'
import { tooLargeToAttach } from '../../platform/store/file-store.ts'
import { bytesOf, jsonOf } from '../body.ts'

const text = z.string()
const turn = z.int().positive()
const userId = text.optional()
const link = linkStateSchema()
const attachments = z.array(z.object({ id: text, name: text, mime: text, link })).optional()

const commandSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('send'), userId, text, attachments, branch: text.optional() }),
  z.object({ type: z.literal('fork'), userId, of: turn, text, attachments }),
  z.object({
    type: z.literal('resend'),
    userId,
    of: turn,
    sameRunId: z.boolean(),
    text: text.optional(),
    body: z.custom<JsonObject>(isJsonObject).optional(),
  }),
])
const replySchema = z.union([
  z.object({ turn, userId, interruptId: text, decision: z.enum(DECISIONS) }),
  z.object({ turn, userId, interruptId: text, question: text, value: z.json() }),
  z.object({ turn, userId, interruptId: text, raw: z.literal(true), value: z.json() }),
])
const faultSchema = z.object({ modelFault: text.optional() })
const expirySchema = z.object({ turn, attachmentId: text })
const timingSchema = z.object({ turn, phases: windowPhasesSchema() })

function optionsOf({ modelFault }: z.output<typeof faultSchema>): SendOptions {
  return modelFault === undefined ? {} : { model: { fault: parseModelFault(modelFault) } }
}

export function turnRoutes({ threads, files }: Platform): Hono {
  const open = (context: Context): Promise<Conversation> =>
    threads.open(context.req.param('id') ?? '')
  return new Hono()
    .post('/api/files', async (context) => {
      const { name = 'file', mime } = context.req.query()
      const bytes = await bytesOf(context, SIZE_LIMITS.attachmentBytes)
      if (!bytes) throw tooLargeToAttach(name)
      return Response.json(await files.add({ name, mime: mime || mimeOf(name), bytes }))
    })
    .post('/api/threads/:id/turns', async (context) => {
      const command = await jsonOf(context, commandSchema.and(faultSchema))
      const { number } = await (await open(context)).send(command, optionsOf(command))
      return Response.json({ turn: number })
    })
    .post('/api/threads/:id/stop', async (context) => {
      const conversation = await open(context)
      conversation.stop()
      return Response.json(null)
    })
    .post('/api/threads/:id/replies', async (context) => {
      const command = await jsonOf(context, replySchema.and(faultSchema))
      const resumed = await (await open(context)).reply(command, optionsOf(command))
      return Response.json({ resumed: resumed?.number ?? null })
    })
    .post('/api/threads/:id/expire', async (context) => {
      const expiry = await jsonOf(context, expirySchema)
      const conversation = await open(context)
      conversation.expireLink(expiry.turn, expiry.attachmentId)
      return Response.json(null)
    })
    .post('/api/threads/:id/timing', async (context) => {
      const timing = await jsonOf(context, timingSchema)
      const conversation = await open(context)
      conversation.noteWindowTiming(timing.turn, timing.phases)
      return Response.json(null)
    })
}

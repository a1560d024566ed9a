import { z } from 'zod'

/** 0 picks a free port. */
const port = z.int().min(0).max(65_535).default(0)

/** The source of the replies to an agent's model calls. `thread` is a thread in the data folder. */
export const modelSettingsSchema = z.discriminatedUnion('source', [
  z.object({ source: z.literal('stand-in'), port }),
  z.object({ source: z.literal('provider'), url: z.string(), port }),
  z.object({ source: z.literal('recording'), thread: z.string(), port }),
])

export type ModelSettings = z.output<typeof modelSettingsSchema>

import { z } from 'zod'

/** 0 picks a free one. */
const port = z.int().min(0).max(65_535).default(0)

/** Where an agent's model calls are answered from. A recording is a thread of the data folder. */
export const modelSettingsSchema = z.discriminatedUnion('source', [
  z.object({ source: z.literal('stand-in'), port }),
  z.object({ source: z.literal('provider'), url: z.string(), port }),
  z.object({ source: z.literal('recording'), thread: z.string(), port }),
])

export type ModelSettings = z.output<typeof modelSettingsSchema>

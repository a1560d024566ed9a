import { z } from 'zod'
import { injectionSchema } from '../formats/injection.ts'

export const watchSettingsSchema = z.object({
  /** On 127.0.0.1; 0 picks a free one. */
  port: z.int().min(0).max(65_535).default(0),
  /** Besides loopback, such as a tunnel's name. */
  allowedHosts: z.array(z.string()).default([]),
  injection: injectionSchema().default({}),
})

export type WatchSettings = z.output<typeof watchSettingsSchema>

export interface WatchInfo extends WatchSettings {
  /** What a client takes in place of the agent's URL. */
  url: string
}

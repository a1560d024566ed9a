import { z } from 'zod'
import { injectionSchema } from '../formats/injection.ts'

export const watchSettingsSchema = z.object({
  /** The port on 127.0.0.1. 0 picks a free port. */
  port: z.int().min(0).max(65_535).default(0),
  /** Host names that are allowed in addition to loopback, such as the name of a tunnel. */
  allowedHosts: z.array(z.string()).default([]),
  injection: injectionSchema().default({}),
})

export type WatchSettings = z.output<typeof watchSettingsSchema>

export interface WatchInfo extends WatchSettings {
  /** The URL that a client uses instead of the agent's URL. */
  url: string
}

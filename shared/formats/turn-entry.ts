import { z } from 'zod'

export const turnNumber = z.int().positive()

export function turnEntry<const Kind extends string, Shape extends z.ZodRawShape>(
  kind: Kind,
  shape: Shape,
) {
  return z.object({
    kind: z.literal(kind),
    /** Turns are numbered from 1 in the order of their requests, across all branches. */
    turn: turnNumber,
    /** Milliseconds since the turn's request, on a monotonic clock. */
    t: z.number().nonnegative(),
    ...shape,
  })
}

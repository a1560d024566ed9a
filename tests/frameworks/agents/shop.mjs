// What every agent has: its instructions, and two tools that print a line when they run.
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'

export const MODEL = 'gpt-4o-mini'
export const INSTRUCTIONS = 'You help the customers of a shop.'

function shopTool(name, description, result) {
  const run = async ({ order }) => {
    console.log(`ran ${name} ${order}`)
    // Long enough for a Stop between the call and its result.
    await sleep(400)
    return `Order ${order} ${result}.`
  }
  return { name, description, schema: z.object({ order: z.number() }), run }
}

export const lookup = shopTool('lookup', 'Tells where an order is.', 'has shipped')

/** Each agent asks before it runs this one. */
export const refund = shopTool('refund', 'Refunds an order.', 'is refunded')

import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { z } from 'zod'
import { sleep } from '../../eos/wire.ts'
import type { Organisation } from '../organisation-schema.ts'
import type { Turn } from '../turn.ts'
import { type Action, action } from './tool.ts'

const order = z.string()
const AISLES = 4
const AISLE_MS = 250
const ROUND_TRIP_MS = 15

function findOrder({ organisation }: Turn, id: string): Organisation['orders'][string] {
  const found = Object.hasOwn(organisation.orders, id) && organisation.orders[id]
  if (!found) throw new Error(`There is no order ${id}.`)
  return found
}

function recordsOf({ conversation }: Turn, id: string, kind: string) {
  return conversation.ledger.flatMap((entry) =>
    entry.order === id && entry.kind === kind ? [entry.detail] : [],
  )
}

const ORDERS = [
  action(
    'lookup_order',
    'Get an order by its number.',
    { order },
    {
      run: ({ order }, turn) => ({
        order,
        ...findOrder(turn, order),
        notes: recordsOf(turn, order, 'note'),
      }),
    },
  ),
  action(
    'add_note',
    'Add a note to an order.',
    { order, note: z.string() },
    {
      writes: ({ order }) => `Add this note to order ${order}?`,
      run({ order, note }, turn) {
        findOrder(turn, order)
        turn.conversation.ledger.push({ order, kind: 'note', detail: note })
        return { order, notes: recordsOf(turn, order, 'note') }
      },
    },
  ),
  action(
    'track_parcel',
    "Ask the carrier where an order's parcel is.",
    { order },
    { run: ({ order }, turn) => ({ order, status: findOrder(turn, order).status }) },
  ),
  action(
    'count_stock',
    'Count the stock, aisle by aisle.',
    {},
    {
      async run(_args, { frames, signal }) {
        const activity = { task: 'Counting the stock', progress: 'starting' }
        frames.send({ type: 'ACTIVITY_SNAPSHOT', activity })
        for (let aisle = 1; aisle <= AISLES; aisle++) {
          await sleep(AISLE_MS, signal)
          const patch = [
            { op: 'replace', path: '/progress', value: `${aisle} of ${AISLES} aisles` },
          ]
          frames.send({ type: 'ACTIVITY_DELTA', patch })
        }
        return { aisles: AISLES }
      },
    },
  ),
  action(
    'export_orders',
    'Give the user all orders as a JSON file.',
    {},
    {
      run(_args, { organisation, stores, frames, origin }) {
        const file = { name: 'orders.json', mime: 'application/json' }
        const secret = randomUUID()
        stores.files.write(secret, {
          ...file,
          content: JSON.stringify(organisation.orders, null, 2),
        })
        const value = { ...file, url: `${origin}/files/${secret}` }
        frames.send({ type: 'CUSTOM', name: 'file', value })
        return { name: file.name, orders: Object.keys(organisation.orders).length }
      },
    },
  ),
]

const REFUNDS = [
  action(
    'refund_order',
    'Pay an amount in USD back to the customer.',
    { order, amount: z.number().positive() },
    {
      writes: ({ order, amount }) => `Refund ${amount} USD for order ${order}?`,
      // The shop pays on every call. The gate makes sure that it is called only once.
      run({ order, amount }, turn) {
        if (!findOrder(turn, order).refundable) {
          throw new Error(`Order ${order} is past its 30 days for a refund.`)
        }
        turn.conversation.ledger.push({ order, kind: 'refund', detail: amount })
        return { order, refunded: amount }
      },
    },
  ),
  action(
    'list_refunds',
    'List the amounts that were paid back for an order.',
    { order },
    { run: ({ order }, turn) => ({ order, refunds: recordsOf(turn, order, 'refund') }) },
  ),
]

const WORKSPACE = [
  action(
    'write_todos',
    'Replace the to-do list that the user sees.',
    { items: z.array(z.string()) },
    {
      run({ items }, { conversation, frames }) {
        conversation.todos = items.map((content) => ({ content, status: 'pending' }))
        const todos = structuredClone(conversation.todos)
        frames.send({ type: 'STATE_SNAPSHOT', state: { todos } })
        return { todos }
      },
    },
  ),
  action(
    'finish_todo',
    'Tick off an item of the to-do list, counted from 0.',
    { index: z.int().nonnegative() },
    {
      run({ index }, { conversation, frames }) {
        const todo = conversation.todos[index]
        if (!todo) throw new Error(`The list has no item ${index}.`)
        todo.status = 'completed'
        const delta = [{ op: 'replace', path: `/todos/${index}/status`, value: todo.status }]
        frames.send({ type: 'STATE_DELTA', delta })
        return { ...todo }
      },
    },
  ),
]

const CALENDAR = [
  action(
    'list_events',
    "List the events in the caller's own calendar.",
    {},
    {
      run: (_args, { organisation: { events, users }, access }) => ({
        events: events.filter(({ user }) => users[user] === access.caller),
      }),
    },
  ),
]

/** The applications' tools. The organisation file decides which tools each user is offered. */
export const APPLICATION_TOOLS: Action[] = [...ORDERS, ...REFUNDS, ...WORKSPACE, ...CALENDAR].map(
  (tool) => ({
    ...tool,
    // Simulates a network call: Stop cannot cancel a request that was already sent.
    run: (args, turn) => setTimeout(ROUND_TRIP_MS).then(() => tool.run(args, turn)),
  }),
)

import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { PROFILE_IDS } from '../shared/contract/profile-id.ts'
import { blocksAt } from '../shared/timeline/moment.ts'
import { anyBody, correctStream, cutAt } from './support/streams.ts'
import { faultsOf, judge } from './support/turns.ts'

const seeded = { seed: 20_260_101, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) }

const verdictOf = (turn) => ({
  outcome: turn.outcome,
  answer: turn.answer,
  findings: turn.findings,
  rows: turn.rows.map(({ frame, type, raw }) => [frame, type, raw]),
  data: turn.data,
  pauses: turn.pauses,
})

describe.each(PROFILE_IDS)('under %s', (profile) => {
  const settings = { profile }

  test('no bytes make the fold throw, at any moment of the turn', () => {
    const ending = fc.constantFrom('ended', 'dropped', 'stopped')
    fc.assert(
      fc.property(anyBody, ending, fc.nat(), (body, reason, at) => {
        const turn = judge({ body, settings }, { body, settings, close: { reason } })
        const row = at % turn.rows.length
        expect(turn.outcome).not.toBeNull()
        expect(blocksAt(turn, row).length).toBeLessThanOrEqual(turn.blocks.length)
        expect(turn.dataAt(row).files).toBeInstanceOf(Array)
      }),
      seeded,
    )
  })

  test('any way of cutting a body into chunks gives the same result', () => {
    const cuts = fc.oneof(
      fc.array(fc.nat(), { maxLength: 12 }),
      fc.constant(Array.from({ length: 400 }, (_, at) => at)),
    )
    fc.assert(
      fc.property(anyBody, cuts, (body, positions) => {
        const cut = judge({ chunks: cutAt(body, positions), settings })
        expect(verdictOf(cut)).toEqual(verdictOf(judge({ body, settings })))
      }),
      seeded,
    )
  })
})

test('a correct stream has no error or warning, and loses nothing', () => {
  fc.assert(
    fc.property(correctStream, ({ body, frames, outcome }) => {
      const turn = judge(body)
      expect(faultsOf(turn)).toEqual([])
      expect(turn).toMatchObject({ outcome, frameCount: frames.length })
      const last = frames.filter(({ messageId }) => messageId === 'last')
      if (last.length > 0) expect(turn.answer).toBe(last.map(({ delta }) => delta ?? '').join(''))
    }),
    seeded,
  )
})

test('a correct stream that is stopped at any byte has no error or warning', () => {
  fc.assert(
    fc.property(correctStream, fc.nat(), ({ body }, at) => {
      const [arrived] = cutAt(Buffer.from(body), [at])
      expect(faultsOf(judge({ body: arrived, close: { reason: 'stopped' } }))).toEqual([])
    }),
    seeded,
  )
})

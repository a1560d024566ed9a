import type { ProfileId } from '../contract/profile-id.ts'
import type { LabelledPosition } from '../events/position.ts'
import { baseUrlOf } from '../profiles/eos/profile.ts'
import { parseObject } from '../stream/diagnose.ts'
import type { ObservedTurn } from './rule.ts'

/** A reply that suggests that the agent speaks the other contract. */
export interface ProfileHint {
  /** The evidence, as a sentence. */
  sign: string
  profile: ProfileId
  /** The agent's address under that profile; empty for a capture. */
  url: string
}

type SeenTurn = Pick<
  ObservedTurn,
  'request' | 'head' | 'close' | 'uncheckedBody' | 'firstFrame' | 'lastFrame'
>

const ASKS_FOR_MESSAGES = /\bmessages\b|\bforwarded_?[pP]rops\b|\bRunAgentInput\b/
// The word `input` alone is not enough: validators say "invalid input" about any field.
const ASKS_FOR_INPUT =
  /["'`]input\\?["'`](?!\s*:\s*\{)|\binput (?:is |field )?(?:required|missing|must)|\b(?:missing|required)(?: field)?:? input\b|\b(?:agent|workspace)_?[iI]d\b/i

const HINTS: Record<ProfileId, (turn: SeenTurn) => ProfileHint | null> = {
  eos(turn) {
    const hint = (sign: string, url: string): ProfileHint => ({ sign, profile: 'ag-ui', url })
    const { url } = turn.request
    if (isRouteMissing(turn)) {
      return hint(
        'No route accepts a POST at `/runs`. An AG-UI agent has a single URL, and no such route.',
        baseUrlOf(url),
      )
    }
    if (turn.close?.cause === 'no-health-route') {
      return hint(
        'The agent lacks a route that EOS requires. An AG-UI agent has a single URL.',
        baseUrlOf(url),
      )
    }
    if (ASKS_FOR_MESSAGES.test(validationError(turn))) {
      return hint('The agent asks for the fields of an AG-UI request, such as `messages`.', url)
    }
    const first = turn.firstFrame
    return first?.type === 'RUN_STARTED' && hasRunIds(first)
      ? hint('The stream opens with a `RUN_STARTED` that has thread and run ids, as in AG-UI.', url)
      : null
  },
  'ag-ui'(turn) {
    const hint = (sign: string): ProfileHint => ({
      sign,
      profile: 'eos',
      url: baseUrlOf(turn.request.url),
    })
    if (isRouteMissing(turn))
      return hint(
        'No route accepts a POST at this URL. An EOS agent accepts it at `/runs` below its base URL.',
      )
    if (ASKS_FOR_INPUT.test(validationError(turn)))
      return hint('The agent asks for the fields of an EOS request, such as `input`.')
    const { firstFrame, lastFrame } = turn
    return lastFrame?.type === 'RUN_FINISHED' &&
      !hasRunIds(lastFrame) &&
      firstFrame?.type !== 'RUN_STARTED'
      ? hint(
          'The stream has no `RUN_STARTED`, and its `RUN_FINISHED` has no thread or run id, as in EOS.',
        )
      : null
  },
}

/** The turn must be closed. */
export function profileHint(turn: SeenTurn): ProfileHint | null {
  return HINTS[turn.request.settings.profile](turn)
}

function isRouteMissing({ head, request }: SeenTurn): boolean {
  return request.url !== '' && (head?.status === 404 || head?.status === 405)
}

/** The fields that a validation error mentions, without Pydantic's echo of the whole request. */
function validationError({ head, uncheckedBody }: SeenTurn): string {
  if (uncheckedBody === null || (head?.status !== 400 && head?.status !== 422)) return ''
  const places = uncheckedBody.match(/(?<="(?:loc|path)\\?": ?)\[[^\]]{0,200}\]/g)
  return places ? places.join(' ') : uncheckedBody
}

function hasRunIds({ raw }: LabelledPosition): boolean {
  const frame = parseObject(raw)
  return frame?.threadId !== undefined && frame.runId !== undefined
}

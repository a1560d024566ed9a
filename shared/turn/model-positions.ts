import type { Label } from '../events/position.ts'
import type { ModelEntry } from '../formats/model-entries.ts'
import { describeEnding, describeRequest } from '../model/describe.ts'
import type { ModelCall } from '../model/types.ts'

/** The `id` of a call's positions. */
export const modelCallId = ({ request }: ModelCall): string => `model-${request.call}`

const label = (type: string, raw: string): Label => ({ origin: 'model', kind: 'model', type, raw })

export const FIRST_TOKEN = label('first token', 'The model began its reply.')

/** Null for an entry that has no position of its own. */
export function modelLabelOf(entry: ModelEntry, call: ModelCall): Label | null {
  switch (entry.kind) {
    case 'model-request':
      return label('model call', describeRequest(call))
    case 'model-release':
      return label(
        'released',
        entry.byHand ? 'The user answered as the model.' : 'The call continued.',
      )
    case 'model-open':
      return label('still open', 'The agent has not closed this call since Stop.')
    case 'model-close':
      return label('model end', describeEnding(call))
    default:
      return null
  }
}

import { describeFailure } from '../model/describe.ts'
import { promptDifferences } from '../model/differences.ts'
import type { ModelCall } from '../model/types.ts'
import type { Turn } from '../turn/turn.ts'
import { align, type Pair } from './diff.ts'

export interface CallChange extends Pair<ModelCall> {
  /** Sentences that describe how the prompt changed. Null if either call has no prompt. */
  differences: string[] | null
}

/** Calls are paired by what they answer: the user, or a tool's result. */
export function compareModelCalls(before: Turn, after: Turn): CallChange[] {
  const keyOf = ({ prompt, request }: ModelCall): string =>
    prompt?.messages.at(-1)?.role ?? request.path
  return align(before.model.calls, after.model.calls, keyOf).map((pair) => {
    const [earlier, later] = [pair.before?.prompt, pair.after?.prompt]
    return { ...pair, differences: earlier && later ? promptDifferences(later, earlier) : null }
  })
}

/** The model's whole reply, and the reason if the call did not end normally. */
export function replyText(call: ModelCall): string {
  const { reply, close } = call
  const said = [reply.text, ...reply.toolCalls.map((it) => `${it.name}(${it.arguments})`)]
  const ending = close ? describeFailure(call) : 'still open'
  return [...said, reply.finish === 'length' && '[token limit]', ending && `[${ending}]`]
    .filter(Boolean)
    .join('\n')
}

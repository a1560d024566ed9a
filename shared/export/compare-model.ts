import { describeFailure } from '../model/describe.ts'
import { promptDifferences } from '../model/differences.ts'
import type { ModelCall } from '../model/types.ts'
import type { Turn } from '../turn/turn.ts'
import { align, type Pair } from './diff.ts'

export interface CallChange extends Pair<ModelCall> {
  /** What the later call was given differently, in sentences. Null where a side has no prompt. */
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

/** All that the model said, and how the call ended if it did not end well. */
export function replyText(call: ModelCall): string {
  const { reply, close } = call
  const said = [reply.text, ...reply.toolCalls.map((it) => `${it.name}(${it.arguments})`)]
  const ending = close ? describeFailure(call) : 'still open'
  return [...said, reply.finish === 'length' && '[token limit]', ending && `[${ending}]`]
    .filter(Boolean)
    .join('\n')
}

import type { JsonObject } from '../../../../shared/json.ts'
import type { ModelAction, Prompt, UserMessage } from './model.ts'

/** One call of the model. Like a real one, it keeps nothing between calls and reads the messages. */
export interface ScriptContext {
  prompt: Prompt
  message: UserMessage
  /** What the script's pattern captured. */
  captured: string[]
  /** The result that this tool has given since the user's message. The caller names its shape. */
  resultOf<Result>(tool: string): Result | undefined
}

export interface Reply {
  /** Silence before anything is said. */
  waitMs?: number
  reasoning?: string
  text?: string
  /** The gap between two pieces of text. */
  paceMs?: number
  action?: ModelAction
}

export interface Script {
  when: RegExp
  /** The tool without which there is no point in starting. */
  needs?: string
  /** The start of the answer where a call failed or was not executed. */
  otherwise?(captured: string[]): string
  play(context: ScriptContext): Reply | string
}

export function call(name: string, args: JsonObject = {}): Reply {
  return { action: { type: 'call', name, args } }
}

/** A script of one tool call and an answer from its result. */
export function oneCall<Result>(
  when: RegExp,
  tool: string,
  args: (captured: string[]) => JsonObject,
  answer: (result: Result) => string,
): Script {
  return {
    when,
    needs: tool,
    play({ resultOf, captured }) {
      const result = resultOf<Result>(tool)
      return result ? answer(result) : call(tool, args(captured))
    },
  }
}

export const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n')

/** Text of the user's or of a file's, made safe to stand inside a line of Markdown. */
export function literal(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*[\]<>|~]|(?<![\p{L}\p{N}])_|&(?=#?\w+;)/gu, '\\$&')
}

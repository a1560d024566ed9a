import { SIZE_LIMITS } from '../../../shared/contract/limits.ts'
import { InputError } from '../../../shared/input-error.ts'
import { asText, type Json, nestsDeeperThan, parseJson } from '../../../shared/json.ts'
import type { Question } from '../../../shared/turn/view.ts'

/** The value that the agent proposed, as its field shows it. */
export function initialText({ type, initial }: Question): string {
  if (initial === undefined) return ''
  return type === 'json' ? JSON.stringify(initial, null, 2) : asText(initial)
}

/** What was typed, as a value of the question's type. */
export function readAnswer(type: Question['type'], text: string): Json {
  if (type === 'text') return text
  if (type === 'number') {
    // An IME types full-width digits.
    const digits = text.normalize('NFKC').trim()
    if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(digits) && Number.isFinite(Number(digits))) {
      return Number(digits)
    }
    throw new InputError('Write a number, such as 42 or 0.5.')
  }
  const value = nestsDeeperThan(SIZE_LIMITS.nesting, text) ? undefined : parseJson(text)
  if (value === undefined)
    throw new InputError('Write valid JSON, with double quotes around keys and text.')
  return value
}

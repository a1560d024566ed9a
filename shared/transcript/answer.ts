import { SIZE_LIMITS } from '../contract/limits.ts'
import { InputError } from '../input-error.ts'
import { type Json, nestsDeeperThan, parseJson } from '../json.ts'
import { quote } from '../text.ts'
import type { Question } from './pauses.ts'

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/

export const WANTED_ANSWERS = {
  text: 'a text',
  number: 'a number, such as 42 or 0.5',
  boolean: '`true` or `false`',
  json: 'JSON, with double quotes around keys and text',
}

/** What was typed, as a value of the question's type; undefined where it is none. */
export function answerIn(type: Question['type'], text: string): Json | undefined {
  if (type === 'text') return text
  if (type === 'json')
    return nestsDeeperThan(SIZE_LIMITS.nesting, text) ? undefined : parseJson(text)
  // An IME types full-width digits and letters.
  const plain = text.normalize('NFKC').trim().toLowerCase()
  if (type === 'boolean') return plain === 'true' || (plain === 'false' ? false : undefined)
  return NUMBER.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : undefined
}

export function readAnswer({ key, type }: Pick<Question, 'key' | 'type'>, text: string): Json {
  const value = answerIn(type, text)
  if (value !== undefined) return value
  throw new InputError(
    `The question ${quote(key)} takes ${WANTED_ANSWERS[type]}, not ${quote(text)}.`,
  )
}

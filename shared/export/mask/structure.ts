import { nearMiss, normaliseName } from '../../spelling.ts'
import type { Token } from './tokens.ts'

// What is structure and not message text. Whatever is not named here gets masked.

/** The words of SSE, JSON and Python that identify a fault. */
const BARE_WORD =
  /^(?:[dD]ata|DATA|event|id|retry|type|[tT]rue|[fF]alse|null|None|NaN|nan|Infinity|inf|DONE|[oO]bject|b|ping)$/

/** In a refusal of the request, these show which field the agent wants. */
export const VALIDATION_WORDS =
  /\b(messages|input|forwarded_?props|RunAgentInput|(?:agent|workspace|thread|run)_?id|body|field|is|required|missing|must)\b/i

/** Fields of a frame or a request itself, or of an interrupt, message or call that it lists. */
const OWN_FIELDS = `
  type kind event eventType role name tool toolName toolCallName step stepName code timestamp outcome
  reason expiresAt activityType subtype entityId protocolVersion decision status mime sizeBytes
`
  .trim()
  .split(/\s+/)
const OWN_PARTS = /^(?:outcome|interrupts?|resume|history|messages|toolCalls|function|tools|input)$/
/** Their values are from a short list, however deep they lie. */
const ENUMERATIONS = /^(?:type|op|role|status|mime|mimeType|required|format)$/
const IDENTIFIER = /^[\w.:/+#@-]{1,128}$/

/** The parts of a state that may be a map by file name. */
const FILE_MAPS = ['files', 'artifacts']
/** A field of one file, or its place in a list. */
const FILE_FIELD =
  /^(?:\d*|-|id|name|file_?name|title|path|type|kind|status|content|data|encoding|size(?:_?bytes)?|mime(?:_?type)?|content_?type|(?:download_?)?url|uri|href|(?:created|modified|updated)_?at)$/i

const verdicts = new Map<string, boolean>()

export function isBareWord(word: string): boolean {
  return BARE_WORD.test(word)
}

export function isIdentifier(text: string): boolean {
  return IDENTIFIER.test(text)
}

/** Whether a token of a frame or a request stays. `pointer` is that of the patch that holds it. */
export function isStructure({ kind, path, text: value }: Token, pointer = ''): boolean {
  if (kind === 'word') return false
  const patched = pointer !== '' && path[1] === 'value'
  const fullPath = patched ? [...pointer.split('/'), ...path.slice(2)] : path
  if (kind === 'key')
    return (patched && path.length === 2) || !isFileName(value, fullPath.slice(0, -1))
  // Keys stay, and so must the pointers to them.
  if (isPointer(path)) {
    const parts = value.split('/')
    return parts[0] === '' && !parts.some((part, at) => isFileName(part, parts.slice(0, at)))
  }
  const key = fullPath.at(-1) ?? ''
  if (!isIdentifier(value)) return false
  if (path.slice(0, -1).every((part) => OWN_PARTS.test(part))) return isOwnField(key)
  return ENUMERATIONS.test(key) || (path[0] === 'attachments' && /^(?:id|sizeBytes)$/.test(key))
}

/** Whether a key, or a part of a JSON pointer, names a file. `path` leads to it. */
export function isFileName(key: string, path: readonly string[]): boolean {
  if (FILE_MAPS.includes(key) || FILE_FIELD.test(key)) return false
  return path.some((part) => FILE_MAPS.includes(part))
}

export function isPointer(path: readonly string[]): boolean {
  return path.length === 2 && (path[1] === 'path' || path[1] === 'from')
}

function isOwnField(key: string): boolean {
  let verdict = verdicts.get(key)
  if (verdict === undefined) {
    verdict = /ids?$/.test(normaliseName(key)) || nearMiss(key, OWN_FIELDS) !== null
    if (verdicts.size < 1000) verdicts.set(key, verdict)
  }
  return verdict
}

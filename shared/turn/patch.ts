import jsonPatch, { type Operation } from 'fast-json-patch'
import { SIZE_LIMITS } from '../contract/limits.ts'
import {
  cloneJson,
  describeJsonType,
  isJsonObject,
  type Json,
  jsonEquals,
  nestsDeeperThan,
} from '../json.ts'
import { quote } from '../text.ts'

export interface PatchResult {
  document: Json
  /** Why the patch was not applied, as the end of a sentence. */
  failure: string | null
  /** Undoes the patch in place, once every later one has been undone. */
  revert(): void
}

const OPERATIONS = ['add', 'remove', 'replace', 'move', 'copy', 'test']

/** Applies RFC 6902 patches in place, so that the cost does not grow with the document. */
export class Patcher {
  /** A few `copy` operations can double a document again and again. */
  private copiedBytes = 0

  /** All or nothing. */
  apply(original: Json, patch: Json): PatchResult {
    if (!Array.isArray(patch)) {
      return failed(original, `is ${describeJsonType(patch)}, not an array of operations`)
    }
    let document = original
    const { copiedBytes } = this
    const undo: Operation[] = []
    const undone = (): Json => jsonPatch.applyPatch(document, undo.reverse()).newDocument
    for (const written of patch) {
      try {
        for (const operation of this.primitives(document, checked(written))) {
          const inverse = inverseOf(document, operation)
          document = jsonPatch.applyOperation(document, operation).newDocument
          undo.push(inverse)
        }
      } catch (error) {
        const reason = error instanceof PatchError ? error.message : 'it is not allowed'
        return failed(undone(), `fails at ${quote(JSON.stringify(written), 120)}: ${reason}`)
      }
    }
    const revert = (): void => {
      undone()
      this.copiedBytes = copiedBytes
    }
    return { document, failure: null, revert }
  }

  private primitives(document: Json, operation: Operation): Operation[] {
    const { path } = operation
    if (operation.op === 'test') {
      if (jsonEquals(existing(document, path), operation.value)) return []
      throw new PatchError('the value there is another')
    }
    if (operation.op !== 'move' && operation.op !== 'copy')
      return [
        'value' in operation ? { ...operation, value: cloneJson(operation.value) } : operation,
      ]

    const value = JSON.stringify(existing(document, operation.from))
    this.copiedBytes += value.length
    if (this.copiedBytes > MOST_COPIED_BYTES || nestsDeeperThan(SIZE_LIMITS.nesting, value)) {
      throw new PatchError("it grows the state past Turnscope's own limits")
    }
    const add: Operation = { op: 'add', path, value: JSON.parse(value) }
    return operation.op === 'copy' ? [add] : [{ op: 'remove', path: operation.from }, add]
  }
}

const MOST_COPIED_BYTES = 4 * SIZE_LIMITS.frameBytes

function failed(document: Json, failure: string): PatchResult {
  return { document, failure, revert: () => {} }
}

class PatchError extends Error {}

function checked(operation: Json): Operation {
  if (!isJsonObject(operation)) throw new PatchError('an operation is an object')
  const { op } = operation
  if (typeof op !== 'string' || !OPERATIONS.includes(op)) {
    throw new PatchError(`\`op\` must be one of ${OPERATIONS.join(', ')}`)
  }
  const moves = op === 'move' || op === 'copy'
  for (const field of moves ? ['path', 'from'] : ['path']) {
    const pointer = operation[field]
    if (typeof pointer !== 'string' || !/^(?:$|\/)/.test(pointer)) {
      throw new PatchError(`\`${field}\` must be a JSON pointer, which starts with \`/\``)
    }
    if (pointer.length > SIZE_LIMITS.nesting && keysOf(pointer).length > SIZE_LIMITS.nesting)
      throw new PatchError(`\`${field}\` is too deep`)
  }
  if (!moves && op !== 'remove' && !('value' in operation))
    throw new PatchError('it has no `value`')
  return operation as unknown as Operation
}

let lastSplit = { pointer: '', keys: [] as readonly string[] }

/** Patches in a row mostly name the same place, and splitting is the dearest part of one. */
function keysOf(pointer: string): readonly string[] {
  if (pointer !== lastSplit.pointer) {
    lastSplit = { pointer, keys: pointer.split('/').slice(1).map(unescaped) }
  }
  return lastSplit.keys
}

export function unescaped(key: string): string {
  return key.includes('~') ? jsonPatch.unescapePathComponent(key) : key
}

// The library's own validation prints the whole document into each error, and takes inherited
// properties and indices such as `01` for real ones. So paths are checked here.
function valueAt(document: Json, pointer: string): Json | undefined {
  let value: Json | undefined = document
  for (const key of keysOf(pointer)) {
    if (Array.isArray(value)) value = isIndex(key) ? value[Number(key)] : undefined
    else value = isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined
  }
  return value
}

function isIndex(key: string): boolean {
  return /^(?:0|[1-9]\d*)$/.test(key)
}

function existing(document: Json, pointer: string): Json {
  const value = valueAt(document, pointer)
  if (value === undefined) throw new PatchError(`${quote(pointer)} does not exist`)
  return value
}

function inverseOf(document: Json, { op, path }: Operation): Operation {
  if (op !== 'add' || path === '') {
    return { op: op === 'remove' ? 'add' : 'replace', path, value: existing(document, path) }
  }
  const parentPath = path.slice(0, path.lastIndexOf('/'))
  const key = path.slice(parentPath.length + 1)
  const parent = existing(document, parentPath)
  if (Array.isArray(parent)) {
    if (key === '-') return { op: 'remove', path: `${parentPath}/${parent.length}` }
    if (isIndex(key) && Number(key) <= parent.length) return { op: 'remove', path }
    throw new PatchError(`${quote(parentPath)} is an array of ${parent.length}`)
  }
  if (!isJsonObject(parent))
    throw new PatchError(`${quote(parentPath)} is ${describeJsonType(parent)}`)
  const value = valueAt(document, path)
  return value === undefined ? { op: 'remove', path } : { op: 'replace', path, value }
}

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { type Document, isNode, LineCounter, parseDocument } from 'yaml'
import original from './organisation.yaml?raw'
import {
  danglingName,
  type Mistake,
  ORGANISATION_VERSION,
  type Organisation,
  organisationSchema,
} from './organisation-schema.ts'
import { TurnError } from './turn.ts'

export const ORGANISATION_FILE = 'organisation.yaml'

export function copyOrganisation(path: string): void {
  if (existsSync(path)) return
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, original)
}

/** Never cached: a right that is taken away must be gone on the next turn. */
export function readOrganisation(path: string): Organisation {
  copyOrganisation(path)
  return parseOrganisation(readFileSync(path, 'utf8'))
}

export function parseOrganisation(text: string): Organisation {
  const lineCounter = new LineCounter()
  const document = parseDocument(text, { lineCounter, intAsBigInt: true, prettyErrors: false })
  function refuse(offset: number, message: string): never {
    const { line, col } = lineCounter.linePos(offset)
    throw new TurnError('organisation_invalid', `${ORGANISATION_FILE}:${line}:${col}: ${message}.`)
  }
  function refuseAt({ path, message }: Mistake): never {
    return refuse(offsetOf(document, path), `${path.join('.') || 'the file'}: ${message}`)
  }

  const [syntax] = document.errors
  if (syntax) refuse(syntax.pos[0], syntax.message)
  const version = Number(document.get('version'))
  if (version > ORGANISATION_VERSION) {
    const message = `${version} is newer than this agent, which reads version ${ORGANISATION_VERSION}`
    refuseAt({ path: ['version'], message })
  }
  const { data, error } = organisationSchema.safeParse(document.toJS())
  if (error) {
    // A misspelt key also leaves one missing, and the misspelling is the cause.
    const unknown = error.issues.find((issue) => issue.code === 'unrecognized_keys')
    if (unknown)
      refuseAt({ path: [...unknown.path, unknown.keys[0] ?? ''], message: 'unknown key' })
    refuseAt(error.issues[0] ?? { path: [], message: error.message })
  }
  const dangling = danglingName(data)
  return dangling ? refuseAt(dangling) : data
}

/** Where that value stands, or else the nearest one around it. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  const keys = path.map((key) => (typeof key === 'string' && /^\d+$/.test(key) ? BigInt(key) : key))
  const node = document.getIn(path, true) ?? document.getIn(keys, true)
  if (isNode(node) && node.range) return node.range[0]
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0
}

import { z } from 'zod'
import { LIMIT_NAMES } from '../contract/limits.ts'
import { PROFILE_IDS } from '../contract/profile.ts'
import { parseLimitTime } from '../duration.ts'
import { messageOf } from '../input-error.ts'
import { SEVERITIES } from '../rules/finding.ts'
import { mistakesAcrossSteps } from '../scenario/references.ts'
import { RANDOM_KINDS } from '../scenario/values.ts'
import { knownRule } from './scenario-expect.ts'
import { approvalSchema, stepSchema } from './scenario-step.ts'
import { filledText, formatVersion, parsed, text } from './yaml-fields.ts'
import { YamlFile } from './yaml-file.ts'

export const SCENARIO_VERSION = 1

const limit = parsed(parseLimitTime).optional()

function checkKeys(check: (key: string) => unknown) {
  return (record: object, context: z.RefinementCtx): void => {
    for (const key of Object.keys(record)) {
      try {
        check(key)
      } catch (error) {
        context.addIssue({ code: 'custom', path: [key], message: messageOf(error) })
      }
    }
  }
}

function valueName(name: string): void {
  if (!/^[\p{L}_][\p{L}\p{N}_-]*$/u.test(name)) {
    throw new Error('The name of a value starts with a letter, and has no spaces or signs.')
  }
}

const scenarioSchema = z
  .strictObject({
    $schema: z.string(),
    name: filledText,
    about: text,
    profile: z.enum(PROFILE_IDS),
    builtIn: filledText.describe('The built-in agent to run against when no other is given.'),
    user: filledText.describe('Who acts, until a step names another user.'),
    approval: approvalSchema,
    limits: z.strictObject(Object.fromEntries(LIMIT_NAMES.map((name) => [name, limit]))),
    rules: z.record(z.string(), z.enum([...SEVERITIES, 'off'])).superRefine(checkKeys(knownRule)),
    tools: z
      .array(
        z.strictObject({
          name: filledText,
          description: text.optional(),
          parameters: z.record(z.string(), z.unknown()).optional(),
        }),
      )
      .describe('Frontend tools, where the profile has them.'),
    values: z
      .record(z.string(), z.union([text, z.strictObject({ random: z.enum(RANDOM_KINDS) })]))
      .superRefine(checkKeys(valueName))
      .describe('Each is drawn once for a run, and used in steps as {name}.'),
  })
  .partial()
  .extend({ version: formatVersion, steps: z.array(stepSchema).min(1) })

export type Scenario = z.output<typeof scenarioSchema> & { name: string }

/** JSON belongs in a tool's parameters, in a value for the organisation, and inside an answer. */
function keepsType(keys: string[], value: unknown): boolean {
  const path = keys.join('/')
  if (/^(?:tools\/-\/parameters|steps\/-\/organisation\/set)(?:\/|$)/.test(path)) return true
  const [, belowKey] = /^steps\/-\/(?:replies\/-\/)?answer\/[^/]*(\/?)/.exec(path) ?? []
  return belowKey === '/' || (belowKey === '' && value === null)
}

/** `file` reports a mistake that shows only later, such as an attachment that is not there. */
export function parseScenario(
  name: string,
  bytes: Uint8Array,
): { scenario: Scenario; file: YamlFile } {
  const file = new YamlFile(name, bytes, keepsType)
  const fileName = name.replace(/^.*[/\\]|\.ya?ml$/gi, '')
  const scenario = { name: fileName, ...file.read(scenarioSchema, SCENARIO_VERSION) }
  const mistakes = mistakesAcrossSteps(scenario)
  if (mistakes.length > 0) file.refuse(mistakes)
  return { scenario, file }
}

export function scenarioJsonSchema(): object {
  const schema = z.toJSONSchema(scenarioSchema, { io: 'input', target: 'draft-7' })
  return { title: 'Turnscope scenario', ...schema }
}

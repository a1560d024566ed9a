import { z } from 'zod'
import { formatVersion, nonEmptyText, text } from '../formats/yaml-fields.ts'
import { YamlFile } from '../formats/yaml-file.ts'
import { DEFAULT_PROMPTS, type Prompts, promptMistakes } from './checks.ts'

const promptsSchema = z
  .strictObject({
    version: formatVersion,
    hello: nonEmptyText,
    remember: nonEmptyText,
    recall: nonEmptyText,
    long: nonEmptyText,
    attachment: nonEmptyText,
    slow: text,
    tool: text,
    approval: text,
  })
  .partial()

/** A prompt that the file leaves out keeps its default. */
export function parsePrompts(name: string, bytes: Uint8Array): Prompts {
  const file: YamlFile = new YamlFile(name, bytes)
  const { version: _, ...given } = file.read(promptsSchema, 1)
  const prompts = { ...DEFAULT_PROMPTS, ...given }
  const mistakes = promptMistakes(prompts)
  if (mistakes.length > 0)
    file.refuse(mistakes.map(({ key, message }) => ({ path: [key], message })))
  return prompts
}

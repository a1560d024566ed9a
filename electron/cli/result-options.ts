import type { Command } from 'commander'
import type { PrivateChoices } from '../../shared/export/private-parts.ts'
import { jsonOption } from './options.ts'

export interface ResultOptions extends PrivateChoices {
  json?: true
  junit?: string
  summary?: string
  report?: string
  record?: string
}

export function addPrivateChoices(command: Command, file: string): Command {
  return command
    .option('--no-model-prompts', `leave the model's prompts and replies out of ${file}`)
    .option('--agent-output', `include in ${file} what the started agent printed`)
}

export function addResultOptions(command: Command): Command {
  command
    .addOption(jsonOption())
    .option('--junit <file>', 'write the result as JUnit XML')
    .option('--summary <file>', 'append the result as Markdown, such as to $GITHUB_STEP_SUMMARY')
    .option('--report <file>', 'write the HTML report')
    .option('--record <file>', 'write the recording of each thread')
  return addPrivateChoices(command, 'the report')
}

import type { Command } from 'commander'
import { jsonOption } from './options.ts'

export interface ResultOptions {
  json?: true
  junit?: string
  summary?: string
  report?: string
  record?: string
}

export function addResultOptions(command: Command): Command {
  return command
    .addOption(jsonOption())
    .option('--junit <file>', 'write the result as JUnit XML')
    .option('--summary <file>', 'append the result as Markdown, such as to $GITHUB_STEP_SUMMARY')
    .option('--report <file>', 'write the HTML report')
    .option('--record <file>', 'write the recording of each thread')
}

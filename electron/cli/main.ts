#!/usr/bin/env node
import { Command, CommanderError } from 'commander'
import { InputError } from '../../shared/input-error.ts'
import { VERSION } from '../dist.ts'
import { register as rules } from './commands/rules.ts'
import { EXIT, printAside } from './output.ts'

const program = new Command('turnscope')
  .description("Plays a chat platform, so that you can see, break and record your agent's turns.")
  .version(VERSION)
  .exitOverride()
  .configureOutput({ outputError: (text) => printAside(text.trimEnd()) })

rules(program)

// A reader such as `head` may leave early. The command still finishes, and sets its exit code.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(new InputError(`Cannot write the output: ${error.message}`))
})

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.clean : EXIT.misuse
    return
  }
  const known = error instanceof InputError
  printAside(`error: ${known ? error.message : error instanceof Error ? error.stack : error}`)
  process.exitCode = EXIT.misuse
}

program.parseAsync().catch(fail)

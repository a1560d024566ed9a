#!/usr/bin/env node
import { Command, CommanderError } from 'commander'
import { InputError } from '../../shared/input-error.ts'
import { VERSION } from '../dist.ts'
import { register as agent } from './commands/agent.ts'
import { register as check } from './commands/check.ts'
import { register as exportCommand } from './commands/export.ts'
import { register as lint } from './commands/lint.ts'
import { register as rules } from './commands/rules.ts'
import { register as run } from './commands/run.ts'
import { register as send } from './commands/send.ts'
import { register as serve } from './commands/serve.ts'
import { EXIT, printAside } from './output.ts'

const program = new Command('turnscope')
  .description("Plays a chat platform, so that you can see, break and record your agent's turns.")
  .version(VERSION)
  .addHelpText('after', '\nWith no command, it opens the app.')
  .exitOverride()
  .configureOutput({ outputError: (text) => printAside(text.trimEnd()) })

serve(program)
send(program)
lint(program)
exportCommand(program)
check(program)
run(program)
agent(program)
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

async function openApp(): Promise<void> {
  const { launchDesktop } = await import('./launch.ts')
  await launchDesktop(() => program.parseAsync(['serve'], { from: 'user' }))
}

const finished = process.argv.length > 2 ? program.parseAsync() : openApp()
finished.catch(fail)

import type { Command } from 'commander'
import { PROFILE_IDS } from '../../../shared/contract/profile-id.ts'
import type { LaunchFlags } from '../../platform/launch.ts'
import { addModelOptions } from '../model-options.ts'
import { addLinkOptions, portOption, profileOption } from '../options.ts'
import type { ServeOptions } from '../serve.ts'

function addLaunchOptions(command: Command): Command {
  command
    .option('--agent <url>', 'select the agent at this base URL, and add it if it is new')
    .addOption(profileOption(`its contract: ${PROFILE_IDS.join(' or ')}`))
  return addModelOptions(command)
}

async function serve(options: ServeOptions): Promise<void> {
  const { serveCommand } = await import('../serve.ts')
  await serveCommand(options)
}

export function register(program: Command): void {
  const command = program
    .command('serve')
    .description('serve the app for a browser, and print its address')
    .addOption(portOption('the port on 127.0.0.1'))
  addLinkOptions(addLaunchOptions(command)).action(serve)

  // What `turnscope` runs when it is given no command.
  addLaunchOptions(program.command('app', { hidden: true })).action(async (flags: LaunchFlags) => {
    const { launchDesktop } = await import('../launch.ts')
    await launchDesktop(flags, () => serve(flags))
  })
}

import type { Command } from 'commander'
import type { CheckOptions } from '../check.ts'
import { addModelOptions } from '../model-options.ts'
import { addTargetOptions } from '../options.ts'
import { addResultOptions } from '../result-options.ts'
import { waitOption } from '../wait-for-agent.ts'

export function register(program: Command): void {
  const command = program
    .command('check')
    .description('check whether an agent is ready for onboarding')
    .argument('<url>', "the agent's base URL, or the name of a saved agent")
    .option('--prompts <file>', 'a YAML or JSON file of prompts to send instead of the defaults')
    .option('--wait-for-restart', 'pause so that you can restart the agent, to test its context')
    .option('--allow-approve', 'approve what the `approval` prompt asks for, so that its tool runs')
    .addOption(waitOption())
  addResultOptions(addTargetOptions(addModelOptions(command))).action(
    async (url: string, options: CheckOptions) => {
      const { checkCommand } = await import('../check.ts')
      await checkCommand(url, options)
    },
  )
}

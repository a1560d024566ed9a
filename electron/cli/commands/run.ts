import type { Command } from 'commander'
import { strictOption } from '../exit-code.ts'
import { addModelOptions } from '../model-options.ts'
import { addApprovalOptions, addTargetOptions } from '../options.ts'
import { addResultOptions } from '../result-options.ts'
import type { RunOptions } from '../run.ts'
import { waitOption } from '../wait-for-agent.ts'

export function register(program: Command): void {
  const command = program
    .command('run')
    .description('run scenarios')
    .argument('<scenario...>', 'YAML files, or folders of them')
    .option('--agent <url>', "the agent's base URL, or a saved or built-in agent (default: sample)")
    .addOption(waitOption())
    .addOption(strictOption())
  addResultOptions(addApprovalOptions(addTargetOptions(addModelOptions(command)))).action(
    async (paths: string[], options: RunOptions) => {
      const { runCommand } = await import('../run.ts')
      await runCommand(paths, options)
    },
  )
}

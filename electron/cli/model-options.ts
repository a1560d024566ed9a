import type { Command } from 'commander'
import { MODEL_FAULTS } from '../../shared/model/faults.ts'
import type { LaunchFlags } from '../platform/launch.ts'
import { parsePort, parseWord } from './values.ts'

export type ModelOptions = Omit<LaunchFlags, 'agent' | 'profile'>

export function addModelOptions(command: Command): Command {
  return command
    .option('--start <command>', 'start the agent, and stop it afterwards', parseWord('--start'))
    .option(
      '--model <source>',
      "emulate the agent's model: stand-in, a provider's URL or a recording",
      parseWord('--model'),
    )
    .option('--model-port <port>', "the model's port on 127.0.0.1 (default: a free one)", parsePort)
    .option('--model-fault <fault>', Object.keys(MODEL_FAULTS).join(', '))
}

import type { Command } from 'commander'
import type { Recording } from '../../../shared/formats/recording.ts'
import { abandonedCloses } from '../../../shared/turn/abandon.ts'
import { readInput } from '../../read-input.ts'
import { type StrictOption, setExitCode, strictOption } from '../exit-code.ts'
import {
  addJudgingOptions,
  type JudgingOptions,
  jsonOption,
  judgingFrom,
  portingOption,
} from '../options.ts'
import { EXIT, print, printAside, printJson } from '../output.ts'
import { turnHeading, verdictLines } from '../verdict.ts'

export function register(program: Command): void {
  const command = program
    .command('lint')
    .description('judge a captured stream (curl -N, curl -i) or a recording')
    .argument('<file>', 'the file, or - for standard input')
  addJudgingOptions(command)
    .addOption(strictOption())
    .addOption(portingOption())
    .addOption(jsonOption())
    .action(lint)
}

async function lint(
  file: string,
  options: JudgingOptions & StrictOption & { json?: true; porting?: true },
): Promise<void> {
  const [{ readCapture }, { foldRecording }, porting] = await Promise.all([
    import('../../../shared/formats/capture.ts'),
    import('../../../shared/turn/thread-fold.ts'),
    import('../porting.ts'),
  ])
  const recording = readCapture(await readInput(file), judgingFrom(options))
  const thread = foldRecording(recording)
  const { turns } = thread
  // As when the thread is opened in the window.
  for (const close of abandonedCloses(thread)) {
    thread.push(close)
    recording.entries.push(close)
  }

  porting.assertPortable(
    options,
    turns.map(({ request }) => request.settings.profile),
  )
  const { notices } = recording
  const recorded = turns[0]?.request.settings.profile
  if (options.profile && recorded && recorded !== options.profile) {
    notices.push(
      `A recording is judged by its own profile, here ${recorded}, whatever --profile says.`,
    )
  }
  for (const notice of notices) printAside(`notice: ${notice}`)
  const mask = await maskerOfEchoes(recording)
  const changes = porting.changesByTurn(options, () => recording)
  if (options.json) printJson({ turns: porting.turnsJson(turns, changes), notices }, mask)
  else if (turns.length === 0) print('The recording has no turn that can be read.')
  else {
    for (const turn of turns) {
      if (turn.number > 1) print('')
      if (turn.request.action.type !== 'capture') print(turnHeading(turn))
      print(mask(verdictLines(turn).join('\n')))
    }
    porting.printChanges(turns, changes, mask)
  }
  setExitCode(turns, options)
  // What could not be judged has not passed.
  const hasGap = recording.entries.some(({ kind }) => kind === 'gap')
  const unjudged = hasGap || (turns.length === 0 && notices.length > 0)
  if (unjudged && process.exitCode === EXIT.clean) process.exitCode = EXIT.misuse
}

/** Hides what `send` hid: the header values that the recording notes as echoed. */
async function maskerOfEchoes(recording: Recording): Promise<(text: string) => string> {
  if (!recording.entries.some(({ kind }) => kind === 'echo')) return (text) => text
  const [{ echoedValues }, { maskerFor }] = await Promise.all([
    import('../../../shared/export/known-secrets.ts'),
    import('../../platform/calls/mask.ts'),
  ])
  return maskerFor(echoedValues(recording).map(([value, { name }]) => ({ name, value })))
}

import type { Command } from 'commander'
import { addJudgingOptions, type JudgingOptions, jsonOption, judgingFrom } from '../options.ts'
import { exitCodeFor, print, printAside, printJson, turnJson } from '../output.ts'
import { readInput } from '../read-input.ts'
import { turnHeading, verdictLines } from '../verdict.ts'

export function register(program: Command): void {
  const command = program
    .command('lint')
    .description('judge a captured stream (curl -N, curl -i) or a recording')
    .argument('<file>', 'the file, or - for standard input')
  addJudgingOptions(command).addOption(jsonOption()).action(lint)
}

async function lint(file: string, options: JudgingOptions & { json?: true }): Promise<void> {
  const [{ readCapture }, { foldRecording }] = await Promise.all([
    import('../../../shared/formats/capture.ts'),
    import('../../../shared/turn/thread-fold.ts'),
  ])
  const recording = readCapture(await readInput(file), judgingFrom(options))
  const thread = foldRecording(recording)
  const { turns } = thread
  // As when the thread is opened in the window.
  for (const { close, number, rows } of turns) {
    if (close) continue
    thread.push({ kind: 'close', turn: number, t: rows.at(-1)?.t ?? 0, reason: 'abandoned' })
  }

  const { notices } = recording
  for (const notice of notices) printAside(`notice: ${notice}`)
  if (options.json) printJson({ turns: turns.map(turnJson), notices })
  else if (turns.length === 0) print('The recording has no turn.')
  else {
    for (const turn of turns) {
      if (turn.number > 1) print('')
      if (turn.request.action.type !== 'capture') print(turnHeading(turn))
      print(verdictLines(turn).join('\n'))
    }
  }
  process.exitCode = exitCodeFor(turns)
}

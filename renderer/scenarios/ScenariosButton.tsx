import { ListVideo } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { ScenarioInfo, ScenarioRequest } from '../../shared/api/runs.ts'
import type { ScenarioRun } from '../../shared/scenario/results.ts'
import { useRun } from '../api/use-run.ts'
import { useApp, useCommand } from '../app/context.ts'
import { Button } from '../ui/Button.tsx'
import { useRemembered } from '../ui/remembered.ts'
import { RunBar } from './RunBar.tsx'
import { ScenariosDialog } from './ScenariosDialog.tsx'

export function ScenariosButton(): ReactNode {
  const { client, attempt, showThread, followTurn } = useApp()
  const [open, setOpen] = useState(false)
  const handle = useRun<ScenarioRun, ScenarioRequest>(client, 'POST /api/runs/scenario')
  const [played, setPlayed] = useState<{ scenario: ScenarioInfo; before: string | null } | null>(
    null,
  )
  const [lastThreads, setLastThreads] = useRemembered<Record<string, string>>('scenario-runs', {})
  useCommand('scenarios', () => setOpen(true))

  async function start(scenario: ScenarioInfo, request: ScenarioRequest): Promise<void> {
    setOpen(false)
    setPlayed({ scenario, before: lastThreads[scenario.id] ?? scenario.savedFrom })
    let shown = ''
    const run = await attempt(
      handle.start(request, ({ steps }) => {
        const links = steps.flatMap(({ turns }) => turns)
        const latest = links.at(-1)
        // Only a new turn moves the view, so that the presenter can look around between steps.
        if (latest && shown !== `${links.length}`) {
          showThread(latest.thread).then(() => followTurn(latest.thread, latest.turn))
        }
        shown = `${links.length}`
      }),
    )
    const [thread] = run?.threads ?? []
    if (thread) setLastThreads({ ...lastThreads, [scenario.id]: thread })
  }

  return (
    <>
      <Button variant="ghost" icon={ListVideo} onClick={() => setOpen(true)}>
        Scenarios
      </Button>
      {open && (
        <ScenariosDialog
          initial={played?.scenario.id}
          busy={handle.running}
          onRun={start}
          onClose={() => setOpen(false)}
        />
      )}
      {played && handle.update && (
        <RunBar
          key={handle.update.id}
          handle={handle}
          update={handle.update}
          before={played.before}
          onRunAgain={(request) => start(played.scenario, request)}
        />
      )}
    </>
  )
}

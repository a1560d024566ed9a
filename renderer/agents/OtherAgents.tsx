import { Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import { useApp } from '../app/context.ts'
import { Button } from '../ui/Button.tsx'
import { CopyLine } from '../ui/CopyLine.tsx'
import { AgentCard } from './AgentCard.tsx'
import './OtherAgents.css'

const START_COMMAND =
  'turnscope --agent http://localhost:8000 --start "python agent.py" --model stand-in'

/** Shown instead of the timeline while no thread is open. */
export function OtherAgents(): ReactNode {
  const { state, agent, command } = useApp()
  return (
    <section className="other-agents" aria-label="Other agents">
      <div className="pane-bar pane-title">
        <h2 className="eyebrow">More to try</h2>
        <span className="muted truncate">The timeline opens here with your first message.</span>
      </div>
      <div className="other-agents-list">
        <div className="other-agents-own stack">
          <div className="row">
            <div className="spacer">
              <h3>Connect your own agent</h3>
              <p className="muted">
                Give its address, and Turnscope calls it as the platform would.
              </p>
            </div>
            <Button variant="primary" icon={Plus} onClick={() => command('add-agent')}>
              Add an agent
            </Button>
          </div>
          {!agent.process && (
            <CopyLine
              label="Or let Turnscope start it and play its model, with no key"
              text={START_COMMAND}
            />
          )}
        </div>
        {state.agents
          .filter(({ builtIn, id }) => builtIn && id !== agent.id)
          .sort((a, b) => Number(b.model !== null) - Number(a.model !== null))
          .map((other) => (
            <AgentCard key={other.id} agent={other} />
          ))}
      </div>
    </section>
  )
}

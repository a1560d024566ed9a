import { Paperclip } from 'lucide-react'
import { type ReactNode, useTransition } from 'react'
import type { AgentInfo, SuggestedPrompt } from '../../shared/api/types.ts'
import { useApp } from '../app/context.ts'
import { sendPrompt } from '../chat/turn-calls.ts'
import './Prompts.css'

export function promptGroups({ builtIn }: AgentInfo): [group: string, SuggestedPrompt[]][] {
  const prompts = builtIn?.prompts ?? []
  const groups = new Set(prompts.map(({ group }) => group))
  return [...groups].map((group) => [group, prompts.filter((prompt) => prompt.group === group)])
}

/** Each opens a thread with its agent in one click. */
export function Prompts({ agent }: { agent: AgentInfo }): ReactNode {
  const app = useApp()
  const [sending, startSending] = useTransition()
  const user = agent.id === app.agent.id ? app.user : null
  return promptGroups(agent).map(([group, prompts]) => (
    <div key={group} className="prompts">
      <h4 className="eyebrow">{group}</h4>
      {prompts.map((prompt) => (
        <button
          key={prompt.label}
          type="button"
          className="chip"
          title={prompt.text}
          disabled={sending}
          onClick={() => startSending(() => sendPrompt({ ...app, agent, user }, prompt))}
        >
          {prompt.attach && <Paperclip aria-hidden />}
          {prompt.label}
        </button>
      ))}
    </div>
  ))
}

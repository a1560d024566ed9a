import { Download, Play, StepForward, Trash2 } from 'lucide-react'
import { type ReactNode, useId, useState } from 'react'
import type { RunRoutes, ScenarioInfo, ScenarioRequest } from '../../shared/api/runs.ts'
import { useApp } from '../app/context.ts'
import { fileNameFor, saveFile } from '../export/save-file.ts'
import { Banner } from '../ui/Banner.tsx'
import { Button, IconButton } from '../ui/Button.tsx'
import { CodeText } from '../ui/CodeText.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { Select, TextArea } from '../ui/Field.tsx'
import './ScenarioDetail.css'

export interface ScenarioDetailProps {
  scenario: ScenarioInfo
  busy: boolean
  onChange(work: Promise<ScenarioInfo | null>): void
  onRun(scenario: ScenarioInfo, request: ScenarioRequest): void
}

export function ScenarioDetail({
  scenario,
  busy,
  onChange,
  onRun,
}: ScenarioDetailProps): ReactNode {
  const app = useApp()
  const client = app.client.for<RunRoutes>()
  const { agents } = app.state
  const [agentId, setAgentId] = useState(
    agents.find(({ id }) => id === scenario.builtIn)?.id ?? app.agent.id,
  )
  const [draft, setDraft] = useState<string | null>(null)
  const [deleting, setDeleting] = useState(false)
  const agentField = useId()
  const text = draft ?? scenario.text
  const edited = text !== scenario.text
  const own = scenario.shelf === 'saved'
  const params = { id: scenario.id }
  const run = (stepByStep: boolean): void =>
    onRun(scenario, { scenarioId: scenario.id, agentId, stepByStep })

  async function save(): Promise<ScenarioInfo> {
    return client.call('PUT /api/scenarios/:id', { params, body: { text } })
  }

  return (
    <>
      <div className="scenario-head">
        <div>
          <h3>{scenario.name}</h3>
          {scenario.about && (
            <p className="muted">
              <CodeText text={scenario.about} />
            </p>
          )}
        </div>
        <CopyButton text={text} label="Copy the YAML" />
        <IconButton
          size="sm"
          icon={Download}
          label="Download the YAML"
          onClick={() => saveFile(fileNameFor(scenario.name, 'yaml'), text)}
        />
        {own && !deleting && (
          <IconButton size="sm" icon={Trash2} label="Delete" onClick={() => setDeleting(true)} />
        )}
        {deleting && (
          <Button
            size="sm"
            variant="danger"
            autoFocus
            onBlur={() => setDeleting(false)}
            onClick={() => onChange(client.call('DELETE /api/scenarios/:id', { params }))}
          >
            Delete for good
          </Button>
        )}
      </div>
      {scenario.problem && (
        <Banner severity="error">
          <CodeText text={scenario.problem} />
        </Banner>
      )}
      <TextArea
        className="scenario-text"
        aria-label="The scenario as YAML"
        readOnly={!own}
        value={text}
        onChange={(event) => setDraft(event.target.value)}
      />
      {edited ? (
        <div className="row">
          <span className="muted spacer">Save your changes to run them.</span>
          <Button onClick={() => setDraft(null)}>Discard</Button>
          <Button variant="primary" onClick={() => onChange(save())}>
            Save changes
          </Button>
        </div>
      ) : (
        <div className="row scenario-run">
          <label htmlFor={agentField}>Run against</label>
          <Select
            id={agentField}
            value={agentId}
            onChange={(event) => setAgentId(event.target.value)}
          >
            {agents.map(({ id, settings }) => (
              <option key={id} value={id}>
                {settings.name}
              </option>
            ))}
          </Select>
          <span className="muted spacer">{busy && 'Another scenario is running.'}</span>
          <Button
            icon={StepForward}
            disabled={busy || !!scenario.problem}
            onClick={() => run(true)}
          >
            Step by step
          </Button>
          <Button
            variant="primary"
            icon={Play}
            disabled={busy || !!scenario.problem}
            onClick={() => run(false)}
          >
            Run
          </Button>
        </div>
      )}
    </>
  )
}

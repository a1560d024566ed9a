import { Download, FileX } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { checksHeading, hasResults, turnsHeading } from '../../shared/export/heading.ts'
import { checksSummary, markdownSummary } from '../../shared/export/summary.ts'
import type { RecordingHeader } from '../../shared/formats/entries.ts'
import { parseRecording } from '../../shared/formats/recording.ts'
import { fileNameFor, saveFile } from '../export/save-file.ts'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { EmptyState } from '../ui/EmptyState.tsx'
import { useWorkbench, WorkbenchContext } from '../workbench/store.ts'
import { Workbench } from '../workbench/Workbench.tsx'
import { Contents } from './Contents.tsx'
import { type OpenReport, storeFor } from './open-report.ts'
import './Report.css'

export function Report({ report }: { report: OpenReport }): ReactNode {
  const [store] = useState(() => storeFor(report))
  const { threads, checks } = report
  const hasContents = checks.length > 0 || threads.flatMap(({ turns }) => turns).length > 1
  return (
    <WorkbenchContext value={store}>
      <div className="report">
        <ReportBar report={report} />
        {hasContents && <Contents report={report} />}
        <main>
          {threads.length > 0 ? (
            <Workbench />
          ) : (
            <EmptyState icon={FileX} title="No turn was sent" />
          )}
        </main>
      </div>
    </WorkbenchContext>
  )
}

function ReportBar({ report }: { report: OpenReport }): ReactNode {
  const { thread } = useWorkbench()
  const { threads, recordings, textMasked } = report
  const title = report.title ?? threads[0]?.title ?? 'Report'
  const text = thread ? recordings[threads.indexOf(thread)] : undefined

  function summary(): string {
    const recording = text === undefined ? undefined : parseRecording(text)
    return recording && !hasResults(report)
      ? markdownSummary(recording)
      : checksSummary(report, recording)
  }

  return (
    <header className="report-bar row">
      <title>{`${title} · Turnscope report`}</title>
      <span className="eyebrow">Turnscope</span>
      <h1 className="truncate">{title}</h1>
      <Verdict report={report} />
      {textMasked && <Badge>Text masked</Badge>}
      <span className="spacer truncate muted">{thread && originOf(thread.header)}</span>
      <CopyButton showLabel variant="ghost" label="Copy summary" text={summary} />
      {thread && (
        <Button
          variant="ghost"
          size="sm"
          icon={Download}
          title="Open it in Turnscope, or serve it with turnscope agent --play"
          onClick={() => saveFile(fileNameFor(thread.title, 'jsonl'), text ?? '')}
        >
          Save recording
        </Button>
      )}
    </header>
  )
}

function originOf({ agent: { name, url }, createdAt }: RecordingHeader): string {
  const when = new Date(createdAt).toLocaleString()
  return [...(url.includes(name) ? [] : [name]), url, when].join(' · ')
}

function Verdict({ report }: { report: OpenReport }): ReactNode {
  const headings = hasResults(report)
    ? checksHeading(report)
    : [turnsHeading(report.threads.flatMap(({ turns }) => turns))]
  return headings.map(({ text, tone }) => (
    <Badge key={text} tone={tone}>
      {text}
    </Badge>
  ))
}

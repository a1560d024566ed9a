import { Download, FileX } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { countFaults, markdownSummary } from '../../shared/export/summary.ts'
import type { RecordingHeader } from '../../shared/formats/entries.ts'
import { plural } from '../../shared/text.ts'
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
  return (
    <header className="report-bar row">
      <title>{`${title} · Turnscope report`}</title>
      <span className="eyebrow">Turnscope</span>
      <h1 className="truncate">{title}</h1>
      <Verdict report={report} />
      {textMasked && <Badge>Text masked</Badge>}
      <span className="spacer truncate muted">{thread && originOf(thread.header)}</span>
      {thread && (
        <>
          <CopyButton
            showLabel
            variant="ghost"
            label="Copy summary"
            text={() => markdownSummary(thread)}
          />
          <Button
            variant="ghost"
            size="sm"
            icon={Download}
            title="Open it in Turnscope, or serve it with turnscope agent --play"
            onClick={() =>
              saveFile(
                fileNameFor(thread.title, 'jsonl'),
                recordings[threads.indexOf(thread)] ?? '',
              )
            }
          >
            Save recording
          </Button>
        </>
      )}
    </header>
  )
}

function originOf({ agent: { name, url }, createdAt }: RecordingHeader): string {
  const when = new Date(createdAt).toLocaleString()
  return [...(url.includes(name) ? [] : [name]), url, when].join(' · ')
}

function Verdict({ report: { checks, threads } }: { report: OpenReport }): ReactNode {
  if (checks.length > 0) {
    const count = (verdict: string): number =>
      checks.filter((one) => one.verdict === verdict).length
    return (
      <>
        {count('fail') > 0 && <Badge tone="error">{count('fail')} failed</Badge>}
        {count('pass') > 0 && <Badge tone="success">{count('pass')} passed</Badge>}
        {count('untested') > 0 && <Badge>{count('untested')} untested</Badge>}
      </>
    )
  }
  const turns = threads.flatMap((thread) => thread.turns)
  const faults = countFaults(turns)
  if (!faults) return <Badge tone="success">{plural(turns.length, 'turn')}, no fault</Badge>
  return <Badge tone={faults.includes('error') ? 'error' : 'warning'}>{faults}</Badge>
}

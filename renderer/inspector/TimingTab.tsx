import type { ReactNode } from 'react'
import { formatDuration } from '../../shared/duration.ts'
import { truncate } from '../../shared/text.ts'
import { type TimingPart, timingOf, whereTimeWent } from '../../shared/timeline/timing.ts'
import { CodeText } from '../ui/CodeText.tsx'
import type { TabProps } from './tab-props.ts'
import './TimingTab.css'

const MOST_PHASES = 100

const PARTS: Record<TimingPart['part'], { title: string; kind: string; missing: string }> = {
  agent: {
    title: 'Agent',
    kind: 'reasoning',
    missing: 'None sent. A `CUSTOM` frame named `turn-timing` may map names to milliseconds.',
  },
  platform: { title: 'Platform', kind: 'text', missing: 'Nothing has happened yet.' },
  window: {
    title: 'Window',
    kind: 'tool',
    missing: 'None reported. A window reports on a turn that it watched to its end.',
  },
}

export function TimingTab({ turn }: TabProps): ReactNode {
  const parts = timingOf(turn).map((part) => ({
    ...part,
    phases: part.phases.slice(0, MOST_PHASES),
  }))
  const extent = Math.max(1, ...parts.flatMap(({ phases }) => phases.map((p) => p.from + p.ms)))
  const share = (ms: number): string => `${(ms / extent) * 100}%`
  return (
    <div className="inspector-page">
      <p className="timing-sentence">{whereTimeWent(turn)}</p>
      <table className="timing" aria-label="Phases">
        <thead>
          <tr>
            <th scope="col">Phase</th>
            <th scope="col">Time</th>
            <th scope="col">
              <span className="timing-axis">
                <span>0</span>
                <span>{formatDuration(extent / 2)}</span>
                <span>{formatDuration(extent)}</span>
              </span>
            </th>
          </tr>
        </thead>
        {parts.map(({ part, phases }) => (
          <tbody key={part} className={`kind-${PARTS[part].kind}`}>
            <tr>
              <th scope="rowgroup" colSpan={3} className="timing-part">
                <span className="eyebrow">{PARTS[part].title}</span>{' '}
                {phases.length === 0 && <CodeText text={PARTS[part].missing} />}
              </th>
            </tr>
            {phases.map(({ name, ms, from, shape }) => (
              <tr key={name}>
                <th scope="row">{truncate(name, 60)}</th>
                <td>{formatDuration(ms)}</td>
                <td className="timing-plot">
                  <span
                    className={`timing-${shape}`}
                    style={{ marginLeft: share(from), width: share(ms) }}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </div>
  )
}

import type { ReactNode } from 'react'
import { countWhile } from '../../../shared/binary-search.ts'
import { formatDuration } from '../../../shared/duration.ts'
import { truncate } from '../../../shared/text.ts'
import type { Block } from '../../../shared/transcript/blocks.ts'
import { classNames } from '../../ui/class-names.ts'
import { KIND_ICONS } from '../kinds.ts'
import { LINE_HEIGHT, VirtualList } from '../VirtualList.tsx'
import type { PlotProps } from './Ruler.tsx'
import { Ticks } from './Ticks.tsx'
import './Lanes.css'

const DELTA_TICK = 'm0 15v3'
const NARROWEST_SPAN = 3

/** A lane for each message, reasoning block, tool call, step and subagent. */
export function Lanes({ controls, axis }: PlotProps): ReactNode {
  const { turn, selected } = controls
  const { blocks } = turn
  if (blocks.length === 0) {
    return (
      <p className="lanes-empty muted">
        {controls.live ? 'No message, call or step yet' : 'No message, call or step'}
      </p>
    )
  }
  const anchor = selected?.block?.start ?? selected
  const cursor = anchor ? countWhile(blocks, ({ start }) => start.index <= anchor.index) - 1 : -1
  return (
    <VirtualList
      label="Spans"
      kind="listbox"
      count={blocks.length}
      itemHeight={LINE_HEIGHT}
      growing={controls.live}
      content={turn}
      revealKey={selected}
      selected={selected?.block ? cursor : -1}
      cursor={cursor}
      item={(index) => ({
        className: `kind-${blocks[index]?.kind}`,
        content: <Lane block={blocks[index] as Block} controls={controls} axis={axis} />,
      })}
      onSelect={(index) => {
        controls.select((blocks[index] as Block).start.index)
        controls.inspectFrame()
      }}
    />
  )
}

function Lane({
  block,
  controls: { live, now, turn },
  axis,
}: PlotProps & { block: Block }): ReactNode {
  const { kind, start, end, result, leftOpen } = block
  const Icon = KIND_ICONS[kind]
  const name = truncate(block.name || `${kind} ${block.id}`, 80)
  const sent = end?.t ?? now
  const done = Math.max(sent, result?.at.t ?? (kind === 'tool' && live ? now : sent))
  const left = axis.clampedX(start.t)
  const middle = Math.max(axis.clampedX(sent), left + NARROWEST_SPAN)
  const right = Math.max(axis.clampedX(done), middle)
  const unended = turn.outcome === 'stopped' ? 'stopped' : 'left open'
  const remark = leftOpen ? unended : result?.status !== 'ok' && result?.status.replace('-', ' ')
  const note = [block.resumes ? 'result' : formatDuration(done - start.t), remark]
    .filter(Boolean)
    .join(' · ')
  const noteWidth = note.length * 6 + 12
  const side = right + noteWidth < axis.width ? 'after' : left > noteWidth ? 'before' : 'inside'
  return (
    <>
      <span className="lane-label" title={block.name ? `${kind} ${name}` : name}>
        <Icon role="img" aria-label={kind} />
        <span className="truncate">{name}</span>
      </span>
      <span className="lane-plot" style={{ width: axis.width }}>
        {right > middle && (
          <span className="span span-wait" style={{ left, width: right - left }} />
        )}
        <span
          className={classNames('span', (leftOpen || !end) && 'span-open')}
          style={{ left, width: middle - left }}
        />
        <Ticks
          axis={axis}
          rows={turn.deltasOf(block)}
          shape={DELTA_TICK}
          gap={3}
          className="ticks-deltas"
        />
        {right > 0 && left < axis.width && (
          <span
            className={classNames(
              `span-note span-note-${side}`,
              remark === 'failed' && 'span-failed',
            )}
            style={{ left: side === 'after' ? right : Math.max(left, 0) }}
          >
            {note}
          </span>
        )}
      </span>
    </>
  )
}

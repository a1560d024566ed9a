import { memo, type ReactNode, useState } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { ErrorBoundary } from '../../ui/ErrorBoundary.tsx'
import { ExternalLink } from './ExternalLink.tsx'
import { MarkdownPieces } from './pieces.ts'
import { RemoteImage } from './RemoteImage.tsx'
import { useSeen } from './use-seen.ts'
import './Markdown.css'

/** A finished message up to this length is parsed whole, so that its references resolve. */
const MAX_UNSPLIT_LENGTH = 8000
/** Shorter messages are cheap enough to parse at once. */
const MAX_EAGER_LENGTH = 1200
/** About enough pieces to fill the chat. */
const EAGER_PIECES = 3
const SECTION_PIECES = 16
/** The parser takes seconds on nesting this deep, and no real message needs it. */
const EXCESSIVE_NESTING = /(?:> ?|[*+-] |\d[.)] ){32}|[*_[]{48}[^\s*_]/

const PLUGINS = [remarkGfm]

/** Renders a heading as a paragraph, so that a message does not change the page's outline. */
const heading =
  (level: number): Components['h1'] =>
  ({ children }) => <p className={`markdown-h${Math.min(level, 3)}`}>{children}</p>

const COMPONENTS: Components = {
  a: ({ href, children }) => <ExternalLink href={href}>{children}</ExternalLink>,
  img: ({ src, alt }) => <RemoteImage src={src} alt={alt} />,
  input: ({ checked }) => <input type="checkbox" aria-label="Done" checked={checked} disabled />,
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, heading(level)])),
}

export interface MarkdownProps {
  /** While the component is mounted, this must always be a prefix of the same message. */
  text: string
  streaming: boolean
  /** Parses the end of the text immediately. Other parts are parsed when they near the viewport. */
  eager: boolean
}

/** Raw HTML stays text, only http(s) links open, and images load on a click. */
export const Markdown = memo(function Markdown({
  text,
  streaming,
  eager,
}: MarkdownProps): ReactNode {
  const [splitter] = useState(() => new MarkdownPieces())
  const pieces = !streaming && text.length <= MAX_UNSPLIT_LENGTH ? [text] : splitter.of(text)
  const atEnd = eager ? (streaming ? 1 : EAGER_PIECES) : 0
  const firstEager = text.length <= MAX_EAGER_LENGTH ? 0 : pieces.length - atEnd
  const sections: ReactNode[] = []
  for (let first = 0; first < pieces.length; first += SECTION_PIECES) {
    sections.push(
      <Section
        key={first}
        sources={pieces.slice(first, first + SECTION_PIECES)}
        last={first + SECTION_PIECES >= pieces.length}
        firstEager={Math.min(firstEager - first, SECTION_PIECES)}
      />,
    )
  }
  return <div className="markdown">{sections}</div>
})

interface SectionProps {
  sources: string[]
  last: boolean
  /** The pieces from this index on are parsed at once. */
  firstEager: number
}

/** Groups pieces, because the browser is slow to lay out, or even skip, thousands of elements. */
const Section = memo(function Section({ sources, last, firstEager }: SectionProps): ReactNode {
  const [ref, seen] = useSeen(firstEager < sources.length)
  return (
    <div ref={ref} className={last ? undefined : 'markdown-section'}>
      {seen ? (
        sources.map((source, index) => (
          <Piece key={index} source={source} eager={index >= firstEager} />
        ))
      ) : (
        <Plain source={sources.join('')} />
      )}
    </div>
  )
}, sameSection)

function sameSection(a: SectionProps, b: SectionProps): boolean {
  return (
    a.last === b.last &&
    a.firstEager === b.firstEager &&
    a.sources.length === b.sources.length &&
    a.sources.every((source, index) => source === b.sources[index])
  )
}

function Piece({ source, eager }: { source: string; eager: boolean }): ReactNode {
  const [ref, seen] = useSeen(eager)
  return <div ref={ref}>{seen ? <Parsed source={source} /> : <Plain source={source} />}</div>
}

const Parsed = memo(function Parsed({ source }: { source: string }): ReactNode {
  if (EXCESSIVE_NESTING.test(source)) return <Plain source={source} />
  return (
    <ErrorBoundary resetOn={source} fallback={() => <Plain source={source} />}>
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {source}
      </ReactMarkdown>
    </ErrorBoundary>
  )
})

/** The parser's first run is slow, and would otherwise delay the first answer. */
export function warmUpMarkdown(): void {
  ReactMarkdown({ remarkPlugins: PLUGINS, children: 'A **first** `run`.\n\n- of the parser' })
}

function Plain({ source }: { source: string }): ReactNode {
  return <p className="markdown-plain">{source}</p>
}

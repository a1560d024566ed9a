import { memo, type ReactNode, useEffect, useRef, useState } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { ErrorBoundary } from '../../ui/ErrorBoundary.tsx'
import { ExternalLink } from './ExternalLink.tsx'
import { MarkdownPieces } from './pieces.ts'
import { RemoteImage } from './RemoteImage.tsx'
import './Markdown.css'

/** A finished message up to this length is parsed whole, so that its references resolve. */
const LONGEST_WHOLE = 8000
/** Shorter pieces cost too little to be put off. */
const LONGEST_EAGER = 1200
/** The parser takes seconds on such nesting, which no real message has. */
const ABSURD_NESTING = /(?:> ?|[*+-] |\d[.)] ){32}|[*_[]{48}[^\s*_]/

const PLUGINS = [remarkGfm]

/** A message's headings are not the window's, whose outline they would break. */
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
  /** Over the component's life, always a beginning of the same message. */
  text: string
  streaming: boolean
  /** Its end is parsed at once. All else waits until it is about to be seen. */
  eager: boolean
}

/** Raw HTML stays text, only http(s) links open, and images load on a click. */
export const Markdown = memo(function Markdown({
  text,
  streaming,
  eager,
}: MarkdownProps): ReactNode {
  const [cutter] = useState(() => new MarkdownPieces())
  const pieces = !streaming && text.length <= LONGEST_WHOLE ? [text] : cutter.of(text)
  return (
    <div className="markdown">
      {pieces.map((source, index) => (
        <Piece
          key={index}
          source={source}
          last={index === pieces.length - 1}
          eager={eager && index >= pieces.length - (streaming ? 1 : 2)}
        />
      ))}
    </div>
  )
})

interface PieceProps {
  source: string
  last: boolean
  eager: boolean
}

const Piece = memo(function Piece({ source, last, eager }: PieceProps): ReactNode {
  const ref = useRef<HTMLDivElement>(null)
  const [parsed, setParsed] = useState(false)
  if (!parsed && (eager || source.length <= LONGEST_EAGER)) setParsed(true)

  useEffect(() => {
    if (parsed || !ref.current) return
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setParsed(true),
      { root: ref.current.closest('.conversation'), rootMargin: '600px' },
    )
    observer.observe(ref.current)
    return () => observer.disconnect()
  }, [parsed])

  return (
    <div ref={ref} className={last ? undefined : 'markdown-piece'}>
      {parsed ? <Parsed source={source} /> : <Plain source={source} />}
    </div>
  )
})

const Parsed = memo(function Parsed({ source }: { source: string }): ReactNode {
  if (ABSURD_NESTING.test(source)) return <Plain source={source} />
  return (
    <ErrorBoundary resetOn={source} fallback={() => <Plain source={source} />}>
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {source}
      </ReactMarkdown>
    </ErrorBoundary>
  )
})

function Plain({ source }: { source: string }): ReactNode {
  return <p className="markdown-plain">{source}</p>
}

import { ImageIcon } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { webUrl } from '../../ui/web-url.ts'

/** Loading an image tells its host that the message was read, so it waits for a click. */
export function RemoteImage({ src, alt }: { src?: string; alt?: string }): ReactNode {
  const [allowed, setAllowed] = useState<string | null>(null)
  const [failed, setFailed] = useState(false)
  const url = webUrl(src)
  if (!url) return <span className="muted">[image: {alt || 'no http(s) address'}]</span>
  if (failed) return <span className="muted">[the image from {url.host} did not load]</span>
  if (allowed === url.href) {
    return (
      <img
        src={url.href}
        alt={alt ?? ''}
        referrerPolicy="no-referrer"
        onError={() => setFailed(true)}
      />
    )
  }
  return (
    <button
      type="button"
      className="chip"
      title={url.href}
      onClick={(event) => {
        // The image may be inside a link.
        event.preventDefault()
        setAllowed(url.href)
      }}
    >
      <ImageIcon aria-hidden />
      Load {alt ? `“${alt}”` : 'an image'} from {url.host}
    </button>
  )
}

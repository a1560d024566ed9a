import { createHash, timingSafeEqual } from 'node:crypto'
import type { MiddlewareHandler } from 'hono'

/** Allows any port, because a tunnel or a container may publish the server on a different one. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i

/** Blocks DNS rebinding, and requests from pages of any other origin. */
export const sameOriginOnly: MiddlewareHandler = async (context, next) => {
  const host = context.req.header('host') ?? ''
  const origin = context.req.header('origin')
  if (!LOOPBACK_HOST.test(host)) {
    const error = 'Turnscope accepts requests only for 127.0.0.1 and localhost.'
    return context.json({ error }, 403)
  }
  if (origin !== undefined && origin !== `http://${host.toLowerCase()}`) {
    return context.json({ error: 'Turnscope accepts requests only from its own pages.' }, 403)
  }
  return next()
}

export function tokenOnly(token: string): MiddlewareHandler {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest()
  const expected = digest(`Bearer ${token}`)
  return async (context, next) => {
    if (timingSafeEqual(digest(context.req.header('authorization') ?? ''), expected)) return next()
    const error = 'The token is missing or old. Open the whole address that Turnscope printed.'
    return context.json({ error }, 401)
  }
}

/** `devServer` is Vite's URL. Its hot reload needs an inline script and a WebSocket. */
export function securityHeaders(devServer: string | undefined): Record<string, string> {
  const policy = [
    "default-src 'none'",
    `script-src 'self'${devServer ? " 'unsafe-inline' blob:" : ''}`,
    // The dialogs and the panes add style elements.
    "style-src 'self' 'unsafe-inline'",
    // The chat loads a remote image only on a click.
    "img-src 'self' data: blob: http: https:",
    "font-src 'self' data:",
    `connect-src 'self'${devServer ? ` ws://${new URL(devServer).host}` : ''}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ]
  return {
    'Content-Security-Policy': policy.join('; '),
    'Cross-Origin-Opener-Policy': 'same-origin',
    'Cross-Origin-Resource-Policy': 'same-origin',
    'Referrer-Policy': 'no-referrer',
    'X-Content-Type-Options': 'nosniff',
    'Cache-Control': 'no-store',
  }
}

import { randomUUID } from 'node:crypto'
import { http, type RequestHandler } from 'msw'
import { route } from '../eos/endpoints.ts'
import type { Stores } from './store.ts'

const notFound = (): Response =>
  new Response('This link is unknown or has expired.', { status: 404 })

/** Pages for the user's browser, which sends no auth headers. Each link has a secret instead. */
export function browserPages({ files, signIns, tokens }: Stores): RequestHandler[] {
  return [
    http.get<{ secret: string }>(route('/files/:secret'), ({ params }) => {
      const file = files.read(params.secret)
      if (!file) return notFound()
      const disposition = `attachment; filename="${file.name}"`
      return new Response(file.content, {
        headers: { 'Content-Type': file.mime, 'Content-Disposition': disposition },
      })
    }),
    // Stands in for a provider's OAuth callback.
    http.get<{ secret: string }>(route('/sign-in/:secret'), ({ params }) => {
      const key = signIns.read(params.secret)
      if (!key) return notFound()
      tokens.write(key, randomUUID())
      return new Response('You are signed in. Go back to the chat and continue.')
    }),
  ]
}

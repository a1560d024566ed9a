/** A client for the address that `turnscope serve` prints. A failure throws, with its `status`. */
export function apiClient(url) {
  const { origin, hash } = new URL(url)
  const headers = { authorization: `Bearer ${hash.replace('#token=', '')}` }
  async function api(method, path, body) {
    const raw = typeof body === 'string' || body instanceof Uint8Array
    const response = await fetch(origin + path, {
      method,
      headers,
      body: raw ? body : JSON.stringify(body),
    })
    const reply = await response.json()
    if (response.ok) return reply
    throw Object.assign(new Error(reply.error), { status: response.status })
  }
  return Object.assign(api, { origin, headers })
}

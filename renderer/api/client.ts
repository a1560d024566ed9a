import type { CoreRoutes } from '../../shared/api/types.ts'
import { isJsonObject, parseJson, stringOrNull } from '../../shared/json.ts'

type ParamNames<Route> = Route extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamNames<Rest>
  : Route extends `${string}:${infer Name}`
    ? Name
    : never

type CallOptions<Route, Shape> = ([ParamNames<Route>] extends [never]
  ? unknown
  : { params: Record<ParamNames<Route>, string> }) &
  (Shape extends { body: infer Body } ? { body: Body } : unknown) &
  Pick<RawOptions, 'query' | 'signal'>

type CallArguments<Options> = object extends Options ? [options?: Options] : [options: Options]

export interface RawOptions {
  params?: Record<string, string>
  query?: Record<string, string>
  body?: BodyInit
  headers?: Record<string, string>
  signal?: AbortSignal
}

export class ApiError extends Error {
  override name = 'ApiError'

  /** `status` is null where the server did not answer. */
  constructor(
    message: string,
    readonly status: number | null,
  ) {
    super(message)
  }
}

/** `client.call('PATCH /api/threads/:id', { params: { id }, body: { title } })` */
export class Client<Routes = CoreRoutes> {
  constructor(private readonly token: string) {}

  /** The same client, typed for another group of routes. */
  for<Other>(): Client<Other> {
    return new Client(this.token)
  }

  async call<Route extends keyof Routes & string>(
    route: Route,
    ...[options]: CallArguments<CallOptions<Route, Routes[Route]>>
  ): Promise<Routes[Route] extends { reply: infer Reply } ? Reply : never> {
    const { body, ...rest } = (options ?? {}) as Omit<RawOptions, 'body'> & { body?: unknown }
    const json = body !== undefined && {
      body: JSON.stringify(body),
      headers: { 'Content-Type': 'application/json' },
    }
    return (await this.raw(route, { ...rest, ...json })).json()
  }

  /** For a body or a reply that is no JSON. A failure throws, as in `call`. */
  async raw(route: string, options: RawOptions = {}): Promise<Response> {
    const { params, query, body, signal } = options
    const [method, pattern = ''] = route.split(' ')
    const path = pattern.replace(/:(\w+)/g, (_, name) => encodeURIComponent(params?.[name] ?? ''))
    const url = query ? `${path}?${new URLSearchParams(query)}` : path
    const headers = { ...options.headers, Authorization: `Bearer ${this.token}` }
    const response = await fetch(url, { method, headers, body, signal }).catch((error) => {
      throw signal?.aborted ? error : new ApiError("Turnscope's server does not answer.", null)
    })
    if (response.ok) return response
    const failure = parseJson(await response.text())
    const message = isJsonObject(failure) ? stringOrNull(failure.error) : null
    throw new ApiError(message ?? `The server answered ${response.status}.`, response.status)
  }
}

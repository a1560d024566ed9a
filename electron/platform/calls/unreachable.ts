import { messageOf } from '../../../shared/input-error.ts'
import { quote } from '../../../shared/text.ts'
import { codeOf } from '../api-error.ts'

export interface Cause {
  detail: string
  fix: string
}

/** Why no response came, and what to do about it. */
export function whyUnreachable(failure: unknown, url: URL): Cause {
  // With several addresses, one family may be switched off: the other's answer says more.
  const errors: unknown[] = failure instanceof AggregateError ? failure.errors : [failure]
  const error = errors.find((each) => codeOf(each) === 'ECONNREFUSED') ?? errors[0]
  const code = codeOf(error)
  const secure = url.protocol === 'https:'
  const host = quote(url.hostname)
  const place = quote(`${url.hostname}:${url.port || (secure ? 443 : 80)}`)

  if (code === 'ECONNREFUSED') {
    return {
      detail: `The connection was refused: nothing listens on ${place}.`,
      fix: 'Start the agent, and compare the port that it prints with the one in the base URL. In a container it must listen on `0.0.0.0`, with its port published.',
    }
  }
  if (code === 'ENOTFOUND' || code.startsWith('EAI_')) {
    return {
      detail: `The DNS look-up of ${host} failed (${code}): the name could not be resolved.`,
      fix: "Check the spelling of the host. A container's service name resolves only inside its network: from outside, use `localhost` and the published port.",
    }
  }
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|^EPROTO$/.test(code)) {
    return {
      detail: `The URL says https, but ${place} does not answer in TLS: it looks like a plain http port.`,
      fix: `Write the base URL with ${quote(`http://${url.host}`)}, or give the port on which the agent serves https.`,
    }
  }
  if (/CERT|SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET)/.test(code)) {
    return {
      detail: `The TLS certificate of ${place} is not accepted: ${quote(messageOf(error), 200)} (${code}).`,
      fix: `Serve a current certificate for ${host}, with its chain. To trust one of your own, start Turnscope with \`NODE_EXTRA_CA_CERTS\` set to its file; locally, plain http will do too.`,
    }
  }
  if (/^ERR_(?:SSL|TLS)/.test(code) || /secure TLS connection/.test(messageOf(error))) {
    return {
      detail: `The TLS handshake with ${place} failed (${code}).`,
      fix: 'If the agent serves plain http, write the base URL with `http://`. Otherwise it must offer TLS 1.2 or later, and ask for no client certificate.',
    }
  }
  if (['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET'].includes(code)) {
    return {
      detail: `${place} took the connection, and closed it without a response.`,
      fix: `Read the agent's own log: it may have crashed on the request. A published container port with nothing behind it does the same${secure ? '' : ', and so does a port that expects `https://`'}.`,
    }
  }
  if (error instanceof Error && /HTTPParserError|HeadersOverflowError/.test(error.name)) {
    return {
      detail: `The reply from ${place} is no valid HTTP/1.1: ${quote(error.message, 200)}.`,
      fix: 'Check that the port belongs to the agent, and not to a database, a debugger or a gRPC server.',
    }
  }
  return {
    detail: `No connection could be made to ${place}: ${quote(messageOf(error), 200)}.`,
    fix: 'Check the host and the port, and any firewall or VPN between this machine and the agent.',
  }
}

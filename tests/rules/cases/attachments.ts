import { withheldNotice } from '../../../shared/contract/notice.ts'
import { CORRECT_BODY, finished, message, sse } from '../../support/turns.ts'

const url = 'http://127.0.0.1:9/files/c2VjcmV0LXBhdGgtb2YtYS1saW5r'
const attachment = { id: 'f1', name: 'a.txt', mime: 'text/plain', sizeBytes: 1, link: 'valid', url }
const attached = { request: { attachments: [attachment] }, body: CORRECT_BODY }
const saying = (...deltas) => sse(message('a1', ...deltas), finished)
const download = (changes) => ({
  kind: 'download',
  attachmentId: 'f1',
  name: 'a.txt',
  linkTurn: 1,
  status: 200,
  authHeaders: [],
  ...changes,
})
const notice = withheldNotice('a.txt')
const stopped = { ...attached, body: '', close: { reason: 'stopped' } }

export default {
  'attachment-url-leaked': {
    triggers: {
      'a link in the text': { ...attached, body: saying(`See ${url}`), finding: { count: 1 } },
      'a link cut into letters': { ...attached, body: saying(...url) },
      'a link in an error': {
        ...attached,
        body: sse({ type: 'RUN_ERROR', message: `403 ${url}` }),
      },
      "an earlier turn's link": { earlier: [attached], body: saying(url) },
    },
    nearMisses: { "the file's name and id": { ...attached, body: saying('I read a.txt (f1).') } },
  },
  'attachment-auth-sent': {
    triggers: {
      'its own header': {
        ...attached,
        during: [download({ authHeaders: ['X-Key'] })],
        says: 'X-Key',
      },
    },
    nearMisses: { 'a plain download': { ...attached, during: [download()] } },
  },
  'attachment-not-saved': {
    triggers: {
      'an old link that has expired': {
        earlier: [attached],
        body: CORRECT_BODY,
        during: [download({ status: 403 })],
      },
    },
    nearMisses: {
      "this turn's expired link": { ...attached, during: [download({ status: 403 })] },
      'an old link that is valid': {
        earlier: [attached],
        body: CORRECT_BODY,
        during: [download()],
      },
    },
  },
  'system-notice-echoed': {
    triggers: {
      'the notice, word by word': {
        request: { notices: [notice] },
        body: saying(...notice.split(/(?= )/)),
      },
    },
    nearMisses: {
      "the agent's own words": {
        request: { notices: [notice] },
        body: saying('a.txt did not arrive.'),
      },
    },
  },
  'worked-after-stop': {
    triggers: {
      'a download 3 s later': { ...stopped, after: [download({ t: 3010 })], says: '3 s' },
    },
    nearMisses: {
      'a download under way': { ...stopped, after: [download({ t: 60 })] },
      'a download after a completed turn': { ...attached, after: [download({ t: 3010 })] },
    },
  },
}

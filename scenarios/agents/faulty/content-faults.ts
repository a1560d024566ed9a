import { finished } from '../eos/frames.ts'
import { answer, content, end, type Fault, sending, start } from './fault.ts'

const todos = Array.from({ length: 400 }, (_, index) => ({
  content: `Pack order ${1000 + index}`,
  status: 'pending',
}))

export const CONTENT_FAULTS: Fault[] = [
  sending('text-garbled', 'Read UTF-8 as Windows-1252', answer('Viá»‡t Nam, Ä‘Ã£ gá»\xadi.')),
  sending(
    'model-markup-in-text',
    'Show the reasoning tags',
    answer('<think>They want the status.</think>Your order has shipped.'),
  ),
  sending('object-in-text', 'Print an object', answer('Your order: [object Object]')),
  sending(
    'text-repeated',
    'Resend the text so far',
    start(),
    content('Each delta repeats'),
    content('Each delta repeats the one before.'),
    end(),
    finished(),
  ),
  sending('internals-leaked', 'Send a stack trace', {
    type: 'RUN_ERROR',
    message: `Traceback (most recent call last):\n  File "/srv/shop/agent.py", line 41, in run\nKeyError: 'order'`,
  }),
  sending(
    'error-as-answer',
    "Answer with the provider's error",
    answer("Error code: 429 - {'error': {'message': 'Rate limit reached'}}"),
  ),
  sending(
    'stream-bloat',
    'Send the whole state 64 times',
    Array.from({ length: 64 }, () => ({ type: 'STATE_SNAPSHOT', state: { todos } })),
    answer('The state never changed.'),
  ),
]

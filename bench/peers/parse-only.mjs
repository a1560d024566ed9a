// The least that any reader must do: fetch, split and parse.
const [url, input] = process.argv.slice(2)
const { body } = await fetch(`${url}/runs`, { method: 'POST', body: JSON.stringify({ input }) })
const decoder = new TextDecoder()
let rest = ''
let frames = 0
for await (const bytes of body ?? []) {
  const events = (rest + decoder.decode(bytes, { stream: true })).split('\n\n')
  rest = events.pop() ?? ''
  for (const event of events) if (JSON.parse(event.slice('data: '.length)).type) frames++
}
console.log(frames)

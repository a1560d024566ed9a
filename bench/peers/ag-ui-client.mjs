import { HttpAgent } from '@ag-ui/client'

const [url = '', content = ''] = process.argv.slice(2)
const agent = new HttpAgent({
  url,
  threadId: 'thread',
  initialMessages: [{ id: 'u1', role: 'user', content }],
})
const { newMessages } = await agent.runAgent({ runId: 'run' })
console.log(newMessages[0]?.content?.length)

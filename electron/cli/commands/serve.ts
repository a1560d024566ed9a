import type { Command } from 'commander'
import { addLinkOptions, type LinkOptions, portOption } from '../options.ts'
import { print } from '../output.ts'
import { aborted } from '../signals.ts'

export function register(program: Command): void {
  const command = program
    .command('serve')
    .description('serve the app for a browser, and print its address')
    .addOption(portOption('the port on 127.0.0.1'))
  addLinkOptions(command).action(async (options: LinkOptions & { port?: number }) => {
    const [{ withPlatform }, { startServer }] = await Promise.all([
      import('../with-platform.ts'),
      import('../../server/server.ts'),
    ])
    await withPlatform(options, async (platform, quit) => {
      await platform.agents.startBuiltIn()
      const rendererUrl = process.env.TURNSCOPE_RENDERER_URL
      const server = await startServer({ platform, port: options.port, rendererUrl })
      print(server.url)
      await aborted(quit)
      await server.close()
    })
  })
}

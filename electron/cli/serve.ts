import { type LaunchFlags, prepareLaunch, readLaunch, startLaunched } from '../platform/launch.ts'
import { startServer } from '../server/server.ts'
import { printAgentNotices, printModelVariables, rejectOnQuit } from './model.ts'
import type { LinkOptions } from './options.ts'
import { print } from './output.ts'
import { aborted } from './signals.ts'
import { withPlatform } from './with-platform.ts'

export interface ServeOptions extends LinkOptions, LaunchFlags {
  port?: number
}

export async function serveCommand(options: ServeOptions): Promise<void> {
  const launch = await readLaunch(options)
  await withPlatform(options, async (platform, quit) => {
    await platform.agents.startBuiltIn()
    if (launch) {
      printAgentNotices(platform)
      const id = await prepareLaunch(platform, launch)
      const model = platform.models.info(id)
      if (model && !launch.start) printModelVariables(model)
      await rejectOnQuit(startLaunched(platform, id, launch), quit)
    }
    const rendererUrl = process.env.TURNSCOPE_RENDERER_URL
    const server = await startServer({ platform, port: options.port, rendererUrl })
    print(server.url)
    await aborted(quit)
    await server.close()
  })
}

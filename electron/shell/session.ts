import { join } from 'node:path'
import { app, dialog, session } from 'electron'

/** Refuses every permission but the one that Copy buttons need, and asks where downloads go. */
export function configureSession(origin: string): void {
  const { defaultSession } = session
  const allows = (permission: string, url: string | undefined): boolean =>
    permission === 'clipboard-sanitized-write' && `${url}/`.startsWith(`${origin}/`)

  defaultSession.setPermissionCheckHandler((_contents, permission, requestingOrigin) =>
    allows(permission, requestingOrigin),
  )
  defaultSession.setPermissionRequestHandler((_contents, permission, answer, { requestingUrl }) =>
    answer(allows(permission, requestingUrl)),
  )

  defaultSession.on('will-download', (_event, item) => {
    const name = item.getFilename()
    item.setSaveDialogOptions({
      defaultPath: join(app.getPath('downloads'), name),
      properties: ['createDirectory', 'showOverwriteConfirmation'],
    })
    item.once('done', (_done, state) => {
      if (state !== 'interrupted') return
      void dialog.showMessageBox({
        type: 'error',
        message: `${name} was not saved.`,
        detail: 'Check that the folder can be written to and that the disk has free space.',
      })
    })
  })
}

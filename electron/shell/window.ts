import { app, BrowserWindow, dialog, Menu, nativeTheme, shell, type WebContents } from 'electron'
import { ICON } from './icon.ts'

/** Opens the app's address in a window that can go nowhere else. */
export function openWindow(url: string): BrowserWindow {
  const window = new BrowserWindow({
    name: 'main',
    windowStatePersistence: true,
    title: app.name,
    icon: ICON,
    width: 1360,
    height: 860,
    minWidth: 900,
    minHeight: 600,
    // The page's own surface, so that nothing flashes before its first paint.
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#15171c' : '#ffffff',
    webPreferences: {
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      // On Windows and Linux the spell checker downloads its dictionaries.
      spellcheck: false,
    },
  })
  const load = (): void => {
    // It rejects when a reload or closing the window cuts the load short, which is not an error.
    window.loadURL(url).catch(() => {})
  }
  confine(window.webContents, new URL(url))
  offerEditing(window)
  window.webContents.on('render-process-gone', async (_event, { reason }) => {
    if (reason === 'clean-exit') return
    const { response } = await dialog.showMessageBox(window, {
      type: 'error',
      message: `The window stopped (${reason}).`,
      detail: 'Your threads are on disk, and running turns continue.',
      buttons: ['Reload', 'Close'],
      cancelId: 1,
    })
    if (window.isDestroyed()) return
    if (response === 0) load()
    else window.close()
  })
  load()
  return window
}

function confine(contents: WebContents, home: URL): void {
  const openOutside = (url: string): void => {
    if (!/^https?:\/\//i.test(url)) return
    shell.openExternal(url).catch(() => {
      void dialog.showMessageBox({
        type: 'error',
        message: 'Could not open a browser.',
        detail: url,
      })
    })
  }
  contents.setWindowOpenHandler(({ url }) => {
    openOutside(url)
    return { action: 'deny' }
  })
  contents.on('will-navigate', (event) => {
    const isReload = event.url.split('#')[0] === home.origin + home.pathname
    if (isReload) return
    event.preventDefault()
    openOutside(event.url)
  })
}

/** Electron has no context menu of its own. */
function offerEditing(window: BrowserWindow): void {
  window.webContents.on('context-menu', (_event, { isEditable, selectionText, editFlags }) => {
    if (!isEditable && selectionText === '') return
    Menu.buildFromTemplate([
      { role: 'cut', visible: isEditable, enabled: editFlags.canCut },
      { role: 'copy', enabled: editFlags.canCopy },
      { role: 'paste', visible: isEditable, enabled: editFlags.canPaste },
      { role: 'selectAll', visible: isEditable },
    ]).popup({ window })
  })
}

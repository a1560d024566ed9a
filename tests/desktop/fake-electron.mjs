import { EventEmitter } from 'node:events'
import { existsSync } from 'node:fs'
import { tmpdir } from 'node:os'

/**
 * The part of Electron's API that the shell uses, with the timing rules of its documentation. It
 * imports nothing of the project, so that a packed app can load it in place of `electron`.
 */
export function createFakeElectron({ onLoad } = {}) {
  let becomeReady
  const ready = new Promise((resolve) => {
    becomeReady = resolve
  })
  const seen = {
    isReady: false,
    hasLock: true,
    windows: [],
    menu: null,
    dockMenu: null,
    popups: [],
    messages: [],
    opened: [],
    paths: { downloads: tmpdir() },
    chosenFiles: [],
    exitCode: null,
  }
  const need = (isReady, what) => {
    if (seen.isReady !== isReady) throw new Error(`${what} ${isReady ? 'before' : 'after'} ready`)
  }
  /** Returns whether a listener prevented the default. */
  const emit = (emitter, name, fields = {}, ...args) => {
    let prevented = false
    emitter.emit(name, { ...fields, preventDefault: () => (prevented = true) }, ...args)
    return prevented
  }

  const app = Object.assign(new EventEmitter(), {
    name: 'Turnscope',
    isPackaged: true,
    dock: { setMenu: (menu) => (seen.dockMenu = menu), setIcon() {} },
    whenReady: () => ready,
    getVersion: () => '0.0.0',
    getPath: (name) => seen.paths[name],
    setPath(name, path) {
      need(false, 'setPath')
      if (!existsSync(path)) throw new Error('setPath needs a folder that exists')
      seen.paths[name] = path
    },
    setAboutPanelOptions() {},
    requestSingleInstanceLock(data) {
      seen.lock = { data, userData: seen.paths.userData }
      return seen.hasLock
    },
    quit() {
      for (const window of [...seen.windows]) window.destroy()
      if (!emit(app, 'will-quit')) app.exit(0)
    },
    exit(code) {
      seen.exitCode = code
      app.emit('quit')
    },
  })

  class BrowserWindow extends EventEmitter {
    loads = []
    minimized = false
    focused = false
    webContents = Object.assign(new EventEmitter(), {
      setWindowOpenHandler: (handler) => (this.requestWindow = handler),
    })
    constructor(options) {
      super()
      need(true, 'a window')
      if (seen.windows.some((other) => other.options.name === options.name)) {
        throw new Error('The name of the window is in use')
      }
      this.options = options
      seen.windows.push(this)
    }
    async loadURL(url) {
      this.loads.push(url)
      onLoad?.(url)
    }
    isDestroyed = () => !seen.windows.includes(this)
    isMinimized = () => this.minimized
    restore = () => (this.minimized = false)
    focus = () => (this.focused = true)
    destroy() {
      seen.windows.splice(seen.windows.indexOf(this), 1)
      this.emit('closed')
    }
    close() {
      this.destroy()
      if (seen.windows.length === 0 && !app.emit('window-all-closed')) app.quit()
    }
  }

  const defaultSession = Object.assign(new EventEmitter(), {
    setPermissionCheckHandler: (handler) => (seen.checkPermission = handler),
    setPermissionRequestHandler: (handler) => (seen.requestPermission = handler),
  })

  const electron = {
    app,
    BrowserWindow,
    nativeTheme: { shouldUseDarkColors: false },
    session: {
      get defaultSession() {
        need(true, 'the session')
        return defaultSession
      },
    },
    Menu: {
      buildFromTemplate: (items) => ({ items, popup: () => seen.popups.push(items) }),
      setApplicationMenu: (menu) => (seen.menu = menu),
    },
    dialog: {
      async showMessageBox(...args) {
        need(true, 'a dialog')
        seen.messages.push(args.at(-1))
        return { response: 0 }
      },
      showOpenDialog: async () => ({ filePaths: seen.chosenFiles }),
    },
    shell: {
      openExternal: async (url) => void seen.opened.push(url),
      openPath: async (path) => void seen.opened.push(path),
    },
  }
  const makeReady = () => {
    seen.isReady = true
    becomeReady()
  }
  return { electron, seen, emit, makeReady }
}

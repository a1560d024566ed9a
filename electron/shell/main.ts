import { startShell } from './shell.ts'

// No top-level await: Electron holds `ready` back until this module has been evaluated.
startShell(process.argv)

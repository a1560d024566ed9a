import { startShell } from './shell.ts'

// No top-level await: Electron delays `ready` until this module has been evaluated.
startShell(process.argv)

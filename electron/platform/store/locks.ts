import { randomBytes } from 'node:crypto'
import { mkdirSync, readdirSync, statSync, unlinkSync, utimes, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { ApiError, writing } from '../api-error.ts'
import { isRunning, startedAfter } from './processes.ts'

const RENEW_MS = 10_000
/**
 * A claim that is not renewed for this long belongs to a suspended process, or to a dead one whose
 * id was reused.
 */
const STALE_MS = 60_000

/**
 * The claims of this process. A claim with our process id that is not listed here is from an
 * earlier process.
 */
const own = new Set<string>()

/**
 * Locks between the processes on one data folder. Each process makes a file of its own name and
 * then looks for others, so clearing the claim of a killed process can never remove a live one.
 */
export class Locks {
  constructor(private readonly folder: string) {}

  /** Resolves with the function that releases it. If it stays taken, `busy` is the error's text. */
  async acquire(name: string, busy: string, waitMs = 1000): Promise<() => void> {
    const deadline = performance.now() + waitMs
    for (;;) {
      const claim = `${name}.${process.pid}.${randomBytes(6).toString('hex')}`
      const release = this.create(claim)
      const others = this.claims().filter((other) => other !== claim && nameOf(other) === name)
      if (!others.some((other) => this.isLive(other))) return release
      release()
      if (performance.now() > deadline) throw new ApiError('conflict', busy)
      await sleep(5 + Math.random() * 30)
    }
  }

  async withLock(name: string, busy: string, work: () => unknown, waitMs?: number): Promise<void> {
    const release = await this.acquire(name, busy, waitMs)
    try {
      await work()
    } finally {
      release()
    }
  }

  taken(): Set<string> {
    const live = this.claims().filter((claim) => this.isLive(claim))
    return new Set(live.map(nameOf))
  }

  private create(claim: string): () => void {
    const path = join(this.folder, claim)
    writing(this.folder, () => {
      mkdirSync(this.folder, { recursive: true })
      writeFileSync(path, '')
    })
    own.add(claim)
    const renewal = setInterval(() => renew(path), RENEW_MS).unref()
    return () => {
      clearInterval(renewal)
      own.delete(claim)
      this.clear(claim)
    }
  }

  private claims(): string[] {
    try {
      return readdirSync(this.folder)
    } catch {
      return []
    }
  }

  private isLive(claim: string): boolean {
    if (own.has(claim)) return true
    const pid = Number(claim.split('.')[1])
    const path = join(this.folder, claim)
    const renewed = statSync(path, { throwIfNoEntry: false })?.mtimeMs
    if (renewed !== undefined && pid > 0 && pid !== process.pid && isRunning(pid)) {
      if (Date.now() - renewed < STALE_MS) return true
      if (!startedAfter(pid, renewed)) {
        // Asking the system is slow, so the answer is cached for another minute.
        renew(path)
        return true
      }
    }
    this.clear(claim)
    return false
  }

  private clear(claim: string): void {
    try {
      unlinkSync(join(this.folder, claim))
    } catch {
      // Another process was quicker, or the folder is read-only: the claim is dead either way.
    }
  }
}

function renew(path: string): void {
  utimes(path, new Date(), new Date(), () => {})
}

function nameOf(claim: string): string {
  return claim.slice(0, claim.indexOf('.'))
}

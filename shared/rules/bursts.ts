const PAUSE_MS = 200
const MIN_FRAMES = 8
const MIN_BURSTS = 3
/** A proxy flushes when its buffer is full, so its bursts have similar sizes. */
const SIZE_SPREAD = 1.5

interface Burst {
  from: number
  to: number
  frames: number
  characters: number
}

/**
 * Detects a buffering proxy: bursts of similar size, with pauses in the middle of a text. In
 * contrast, an agent that waits for its tools or its model pauses between blocks.
 */
export class BurstDetector {
  bursts = 0
  private current: Burst = { from: 0, to: Number.NEGATIVE_INFINITY, frames: 0, characters: 0 }
  private lastWasDelta = false
  private readonly cutInText: (Burst & { pause: number })[] = []

  frame(t: number, characters: number, isDelta: boolean): void {
    const { current } = this
    const pause = t - current.to
    if (pause >= PAUSE_MS) {
      const cameAtOnce = current.frames >= MIN_FRAMES && current.to - current.from <= pause / 5
      if (cameAtOnce && isDelta && this.lastWasDelta) this.cutInText.push({ ...current, pause })
      this.current = { from: t, to: t, frames: 0, characters: 0 }
      this.bursts++
    }
    this.current.to = t
    this.current.frames++
    this.current.characters += characters
    this.lastWasDelta = isDelta
  }

  /** The usual pause between bursts; null unless such bursts contain most of the frames. */
  regularPause(frameCount: number): number | null {
    const usual = this.cutInText.toSorted((a, b) => a.characters - b.characters)[
      this.cutInText.length >> 1
    ]
    if (!usual) return null
    const similar = this.cutInText.filter(
      ({ characters }) =>
        characters <= usual.characters * SIZE_SPREAD &&
        characters * SIZE_SPREAD >= usual.characters,
    )
    const frames = similar.reduce((sum, burst) => sum + burst.frames, 0)
    return similar.length >= MIN_BURSTS && frames >= frameCount / 2 ? usual.pause : null
  }
}

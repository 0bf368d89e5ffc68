export interface TimeLimits {
  timeoutMs: number
  /** How long the check may go without printing anything. */
  quietMs?: number
}

/** Times the pauses in a check's output. `signal` aborts when one is too long. */
export class Silence {
  private readonly controller = new AbortController()
  readonly signal = this.controller.signal
  private readonly timer?: NodeJS.Timeout
  private lastHeard = performance.now()
  private longestMs = 0

  constructor(quietMs?: number) {
    if (quietMs !== undefined) this.timer = setTimeout(() => this.controller.abort(), quietMs).unref()
  }

  readonly hear = () => {
    const now = performance.now()
    this.longestMs = Math.max(this.longestMs, now - this.lastHeard)
    this.lastHeard = now
    this.timer?.refresh()
  }

  /** Gives the longest pause. */
  end() {
    this.hear()
    clearTimeout(this.timer)
    return Math.round(this.longestMs)
  }
}

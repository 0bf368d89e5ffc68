/** How long a green mark may outlive a file event before it is withdrawn. Most answers come sooner, so nothing flickers. */
export const GRACE_MS = 250

/** Runs `load` when asked, at most one at a time with one more queued, and knows whether its last answer can be trusted. */
export class Refresher {
  private running: Promise<void> | null = null
  private queued: Promise<void> | null = null
  private timer: { handle: NodeJS.Timeout; due: number } | null = null
  private events = 0
  private answered = 0
  private overdue = 0
  private grace: NodeJS.Timeout | null = null
  private disposed = false

  /** `load` must not reject. */
  constructor(
    private readonly load: () => Promise<void>,
    private readonly onChange: () => void,
  ) {}

  get inDoubt(): boolean {
    return this.overdue > this.answered
  }

  get busy(): boolean {
    return this.running !== null
  }

  /** Resolves once a load that began after this call has ended. */
  now(): Promise<void> {
    if (this.disposed) return Promise.resolve()
    if (this.running) {
      this.queued ??= this.running.then(() => {
        this.queued = null
        return this.now()
      })
      return this.queued
    }
    this.clearTimer()
    const covers = this.events
    this.running = this.load().then(() => {
      this.running = null
      this.answered = covers
      if (covers === this.events) this.clearGrace()
      if (!this.disposed) this.onChange()
    })
    return this.running
  }

  /** Later calls never put it off, so a stream of events cannot starve it. */
  within(ms: number): void {
    const due = Date.now() + ms
    if (this.disposed || (this.timer && this.timer.due <= due)) return
    this.clearTimer()
    const handle = setTimeout(() => {
      this.timer = null
      void this.now()
    }, ms)
    this.timer = { due, handle }
  }

  /** The content may have changed. An answer that was begun before this call does not settle it. */
  doubt(): void {
    this.events++
    if (this.inDoubt) this.overdue = this.events
    else if (!this.disposed) this.grace ??= setTimeout(() => this.withdraw(), GRACE_MS)
  }

  dispose(): void {
    this.disposed = true
    this.clearTimer()
    this.clearGrace()
  }

  private withdraw(): void {
    this.grace = null
    this.overdue = this.events
    this.onChange()
  }

  private clearTimer(): void {
    if (this.timer) clearTimeout(this.timer.handle)
    this.timer = null
  }

  private clearGrace(): void {
    if (this.grace) clearTimeout(this.grace)
    this.grace = null
  }
}

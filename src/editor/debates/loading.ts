const WAITS_MS = [8000, 16_000, 32_000]

/** A page whose script did not load says nothing, so it is loaded again until it does. */
export class LoadWatch {
  private timer: NodeJS.Timeout | undefined

  constructor(
    private readonly page: { reload(): void; giveUp(): void },
    private readonly waitsMs = WAITS_MS,
  ) {}

  start(attempt = 0): void {
    this.dispose()
    this.timer = setTimeout(() => {
      if (attempt + 1 === this.waitsMs.length) return this.page.giveUp()
      this.page.reload()
      this.start(attempt + 1)
    }, this.waitsMs[attempt])
  }

  dispose(): void {
    clearTimeout(this.timer)
  }
}

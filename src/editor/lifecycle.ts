export interface Disposable {
  dispose(): unknown
}

/** Disposes what it owns in reverse order, and at once whatever it is given too late. */
export class Owner implements Disposable {
  private owned: Disposable[] = []
  protected disposed = false

  protected own<T extends Disposable>(item: T): T {
    if (this.disposed) item.dispose()
    else this.owned.push(item)
    return item
  }

  async dispose(): Promise<void> {
    this.disposed = true
    const owned = this.owned.splice(0).reverse()
    await Promise.allSettled(owned.map((item) => item.dispose()))
  }
}

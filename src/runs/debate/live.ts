import type { LiveTurn } from "../../protocol/debate-view"

/** Replies that are still arriving. They are only shown, so they are kept in memory alone. */
export class LiveTurns {
  private readonly turns = new Map<string, LiveTurn>()
  private readonly listeners = new Set<(live: LiveTurn) => void>()

  show(live: LiveTurn) {
    this.turns.set(`${live.debate} ${live.member}`, live)
    for (const listener of this.listeners) listener(live)
  }

  clear(debate: string, member?: string) {
    for (const [key, live] of this.turns)
      if (live.debate === debate && (member ?? live.member) === live.member) this.turns.delete(key)
  }

  of(debate: string) {
    return [...this.turns.values()].filter((live) => live.debate === debate)
  }

  subscribe(listener: (live: LiveTurn) => void) {
    this.listeners.add(listener)
    return { dispose: () => void this.listeners.delete(listener) }
  }
}

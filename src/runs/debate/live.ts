import type { LiveTurn } from "../../protocol/debate-view"

type Arriving = Omit<LiveTurn, "silentMs" | "leftMs"> & { deadline: number }

const withSpans = ({ at, deadline, ...turn }: Arriving & { at: number }): LiveTurn => ({
  ...turn,
  silentMs: Date.now() - at,
  leftMs: deadline - Date.now(),
})

/** Replies that are still arriving. They are only shown, so they are kept in memory alone. */
export class LiveTurns {
  private readonly turns = new Map<string, Arriving & { at: number }>()
  private readonly listeners = new Set<(live: LiveTurn) => void>()

  show(turn: Arriving) {
    const live = { ...turn, at: Date.now() }
    this.turns.set(`${live.debate} ${live.member}`, live)
    for (const listener of this.listeners) listener(withSpans(live))
  }

  clear(debate: string, member?: string) {
    for (const [key, live] of this.turns)
      if (live.debate === debate && (member ?? live.member) === live.member) this.turns.delete(key)
  }

  of(debate: string) {
    return [...this.turns.values()].filter((live) => live.debate === debate).map(withSpans)
  }

  subscribe(listener: (live: LiveTurn) => void) {
    this.listeners.add(listener)
    return { dispose: () => void this.listeners.delete(listener) }
  }
}

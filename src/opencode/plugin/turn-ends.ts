import type { AgentEvent, Failure } from "../../engine/agent-host"

/** Announces the end of a turn, which comes after the automatic check and any nudge. */
export class TurnEnds {
  private readonly open = new Map<string, { text: string; failure: Failure | null }>()
  private readonly hasWorked = new Set<string>()

  constructor(private readonly announce: (event: AgentEvent) => void) {}

  noteBusy(session: string) {
    this.hasWorked.add(session)
  }

  /** A cancel between two turns shows only as an idle that no work came before. */
  noteIdle(session: string) {
    const hadWorked = this.hasWorked.delete(session)
    if (!hadWorked && !this.isBusy(session)) this.announce({ type: "cancelled-between-turns", session })
  }

  isBusy(session: string) {
    return this.open.has(session)
  }

  begin(session: string) {
    if (!this.open.has(session)) this.open.set(session, { text: "", failure: null })
  }

  /** The message asked for no reply. */
  forget(session: string) {
    this.open.delete(session)
  }

  noteText(session: string, text: string) {
    const turn = this.open.get(session)
    if (turn && text.trim()) turn.text = text
  }

  /** The first reason counts. */
  noteFailure(session: string, failure: Failure) {
    const turn = this.open.get(session)
    if (turn) turn.failure ??= failure
  }

  end(session: string, agent: string | undefined) {
    const turn = this.open.get(session)
    this.open.delete(session)
    if (turn) this.announce({ type: "turn-ended", session, agent, ...turn })
  }
}

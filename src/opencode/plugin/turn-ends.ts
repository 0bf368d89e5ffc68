import type { Pause } from "../../protocol/horizon"
import { faultOfError } from "./child-failures"
import type { ModelError } from "./opencode"

/** Why unattended work must not go on until a person says so. Horizon, tasks and goals all obey it. */
export type Stop = Omit<Pause, "at">

export const CANCELLED: Stop = { kind: "cancelled", reason: "The user cancelled it." }
export const REJECTED: Stop = { kind: "permission", reason: "The user rejected a permission." }

/** For a turn that did not end by itself. A cancel may leave no error at all. */
export function stopOf(error: ModelError | null | undefined, who: string): Stop {
  const fault = error && faultOfError(error)
  if (!fault || fault.kind === "cancelled") return CANCELLED
  return { kind: fault.kind === "quota" ? "quota" : "error", reason: `${who} stopped. ${fault.message}` }
}

export interface TurnEnd {
  session: string
  /** The model's last words. */
  text: string
  stop: Stop | null
}

/** Tells what follows a session when its turn is over, with the automatic check and any nudge. */
export class TurnEnds {
  private readonly open = new Map<string, { text: string; stop: Stop | null }>()
  private readonly listeners = new Set<(end: TurnEnd) => void>()
  private readonly cancelListeners: ((session: string) => unknown)[] = []
  private readonly stirred = new Set<string>()

  onCancelBetweenTurns(listener: (session: string) => unknown) {
    this.cancelListeners.push(listener)
  }

  noteBusy(session: string) {
    this.stirred.add(session)
  }

  /** Such a cancel shows only as an idle that no work came before. */
  noteIdle(session: string) {
    if (this.stirred.delete(session) || this.isBusy(session)) return
    for (const listener of this.cancelListeners) listener(session)
  }

  /** Returns how to stop listening. */
  listen(listener: (end: TurnEnd) => void) {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  isBusy(session: string) {
    return this.open.has(session)
  }

  begin(session: string) {
    if (!this.open.has(session)) this.open.set(session, { text: "", stop: null })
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
  noteStop(session: string, stop: Stop) {
    const turn = this.open.get(session)
    if (turn) turn.stop ??= stop
  }

  end(session: string) {
    const turn = this.open.get(session)
    this.open.delete(session)
    if (turn) for (const listener of [...this.listeners]) listener({ session, ...turn })
  }
}

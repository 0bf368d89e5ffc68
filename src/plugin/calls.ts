import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../engine/errors"
import { CANCELLED } from "./call-queue"
import { type PluginContext, tellUser } from "./context"
import { refuseIfHeld } from "./flow/hold"
import type { CallInput, CallOutput, Part } from "./opencode"
import { heedUnsaved } from "./review"
import { isShared, outlivesItsCall, targetsOf, writesNothing } from "./tool-effects"

/** How long word of a cancel may lag behind the end of the call that it cut short. */
const CANCEL_LAG_MS = 300

/** Providers reuse call ids between sessions. */
const idOf = (session: string, call: string) => `${session}:${call}`

/** Brackets every tool call: its turn, the gate, and what it wrote. */
export class Calls {
  private readonly watched = new Set<string>()
  private lastFault = ""

  constructor(private readonly context: PluginContext) {}

  async before({ tool, sessionID, callID }: CallInput, args: unknown) {
    const { queue, sessions, engine } = this.context
    const call = idOf(sessionID, callID)
    const ticket = queue.join(call, sessionID, isShared(tool))
    try {
      const actor = await sessions.actorOf(sessionID)
      // What it wrote after the turn would pass for the user's, a weakened test included.
      if (actor.gated && outlivesItsCall(tool, args))
        throw new Error("Refused: Parallax cannot tell what a background command writes. Run it without `background`.")
      if (actor.gated || tool.startsWith("horizon_")) await ticket.turn
      if (actor.gated) await refuseIfHeld(this.context, actor.session, tool, args)
      if (!ticket.cancelled.aborted && !writesNothing(tool)) {
        const paths = targetsOf(tool, args)
        this.watched.add(call)
        const waited = await engine
          .ask("startCall", { ...actor, call, paths }, ticket.cancelled)
          .catch((error: unknown) => {
            this.watched.delete(call)
            // Only a gated edit is ever refused. What a command writes unseen is judged at the next snapshot.
            if (actor.gated && paths) throw error
            this.reportOnce(error)
          })
        if (waited && !ticket.cancelled.aborted) heedUnsaved(tool, waited)
      }
      if (ticket.cancelled.aborted) throw new Error(CANCELLED)
    } catch (error) {
      await this.finish(call)
      throw error
    }
  }

  async after({ sessionID, callID }: CallInput, output: CallOutput | undefined) {
    const wasCutShort = output?.metadata?.exit === null
    const note = await this.finish(idOf(sessionID, callID), wasCutShort)
    if (!note || !output) return
    if (typeof output.output === "string") output.output += `\n\n${note}`
    else output.content?.push({ type: "text", text: note })
  }

  /** A call that fails gets no `after`. */
  async onPart({ type, sessionID = "", callID = "", state }: Part) {
    const call = idOf(sessionID, callID)
    if (type !== "tool" || !this.context.queue.has(call)) return
    if (state?.status === "error" || state?.status === "completed") await this.finish(call, state.status === "error")
  }

  reportOnce(error: unknown) {
    if (messageOf(error) === this.lastFault) return
    this.lastFault = messageOf(error)
    tellUser(this.context, `Parallax: ${this.lastFault}`, "error")
  }

  private async finish(call: string, maybeCancelled = false) {
    const { engine, queue } = this.context
    try {
      return this.watched.delete(call) ? (await engine.ask("endCall", { call })).note : null
    } catch (error) {
      // A throw here would tell the model that a write failed which did happen.
      this.reportOnce(error)
      return null
    } finally {
      if (maybeCancelled) void sleep(CANCEL_LAG_MS).then(() => queue.leave(call))
      else queue.leave(call)
    }
  }
}

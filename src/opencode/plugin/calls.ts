import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../../base/errors"
import { requireWatchable } from "../../engine/agent-api"
import type { EventOf } from "../../engine/agent-host"
import { WORKER } from "../../protocol/names"
import type { Params } from "../../protocol/requests"
import { CANCELLED } from "./call-queue"
import type { PluginContext } from "./context"
import { refuseUsersPaths } from "./copy-guard"
import { idOf } from "./edits"
import type { CallInput, CallOutput } from "./opencode"
import { effectOf, isShared, outlivesItsCall, targetsOf, textArgument, writesNothing } from "./tool-effects"

/** How long word of a cancel may lag behind the end of the call that it cut short. */
const CANCEL_LAG_MS = 300
const OUTSIDE_ITS_COPY = "Refused: a Horizon worker works only in the copy that Horizon makes for it. Stop here."

/** Brackets every tool call: its turn, the gate, and what it wrote. */
export class Calls {
  private readonly watched = new Set<string>()
  private lastFault = ""

  constructor(private readonly context: PluginContext) {}

  async before({ tool, sessionID, callID }: CallInput, args: unknown) {
    const { queue, sessions, edits, runs } = this.context
    const call = idOf(sessionID, callID)
    const ticket = queue.join(call, sessionID, isShared(tool))
    const paths = targetsOf(tool, args)
    const arrived = paths && edits.arrive(call, sessionID, paths)
    try {
      const actor = await sessions.actorOf(sessionID)
      requireWatchable({ tool, gated: actor.gated, inBackground: outlivesItsCall(tool, args) })
      const { copy } = this.context.local.paths
      if (copy) await refuseUsersPaths(copy, tool, args)
      else if (sessions.settingsOf(sessionID).agent === WORKER) throw new Error(OUTSIDE_ITS_COPY)
      if (actor.gated || tool.startsWith("horizon_")) await ticket.turn
      await arrived?.turn
      if (actor.gated) await runs.tasks.refuseIfHeld(actor.session, effectOf(tool, args))
      if (actor.gated && !actor.subagent && tool === "bash") await this.spareSecondRun(actor.session, args)
      if (!ticket.cancelled.aborted && !writesNothing(tool)) {
        const signal = ticket.cancelled
        const startCall = () => this.start({ ...actor, call, paths }, signal)
        const onEditorAbsent = (notice: string) => this.context.host.tell(`Parallax: ${notice}`, "warning")
        await (arrived ? arrived.edit.start({ startCall, onEditorAbsent, signal }) : startCall())
      }
      if (ticket.cancelled.aborted) throw new Error(CANCELLED)
    } catch (error) {
      await this.finish(call, { hasFailed: true })
      throw error
    }
  }

  async after({ sessionID, callID }: CallInput, output: CallOutput | undefined) {
    const wasCutShort = output?.metadata?.exit === null
    const { note, takenBack } = await this.finish(idOf(sessionID, callID), { maybeCancelled: wasCutShort })
    if (takenBack) throw new Error([takenBack, note].filter(Boolean).join("\n\n"))
    if (!note || !output) return
    if (typeof output.output === "string") output.output += `\n\n${note}`
    else output.content?.push({ type: "text", text: note })
  }

  /** A call that fails gets no `after`. */
  async onEnded({ session, call: id, hasFailed }: EventOf<"call-ended">) {
    const call = idOf(session, id)
    if (this.context.queue.has(call)) await this.finish(call, { hasFailed, maybeCancelled: hasFailed })
  }

  /** After a cancel, the session is idle before its calls have failed. */
  async onIdle(session: string) {
    await Promise.all(this.context.edits.callsOf(session).map((call) => this.finish(call, { hasFailed: true })))
  }

  reportOnce(error: unknown) {
    if (messageOf(error) === this.lastFault) return
    this.lastFault = messageOf(error)
    this.context.host.tell(`Parallax: ${this.lastFault}`, "error")
  }

  private async spareSecondRun(session: string, args: unknown) {
    if (![this.context.local.root, ".", ""].includes(textArgument(args, "workdir"))) return
    const asked = { session, command: textArgument(args, "command") }
    const advice = await this.context.engine.ask("beforeCommand", asked).catch(() => null)
    if (advice?.note) throw new Error(advice.note)
  }

  private async start(params: Params<"startCall">, signal: AbortSignal) {
    this.watched.add(params.call)
    try {
      return await this.context.engine.ask("startCall", params, signal)
    } catch (error) {
      this.watched.delete(params.call)
      // Only a gated edit is ever refused. What a command writes unseen is judged at the next snapshot.
      if (params.gated && params.paths) throw error
      this.reportOnce(error)
      return null
    }
  }

  private async finish(call: string, { hasFailed = false, maybeCancelled = false } = {}) {
    const { engine, queue, edits } = this.context
    const edit = edits.get(call)
    const wasWatched = this.watched.delete(call)
    // A throw here would tell the model that a write failed which did happen.
    const report = (error: unknown) => this.reportOnce(error)
    const takenBack = await edit?.end().catch(report)
    if (edit ? !hasFailed && !takenBack : wasWatched) edits.noteWrite(edit?.files ?? null)
    const ended = wasWatched ? await engine.ask("endCall", { call }).catch(report) : null
    edits.leave(call)
    if (maybeCancelled) void sleep(CANCEL_LAG_MS).then(() => queue.leave(call))
    else queue.leave(call)
    return { note: ended?.note, takenBack }
  }
}

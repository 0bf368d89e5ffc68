import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"
import { CANCELLED, type Failure, type ModelStep, REJECTED } from "../../engine/agent-host"
import { WORKER } from "../../protocol/horizon"
import type { PluginContext } from "./context"
import type { MessageInfo, Part } from "./opencode"
import { addNote } from "./slash-commands"

/** A message that asks for no reply starts no work, and so no idle follows it. */
const NO_REPLY_AFTER_MS = 3000
/** Under `opencode run`, how long a tool call has to show up behind a piece of text. */
const LAST_WORDS_AFTER_MS = 250

const OURS = { parallax: true }

interface Turn {
  gated: boolean
  hasBegun: boolean
  /** The model finished by itself: no cancel, error or rejected permission. */
  endedWell: boolean
  repliedAt?: number
  /** It comes before the idle, while the step itself is marked only afterwards. */
  failure?: Failure
  stop: AbortController
  ending?: Promise<void>
}

/** Tells the engine when turns begin and end, and checks what the agent left unchecked. */
export class Turns {
  private readonly turns = new Map<string, Turn>()

  constructor(
    private readonly context: PluginContext,
    private readonly onFault: (error: unknown) => void,
  ) {}

  async onPrompt(message: MessageInfo, parts: Part[]) {
    const { sessions, engine, host } = this.context
    const session = message.sessionID
    if (parts.some(({ metadata }) => metadata?.parallax)) return
    sessions.notePrompt(message)
    const actor = await sessions.actorOf(session)
    if (actor.subagent) return

    const last = this.turns.get(session)
    if (last?.ending) {
      last.stop.abort()
      await last.ending
    }
    const turn = this.turns.get(session) ?? {
      hasBegun: false,
      endedWell: false,
      stop: new AbortController(),
      gated: false,
    }
    // Horizon checks what its worker left unchecked, and starts another in place of a nudge.
    this.turns.set(session, Object.assign(turn, { gated: actor.gated && message.agent !== WORKER }))
    host.turnEnds.begin(session)
    const prompt = parts.find(({ text, synthetic }) => text && !synthetic)?.text?.slice(0, 200)
    const { note } = await engine.ask("startTurn", { ...actor, prompt })
    if (note) addNote(message, parts, "z", note)
    void sleep(NO_REPLY_AFTER_MS, null, { ref: false }).then(() => {
      // If it does begin after all, its first call opens the turn again.
      if (turn.hasBegun || this.turns.get(session) !== turn) return
      host.turnEnds.forget(session)
      engine.ask("endTurn", { session }).catch(this.onFault)
    })
  }

  onBusy(session: string) {
    this.context.host.turnEnds.noteBusy(session)
    const turn = this.turns.get(session)
    if (!turn) return
    turn.hasBegun = true
    this.context.host.turnEnds.begin(session)
  }

  onFailure(session: string, failure: Failure) {
    const turn = this.turns.get(session)
    if (turn) turn.failure = failure
  }

  /** A rejection with feedback lets the turn go on, but nothing may follow it unasked. */
  async onRejection(sessionID: string) {
    const { host, sessions } = this.context
    host.turnEnds.noteFailure(sessionID, REJECTED)
    host.turnEnds.noteFailure((await sessions.actorOf(sessionID)).session, REJECTED)
  }

  onStep(session: string, { end, endedAt }: ModelStep) {
    const turn = this.turns.get(session)
    if (!turn) return
    turn.endedWell = end === "answer"
    if (end === "cut-off") turn.failure = { kind: "cut-off", message: "Its reply was cut off." }
    turn.repliedAt = endedAt
  }

  onIdle(session: string) {
    this.context.host.turnEnds.noteIdle(session)
    const turn = this.turns.get(session)
    if (!turn) return
    // A cancel of an idle session shows as one more idle.
    if (turn.ending || !turn.endedWell) {
      this.context.host.turnEnds.noteFailure(session, turn.failure ?? CANCELLED)
      turn.stop.abort()
    }
    return (turn.ending ??= this.end(session, turn).catch(this.onFault))
  }

  /**
   * `opencode run` exits at the first idle, so there the check has to come before the turn's last text is complete.
   * Nothing says that a text is the last, but one that a tool call follows, or announces with a colon, is not.
   */
  async onText(session: string, text: string) {
    const { queue, host, sessions } = this.context
    host.turnEnds.noteText(session, text)
    const turn = this.turns.get(session)
    if (!host.isSingleRun || !turn?.gated || !text.trim() || text.trimEnd().endsWith(":") || queue.isBusy(session))
      return
    const calls = queue.joined
    await sleep(LAST_WORDS_AFTER_MS)
    if (queue.joined !== calls) return
    const place = randomUUID()
    queue.join(place, session, false)
    const failure = await this.check(session, turn).finally(() => queue.leave(place))
    if (failure) await host.send(session, { ...sessions.settingsOf(session), noReply: true, parts: [failure] })
  }

  async dispose() {
    for (const session of this.turns.keys()) {
      if (!this.context.host.isSingleRun) this.turns.get(session)?.stop.abort()
      if (!this.turns.get(session)?.ending) void this.onIdle(session)
    }
    await Promise.all([...this.turns.values()].flatMap(({ ending }) => ending ?? []))
  }

  private async check(session: string, turn: Turn): Promise<Part | null> {
    const { engine, sessions } = this.context
    const request = { session, request: randomUUID(), env: process.env, rules: await sessions.shellRules(session) }
    const result = await engine.ask("autoVerify", { ...request, moment: "turn" }, turn.stop.signal)
    return result?.needsAgent && !turn.stop.signal.aborted ? { type: "text", text: result.text, metadata: OURS } : null
  }

  private async end(session: string, turn: Turn) {
    const { engine, host, sessions } = this.context
    let goesOn = false
    try {
      await engine.ask("stopTurn", { session, at: turn.repliedAt ?? Date.now() })
      const failure = turn.gated && !turn.stop.signal.aborted ? await this.check(session, turn) : null
      if (failure && !host.isSingleRun) {
        this.turns.set(session, { ...turn, endedWell: false, ending: undefined })
        await host.send(session, { ...sessions.settingsOf(session), parts: [failure] })
        goesOn = true
      }
    } finally {
      if (!goesOn) await this.conclude(session, turn)
    }
  }

  private async conclude(session: string, turn: Turn) {
    try {
      const verdict = await this.context.engine.ask("endTurn", { session })
      if (verdict && turn.gated) this.context.host.tell(verdict.text, verdict.green ? "success" : "warning")
    } finally {
      this.turns.delete(session)
      this.context.host.turnEnds.end(session, this.context.sessions.settingsOf(session).agent)
    }
  }
}

import { resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import * as z from "zod"
import type { Message, MessageInfo, ModelError, OpenCodeEvent } from "../plugin/opencode"
import type { HostEvent } from "./api"
import { ABORTED, oldError, oldName } from "./names"

/** How long the events may lag behind a hook. */
const EVENT_LAG_MS = 3000
const Files = z.object({ files: z.array(z.object({ file: z.string(), patch: z.string() })) })

/** The events that `Activity` retells. */
export const EVENT_TYPES = Object.keys({
  "session.created": true,
  "session.execution.started": true,
  "session.execution.succeeded": true,
  "session.execution.failed": true,
  "session.execution.interrupted": true,
  "session.step.started": true,
  "session.step.ended": true,
  "session.step.failed": true,
  "session.text.delta": true,
  "session.text.ended": true,
  "session.tool.failed": true,
  "session.retry.scheduled": true,
  "permission.asked": true,
  "permission.replied": true,
} satisfies Record<HostEvent["type"], true>)

interface State {
  isBusy: boolean
  /** The newest step since the session was last idle. */
  step: { info: MessageInfo; texts: Map<number, string> } | null
  /** The hooks have heard of this idle already. A second one would read as a cancel. */
  hasIdled: boolean
  wasRefused: boolean
  onStep: (() => void)[]
  onEnd: ((reply: Message | null) => void)[]
}

/** Follows the sessions of one folder, and retells their events as OpenCode 1 tells them. */
export class Activity {
  private readonly states = new Map<string, State>()
  /** The session of each permission prompt that is open. */
  readonly prompts = new Map<string, string>()

  constructor(
    private readonly directory: string,
    private readonly tell: (event: OpenCodeEvent) => Promise<void>,
  ) {}

  busySessions() {
    return [...this.states].flatMap(([session, { isBusy }]) => (isBusy ? session : []))
  }

  /** The last step of the session's next run, or null if that fails before any step. */
  nextReply(session: string) {
    return new Promise<Message | null>((settle) => this.stateOf(session).onEnd.push(settle))
  }

  /** The texts of the step with which the model has just finished, once the hooks have heard of that step. */
  async lastWords(session: string) {
    const state = this.stateOf(session)
    const lag = sleep(EVENT_LAG_MS, true, { ref: false })
    while (!state.step?.info.finish || state.step.info.finish === "tool-calls")
      if (await Promise.race([lag, new Promise<void>((next) => state.onStep.push(next))])) break
    return { messageID: state.step?.info.id ?? "", texts: [...(state.step?.texts.values() ?? [])] }
  }

  /** OpenCode waits for this before it goes idle, so what the hooks send goes on in the same run. */
  async beforeIdle(session: string, { goesOn }: { goesOn: boolean }) {
    const state = this.stateOf(session)
    if (state.hasIdled) return
    state.hasIdled = true
    if (!goesOn) await this.tell({ type: "session.idle", properties: { sessionID: session } })
  }

  /** A model request is being made, so whatever step came before is not the last. */
  beforeStep(session: string) {
    const state = this.stateOf(session)
    if (state.hasIdled || state.step?.info.finish === "stop") state.step = null
  }

  /** Every folder's events come here. Those about a run name no folder. */
  onEvent(event: HostEvent) {
    const { sessionID } = event.data
    const isOurs = event.location ? event.location.directory === this.directory : this.states.has(sessionID)
    if (!sessionID || !isOurs) return
    for (const retold of this.retell(event, this.stateOf(sessionID))) void this.tell(retold)
  }

  private *retell({ type, data }: HostEvent, state: State): Generator<OpenCodeEvent, void, void> {
    const { sessionID } = data
    switch (type) {
      case "session.created":
        return yield { type, properties: { info: { id: sessionID, parentID: data.parentID } } }
      case "session.execution.started":
        Object.assign(state, { isBusy: true, step: null, hasIdled: false })
        return yield { type: "session.status", properties: { sessionID, status: { type: "busy" } } }
      case "session.step.started": {
        const { assistantMessageID: id, agent, model } = data
        const names = { agent, providerID: model.providerID, modelID: model.id }
        const info: MessageInfo = { id, sessionID, role: "assistant", ...names, time: {} }
        Object.assign(state, { isBusy: true, step: { info, texts: new Map() }, hasIdled: false, wasRefused: false })
        yield { type: "session.status", properties: { sessionID, status: { type: "busy" } } }
        return yield { type: "message.updated", properties: { info } }
      }
      case "session.step.ended":
      case "session.step.failed": {
        if (state.step?.info.id !== data.assistantMessageID) return
        const end = "error" in data ? { error: oldError(data.error) } : { finish: data.finish }
        // In OpenCode 1, a rejected permission ends a turn with no error.
        const outcome = state.wasRefused ? { finish: "tool-calls" } : end
        const { cost, tokens } = data
        state.step.info = { ...state.step.info, ...outcome, cost, tokens, time: { completed: Date.now() } }
        yield { type: "message.updated", properties: { info: state.step.info } }
        return state.onStep.splice(0).forEach((next) => next())
      }
      case "session.text.delta":
      case "session.text.ended": {
        const { assistantMessageID: messageID, ordinal } = data
        const text = "text" in data ? data.text : (state.step?.texts.get(ordinal) ?? "") + data.delta
        state.step?.texts.set(ordinal, text)
        const part = { id: `${messageID}:${ordinal}`, sessionID, messageID, type: "text", text }
        return yield { type: "message.part.updated", properties: { part } }
      }
      case "session.tool.failed": {
        const part = { type: "tool", sessionID, callID: data.id, state: { status: "error" } }
        return yield { type: "message.part.updated", properties: { part } }
      }
      case "session.retry.scheduled": {
        // OpenCode 2 counts the first request as an attempt.
        const status = { type: "retry", attempt: data.attempt - 1, message: data.error.message, next: data.at }
        return yield { type: "session.status", properties: { sessionID, status } }
      }
      case "permission.asked": {
        const { id, action, resources: patterns } = data
        const files = Files.safeParse(data.metadata).data?.files
        const edits = files?.map(({ file, patch }) => ({ filePath: resolve(this.directory, file), patch }))
        const metadata = edits ? { files: edits } : data.metadata
        const tool = { callID: data.source?.id ?? "" }
        this.prompts.set(id, sessionID)
        return yield { type, properties: { id, sessionID, permission: oldName(action), patterns, metadata, tool } }
      }
      case "permission.replied":
        this.prompts.delete(data.requestID)
        state.wasRefused ||= data.reply === "reject"
        return yield { type, properties: data }
      case "session.execution.succeeded":
        return yield* this.end(sessionID, state, null)
      case "session.execution.failed":
        return yield* this.end(sessionID, state, oldError(data.error))
      case "session.execution.interrupted":
        // Nobody cancelled: the plugin is about to be disposed of, and its work can be taken up again.
        if (data.reason === "shutdown") return
        return yield* this.end(sessionID, state, state.wasRefused ? null : ABORTED)
    }
  }

  private *end(sessionID: string, state: State, error: ModelError | null): Generator<OpenCodeEvent, void, void> {
    const { step, hasIdled } = state
    Object.assign(state, { isBusy: false, hasIdled: true, wasRefused: false })
    if (error) yield { type: "session.error", properties: { sessionID, error } }
    if (error && step && !hasIdled) yield { type: "message.updated", properties: { info: { ...step.info, error } } }
    if (error || !hasIdled) yield { type: "session.idle", properties: { sessionID } }
    const parts = [...(step?.texts.values() ?? [])].map((text) => ({ type: "text", text }))
    const reply = step && { info: { ...step.info, ...(error && { error }) }, parts }
    for (const settle of state.onEnd.splice(0)) settle(reply)
  }

  private stateOf(session: string) {
    const fresh = { isBusy: false, step: null, hasIdled: false, wasRefused: false, onStep: [], onEnd: [] }
    const state = this.states.get(session) ?? fresh
    this.states.set(session, state)
    return state
  }
}

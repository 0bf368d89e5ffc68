import { resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import * as z from "zod"
import { type AgentEvent, CANCELLED, classify, type Failure } from "../../engine/agent-host"
import { processWide } from "../plugin/process-wide"
import { endOf, usageOf } from "../plugin/replies"
import type { ApiError, ApiEvent } from "./api"
import { oldName } from "./names"

/** How long the events may lag behind a hook. */
const EVENT_LAG_MS = 3000
const Files = z.object({ files: z.array(z.object({ file: z.string(), patch: z.string() })) })
const KINDS: Record<string, Failure["kind"]> = { "provider.auth": "auth", "provider.no-route": "model" }

/** The events that `Activity` follows. */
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
} satisfies Record<ApiEvent["type"], true>)

interface Step {
  id: string
  model: string
  finish?: string
  /** By their place in the step. */
  texts: Record<number, string>
}

interface State {
  /** The newest step since the session was last idle. */
  step: Step | null
  /** The plugin has heard of this idle already. A second one would read as a cancel. */
  hasIdled: boolean
  wasRefused: boolean
  onStep: (() => void)[]
}

/** By session. It is the whole process's, since a child in another folder is followed by that folder's instance. */
const awaitedReplies = processWide("replies", new Map<string, (reply: Step | Failure | null) => void>())

/** The last step of the session's next run, or why that failed. */
export const nextReply = (session: string) =>
  new Promise<Step | Failure | null>((settle) => awaitedReplies.set(session, settle))

const failureOf = ({ type, message, status, response }: ApiError) =>
  type === "aborted" ? CANCELLED : classify({ message, status, body: response?.body, kind: KINDS[type] })

/** Follows the sessions of one folder, and turns their events into an `AgentHost`'s. */
export class Activity {
  private readonly states = new Map<string, State>()

  constructor(
    private readonly directory: string,
    private readonly tell: (event: AgentEvent) => Promise<void>,
  ) {}

  /** The step with which the model has just finished, once the plugin has heard of that step. */
  async lastStep(session: string) {
    const state = this.stateOf(session)
    const lag = sleep(EVENT_LAG_MS, true, { ref: false })
    while (!state.step?.finish || state.step.finish === "tool-calls")
      if (await Promise.race([lag, new Promise<void>((next) => state.onStep.push(next))])) break
    return state.step
  }

  /** OpenCode waits for this before it goes idle, so what the plugin sends goes on in the same run. */
  async beforeIdle(session: string, { goesOn }: { goesOn: boolean }) {
    const state = this.stateOf(session)
    if (state.hasIdled) return
    state.hasIdled = true
    if (!goesOn) await this.tell({ type: "idle", session })
  }

  /** A session that was moved here has had no event that names this folder. */
  expect(session: string) {
    this.stateOf(session)
  }

  /** A model request is being made, so whatever step came before is not the last. */
  beforeStep(session: string) {
    const state = this.stateOf(session)
    if (state.hasIdled || state.step?.finish === "stop") state.step = null
  }

  /** Every folder's events come here. Those about a run name no folder. */
  onEvent(event: ApiEvent) {
    const { sessionID } = event.data
    const isOurs = event.location ? event.location.directory === this.directory : this.states.has(sessionID)
    if (!sessionID || !isOurs) return
    for (const translated of this.follow(event, this.stateOf(sessionID))) void this.tell(translated)
  }

  private follow({ type, data }: ApiEvent, state: State): AgentEvent[] {
    const session = data.sessionID
    switch (type) {
      case "session.created":
        return [{ type: "created", session, parent: data.parentID }]
      case "session.execution.started":
        Object.assign(state, { step: null, hasIdled: false })
        return [{ type: "busy", session }]
      case "session.step.started": {
        const { assistantMessageID: id, model } = data
        const step = { id, model: `${model.providerID}/${model.id}`, texts: {} }
        Object.assign(state, { step, hasIdled: false, wasRefused: false })
        return [
          { type: "busy", session },
          { type: "step", session, step: { id, usage: usageOf({}), end: null } },
        ]
      }
      case "session.step.ended":
      case "session.step.failed": {
        const { step } = state
        if (step?.id !== data.assistantMessageID) return []
        // A step whose call was refused has ended, and has not failed.
        if (state.wasRefused) step.finish = "tool-calls"
        else if ("finish" in data) step.finish = data.finish
        for (const next of state.onStep.splice(0)) next()
        const end = endOf(step.finish) ?? "failed"
        return [{ type: "step", session, step: { id: step.id, usage: usageOf(data), end, endedAt: Date.now() } }]
      }
      case "session.text.delta":
      case "session.text.ended": {
        const { assistantMessageID: step, ordinal } = data
        const text = "text" in data ? data.text : (state.step?.texts[ordinal] ?? "") + data.delta
        if (state.step) state.step.texts[ordinal] = text
        return [{ type: "text", session, step, part: String(ordinal), text }]
      }
      case "session.tool.failed":
        return [{ type: "call-ended", session, call: data.id, hasFailed: true }]
      case "session.retry.scheduled":
        // OpenCode 2 counts the first request as an attempt.
        return [{ type: "retry", session, attempt: data.attempt - 1, at: data.at, failure: failureOf(data.error) }]
      case "permission.asked": {
        const files = Files.safeParse(data.metadata).data?.files ?? []
        const edits = files.map(({ file, patch }) => ({ path: resolve(this.directory, file), patch }))
        const request = { id: data.id, permission: oldName(data.action), call: data.source?.id ?? "", edits }
        return [{ type: "permission-asked", session, request }]
      }
      case "permission.replied":
        state.wasRefused ||= data.reply === "reject"
        return [{ type: "permission-answered", session, id: data.requestID, isRejected: data.reply === "reject" }]
      case "session.execution.succeeded":
        return this.end(session, state, null)
      case "session.execution.failed":
        return this.end(session, state, failureOf(data.error))
      case "session.execution.interrupted":
        // Nobody cancelled: the plugin is about to be disposed of, and its work can be taken up again.
        if (data.reason === "shutdown") return []
        return this.end(session, state, state.wasRefused ? null : CANCELLED)
    }
  }

  private end(session: string, state: State, failure: Failure | null): AgentEvent[] {
    const { step, hasIdled } = state
    Object.assign(state, { hasIdled: true, wasRefused: false })
    awaitedReplies.get(session)?.(failure ?? step)
    awaitedReplies.delete(session)
    if (!failure) return hasIdled ? [] : [{ type: "idle", session }]
    return [
      { type: "failed", session, failure },
      { type: "idle", session },
    ]
  }

  private stateOf(session: string) {
    const state = this.states.get(session) ?? { step: null, hasIdled: false, wasRefused: false, onStep: [] }
    this.states.set(session, state)
    return state
  }
}

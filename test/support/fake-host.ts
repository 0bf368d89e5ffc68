// An AgentHost with a function in the place of every agent, so that runs are tested without OpenCode.
//
//   const host = new FakeHost(async (call) => {
//     await call.step({ tokens: 100, cost: 0.01 })
//     return "The reply." // or a failure
//   })
import { randomUUID } from "node:crypto"
import type { AgentHost } from "../../src/runs/agent-host"
import { CANCELLED } from "../../src/runs/failures"

export const failure = (kind) => ({ kind, message: `It was ${kind}.` })

/** What an agent replies that works until it is cancelled. */
export const untilCancelled = ({ signal }) =>
  new Promise((resolve) =>
    signal.aborted ? resolve(CANCELLED) : signal.addEventListener("abort", () => resolve(CANCELLED)),
  )

export class FakeHost implements AgentHost {
  hasInterface = false
  isSingleRun = false
  connected = []
  model = { id: "mock/m" }
  rules = [{ pattern: "*", action: "allow" as const }]
  /** Every prompt, notice and posted text so far. */
  readonly calls = []
  readonly told = []
  readonly posted = []
  readonly sessions = new Map()
  private readonly working = new Map()
  private readonly turns = new Set()
  private readonly watchers = new Set<{ session?: string; listener }>()

  constructor(
    public play,
    settings = {},
  ) {
    Object.assign(this, settings)
  }

  async startSession(session) {
    const id = `ses_${randomUUID()}`
    this.sessions.set(id, session)
    return id
  }
  /** A session that it has never heard of is one that the user opened. */
  findSession = async (id) => (this.sessions.has(id) ? this.sessions.get(id) : {})
  closeFolder = async () => {}
  deleteSession = async (id) => void this.sessions.set(id, null)

  async prompt(session, message) {
    const stop = new AbortController()
    const emit = (event) => this.emit({ session, ...event })
    const call = {
      ...message,
      session,
      folder: this.sessions.get(session)?.folder,
      signal: stop.signal,
      emit,
      step: (usage = { tokens: 0, cost: 0 }, end = "tool-calls") =>
        emit({ type: "step", step: { id: randomUUID(), usage, end } }),
      /** Returns how a person answers the prompt. */
      askPermission() {
        const id = randomUUID()
        void emit({ type: "permission-asked", request: { id, permission: "bash", call: id, edits: [] } })
        return (isGranted) => emit({ type: "permission-answered", id, isRejected: !isGranted })
      },
    }
    this.calls.push(call)
    this.working.set(session, stop)
    try {
      return (await this.play(call)) ?? ""
    } finally {
      this.working.delete(session)
    }
  }

  /** `turn` also stands for a message that the user types. It settles when the turn has ended. */
  async turn(session, message) {
    this.turns.add(session)
    const reply = await this.prompt(session, message).finally(() => this.turns.delete(session))
    const [text, failure] = typeof reply === "string" ? [reply, null] : ["", reply]
    await this.emit({ type: "turn-ended", session, agent: message.agent, text, failure })
  }
  startTurn = async (session, message) => void this.turn(session, message)
  isInTurn = (session) => this.turns.has(session)
  cancel = async (session) => this.working.get(session)?.abort()

  watch(session, listener) {
    const watcher = { session, listener }
    this.watchers.add(watcher)
    return () => this.watchers.delete(watcher)
  }
  listen = (listener) => void this.watch(undefined, listener)

  async emit(event) {
    const isUnder = (id, top) => id === top || (id !== undefined && isUnder(this.sessions.get(id)?.parent, top))
    const watching = [...this.watchers].filter(({ session }) => isUnder(event.session, session))
    await Promise.all(watching.map(({ listener }) => listener(event)))
  }

  models = async () => this.connected
  modelOf = async () => this.model
  inheritedModel = async () => this.model
  shellRules = async () => this.rules
  tell = (message) => void this.told.push(message)
  post = async (_session, text) => void this.posted.push(text)
  show = async () => {}
  answerPermission = async () => {}
}

/** What a run is given: this host, and the engine as the link offers it. `overhear` sees each answer. */
export function contextOf(engine, host, overhear = (_method, _params, _result) => {}) {
  async function ask(method, params, signal = undefined) {
    const result = await engine.agents[method](params, signal)
    overhear(method, params, result)
    return result
  }
  return { host, engine: { hasEditor: false, ask }, closing: new AbortController().signal }
}

import { isMainThread } from "node:worker_threads"
import { messageOf } from "../../base/errors"
import {
  type AgentEvent,
  type AgentHost,
  classify,
  type Failure,
  type Inheritance,
  type Message,
  type NewSession,
  type PermissionAnswer,
  type Tone,
} from "../../engine/agent-host"
import type { ConnectedModel } from "../../protocol/models"
import type { SessionModel } from "../../protocol/task"
import { modelRef, sessionModel } from "./models"
import type { AgentInfo, Part, PermissionRule, PromptBody, SessionInfo } from "./opencode"
import { processWide } from "./process-wide"
import { inherited, Sessions } from "./sessions"
import { TurnEnds } from "./turn-ends"

export type Toast = { message: string; variant: Tone; duration: number }
type Listener = (event: AgentEvent) => unknown

/** These are the whole process's, since a child in another folder reports to that folder's instance of the plugin. */
const watchers = processWide("watchers", new Set<{ session: string; listener: Listener }>())
const parents = processWide("parents", new Map<string, string>())

function isUnder(session: string | undefined, top: string): boolean {
  return session !== undefined && (session === top || isUnder(parents.get(session), top))
}

/** What is the same in OpenCode 1 and 2. Each adds the abstract members, over its own interface. */
export abstract class OpenCodeHost implements AgentHost {
  readonly sessions = new Sessions(this)
  readonly turnEnds = new TurnEnds((event) => void this.announce(event))
  private readonly listeners = new Set<Listener>()
  /** OpenCode 2 runs plugins in a server, which knows of `opencode run` only if its launcher says so. */
  readonly isSingleRun =
    Boolean(process.env.PARALLAX_SINGLE_RUN) ||
    (isMainThread && process.argv.slice(2).find((word) => ["run", "serve", "web", "acp"].includes(word)) === "run")

  abstract readonly hasInterface: boolean
  abstract version(): Promise<string>
  abstract agents(): Promise<AgentInfo[]>
  abstract models(): Promise<ConnectedModel[]>
  abstract findSession(id: string): Promise<SessionInfo | null>
  abstract deleteSession(id: string): Promise<void>
  abstract closeFolder(folder: string): Promise<void>
  /** Does not wait for the model. It throws if OpenCode refuses the message. */
  abstract send(session: string, body: PromptBody): Promise<void>
  abstract cancel(session: string): Promise<void>
  abstract answerPermission(session: string, id: string, answer: PermissionAnswer): Promise<void>
  abstract show(session: string): Promise<void>
  /** Puts text into the prompt box, for the user to finish. */
  abstract appendToPrompt(text: string): Promise<void>
  protected abstract createSession(session: NewSession, rules: PermissionRule[]): Promise<string>
  /** The folder's sessions that have no parent, newest first. */
  protected abstract topSessions(): Promise<SessionInfo[]>
  protected abstract defaultModel(): Promise<string | undefined>
  protected abstract sendAndWait(session: string, body: PromptBody): Promise<string | Failure>
  protected abstract toast(toast: Toast): Promise<unknown>

  /** A session that a plugin creates inherits nothing by itself. */
  async startSession(session: NewSession) {
    const { parent, inherits } = session
    const rules = parent && inherits ? inherited(await this.findSession(parent), inherits) : []
    return this.createSession(session, rules)
  }

  prompt(session: string, message: Message) {
    return this.sendAndWait(session, bodyOf(message)).catch((error: unknown) => classify({ message: messageOf(error) }))
  }

  startTurn(session: string, message: Message) {
    return this.send(session, { ...this.sessions.settingsOf(session), ...bodyOf(message) })
  }

  isInTurn(session: string) {
    return this.turnEnds.isBusy(session)
  }

  watch(session: string, listener: Listener) {
    const watcher = { session, listener }
    watchers.add(watcher)
    return () => watchers.delete(watcher)
  }

  listen(listener: Listener) {
    this.listeners.add(listener)
  }

  /** Every event passes through here. */
  async announce(event: AgentEvent) {
    if (event.type === "created" && event.parent) parents.set(event.session, event.parent)
    const watching = [...watchers].filter(({ session }) => isUnder(event.session, session))
    const listeners = [...watching.map(({ listener }) => listener), ...this.listeners]
    await Promise.all(listeners.map((listener) => listener(event)))
  }

  async modelOf(session?: string): Promise<SessionModel> {
    const prompted = session && this.sessions.settingsOf(session).model
    if (prompted) return sessionModel(prompted)
    const withModel = (await this.topSessions()).filter(({ model }) => model)
    const used = (withModel.find(({ id }) => id === session) ?? withModel[0])?.model
    if (used) return used
    const id = await this.defaultModel()
    if (id) return { id }
    throw new Error("OpenCode has no model. Connect a provider with /connect.")
  }

  async inheritedModel(agent: string, parent: string) {
    const { model } = this.sessions.settingsOf(parent)
    const hasItsOwn = (await this.agents()).find(({ name }) => name === agent)?.hasModel
    return model && !hasItsOwn ? sessionModel(model) : undefined
  }

  shellRules(session: string, agent?: string, inherits?: Inheritance) {
    return this.sessions.shellRules(session, agent, inherits)
  }

  /** Writing to the console would paint over OpenCode's interface, but `opencode run` shows no toasts. */
  tell(message: string, variant: Tone, duration = 8000) {
    if (this.isSingleRun) process.stderr.write(`${message}\n`)
    else this.toast({ message, variant, duration }).catch(() => {})
  }

  async post(session: string, text: string, readers: "person" | "person and model") {
    const known = this.sessions.settingsOf(session)
    const settings = known.agent ? known : { agent: (await this.findSession(session))?.agent }
    const parts = [{ type: "text", text, ignored: readers === "person", metadata: { parallax: true } }]
    // The session may have been deleted meanwhile.
    await this.send(session, { ...settings, noReply: true, parts }).catch(() => {})
  }
}

function bodyOf({ agent, model, text, title }: Message): PromptBody {
  const parts: Part[] = [{ type: "text", text, ...(title && { synthetic: true }) }]
  if (title) parts.unshift({ type: "text", text: title, metadata: { parallaxStage: true } })
  return { agent, parts, ...(model && { model: modelRef(model.id, model.variant) }) }
}

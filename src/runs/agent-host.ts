// All that a run needs from an agent program. OpenCode 1, OpenCode 2 and the tests' fake each implement it.
import type { ChildFailure } from "../protocol/children"
import type { ConnectedModel } from "../protocol/models"
import type { ShellRule } from "../protocol/rights"
import type { SessionModel } from "../protocol/task"

export interface AgentHost {
  /** A person has the program's own interface in front of them. */
  readonly hasInterface: boolean
  /** The program exits when the present turn ends, so nothing can follow it or wait for a person. */
  readonly isSingleRun: boolean

  startSession(session: NewSession): Promise<string>
  findSession(id: string): Promise<{ parent?: string } | null>
  deleteSession(id: string): Promise<void>
  /** Ends what the program keeps running for another folder's sessions, such as language servers. */
  closeFolder(folder: string): Promise<void>

  /** Gives the text of a child's last step, or why there is none. */
  prompt(session: string, message: Message): Promise<string | Failure>
  /** Begins a turn as a person's message does, automatic check included. A `turn-ended` event ends it. */
  startTurn(session: string, message: Message): Promise<void>
  isInTurn(session: string): boolean
  /** It can be lost if the prompt was sent in the same instant. */
  cancel(session: string): Promise<void>
  /** Streams the events of a session and of all sessions under it. Returns how to stop. */
  watch(session: string, listener: (event: AgentEvent) => unknown): () => void
  /** Streams the events of every session in the project's folder. */
  listen(listener: (event: AgentEvent) => void): void

  /** Newest first within a provider. */
  models(): Promise<ConnectedModel[]>
  /** The model of this session, or else of the newest one, or else the program's default. */
  modelOf(session?: string): Promise<SessionModel>
  /** The parent's model, unless the agent has one of its own. */
  inheritedModel(agent: string, parent: string): Promise<SessionModel | undefined>
  /** What the agent's shell commands are held to, in this session or in a child that `inherits` from it. */
  shellRules(session: string, agent?: string, inherits?: Inheritance): Promise<ShellRule[]>

  /** Shows a passing notice. */
  tell(message: string, tone: Tone, durationMs?: number): void
  /** Adds text to a session without a model call. */
  post(session: string, text: string, readers: "person" | "person and model"): Promise<void>
  /** Brings a session to the front. */
  show(session: string): Promise<void>
  /** Answers a permission prompt in the person's place. */
  answerPermission(session: string, id: string, answer: PermissionAnswer): Promise<void>
}

/** The tool call in which a run was started. Only there can a person be asked for a permission. */
export interface ToolCall {
  session: string
  /** The person cancelled the call. */
  signal: AbortSignal
  askToRun(commands: string[]): Promise<boolean>
}

/** Which of its parent's permission rules a child takes over. */
export type Inheritance = "all" | "denials"

export interface NewSession {
  title?: string
  parent?: string
  /** Another folder than the project's, such as a working copy. */
  folder?: string
  inherits?: Inheritance
}

export interface Message {
  agent: string
  model?: SessionModel
  text: string
  /** What the person sees in place of the text. */
  title?: string
}

export type Tone = "info" | "success" | "warning" | "error"

/** A rejection with a message lets the turn go on, and the model hears the message. */
export interface PermissionAnswer {
  reply: "once" | "reject"
  message?: string
}

export interface Failure extends Omit<ChildFailure, "retried"> {
  /** Set for a rate limit, which lifts by itself after this long. */
  retryInMs?: number
}

export interface Usage {
  tokens: number
  /** In dollars, and 0 for a model without a price. */
  cost: number
}

/** One model call. It is reported when it begins, and again whenever it changes. */
export interface ModelStep {
  id: string
  usage: Usage
  /** Null while it is under way. */
  end: "answer" | "tool-calls" | "cut-off" | "failed" | null
  endedAt?: number
}

export interface PermissionRequest {
  id: string
  permission: string
  /** The tool call that asks. */
  call: string
  edits: { path: string; patch: string }[]
}

export type AgentEvent = { session: string } & (
  | { type: "created"; parent?: string }
  | { type: "busy" | "idle" }
  /** The model is called only when every listener's promise has settled. */
  | { type: "before-step" }
  | { type: "step"; step: ModelStep }
  | { type: "text"; step: string; part: string; text: string }
  | { type: "text-added"; part: string; text: string }
  | { type: "call-ended"; call: string; hasFailed: boolean }
  /** The program will ask the provider again by itself, at the time `at`. */
  | { type: "retry"; attempt: number; at: number; failure: Failure }
  | { type: "failed"; failure: Failure }
  | { type: "permission-asked"; request: PermissionRequest }
  | { type: "permission-answered"; id: string; isRejected: boolean }
  /** `text` is the model's last words. */
  | { type: "turn-ended"; agent?: string; text: string; failure: Failure | null }
  | { type: "cancelled-between-turns" }
)

export type EventOf<Type extends AgentEvent["type"]> = AgentEvent & { type: Type }

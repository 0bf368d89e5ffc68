// The part of OpenCode 1's client and events that Parallax uses, as they really behave. The published types describe
// an older client and leave out fields that are relied on here.
import type { Tone } from "../../engine/agent-host"
import type { Hooks, MessageInfo, ModelRef, Part, PermissionRule, PromptBody } from "../plugin/opencode"
import type { Spent } from "../plugin/replies"

export interface Session {
  id: string
  parentID?: string
  agent?: string
  model?: { providerID: string; id: string; variant?: string }
  permission?: PermissionRule[]
}

export interface ModelError {
  name: string
  data?: { message?: string; statusCode?: number; responseBody?: string }
}

/** An assistant's message is one step. */
export interface StepInfo extends MessageInfo, Spent {
  finish?: string
  error?: ModelError
  time: { completed?: number }
  providerID?: string
  modelID?: string
}

interface ModelInfo {
  name?: string
  family?: string
  api?: { id: string }
  release_date?: string
  cost?: { input: number; output: number }
  variants?: Record<string, unknown>
  capabilities?: { toolcall?: boolean }
}

/** The client does not throw on HTTP errors. */
export type Reply<T> = Promise<{ data?: T; error?: unknown }>
type Prompting = { path: { id: string }; body: PromptBody & { variant?: string } }

export interface Client {
  /** For routes that the plugin's client is too old to know. */
  _client: {
    get(request: { url: "/global/health" }): Reply<{ version?: string }>
    post(request: { url: string; body: object; headers: Record<string, string> }): Reply<unknown>
  }
  app: {
    agents(): Reply<{ name: string; model?: ModelRef; permission: PermissionRule[] }[]>
    log(request: { body: { service: string; level: "info" | "error"; message: string } }): Reply<unknown>
  }
  config: {
    get(): Reply<{ model?: string }>
    providers(): Reply<{
      providers: { id: string; name: string; models: Record<string, ModelInfo> }[]
      default: Record<string, string>
    }>
  }
  instance: { dispose(request: { query: { directory: string } }): Reply<unknown> }
  session: {
    create(request: {
      query?: { directory: string }
      body: { parentID?: string; title?: string; permission?: PermissionRule[] }
    }): Reply<Session>
    abort(request: { path: { id: string } }): Reply<unknown>
    delete(request: { path: { id: string } }): Reply<unknown>
    /** Newest first. */
    list(request: { query: { roots: boolean } }): Reply<Session[]>
    get(request: { path: { id: string } }): Reply<Session>
    prompt(request: Prompting): Reply<{ info: StepInfo; parts: Part[] }>
    promptAsync(request: Prompting): Reply<unknown>
  }
  postSessionIdPermissionsPermissionId(request: {
    path: { id: string; permissionID: string }
    body: { response: "once" | "reject" }
  }): Reply<unknown>
  tool: { ids(): Reply<string[]> }
  tui: {
    publish(request: { body: { type: string; properties: object } }): Reply<unknown>
    appendPrompt(request: { body: { text: string } }): Reply<unknown>
    showToast(request: { body: { message: string; variant: Tone; duration?: number } }): Reply<unknown>
  }
}

export interface PluginInput {
  client: Client
  directory: string
  /** The top of the git repository, or `/` outside one. */
  worktree: string
}

export interface PermissionAsked {
  id: string
  sessionID: string
  permission: string
  metadata?: { filepath?: unknown; diff?: unknown; files?: unknown }
  tool?: { callID: string }
}

/** A `retry` has the rest: OpenCode waits until `next` to ask the provider again. */
interface Status {
  type: string
  attempt?: number
  message?: string
  next?: number
}

export type Event =
  | { type: "session.idle" | "session.error"; properties: { sessionID?: string; error?: ModelError } }
  | { type: "session.created"; properties: { info: Session } }
  | { type: "session.status"; properties: { sessionID: string; status: Status } }
  | { type: "message.part.delta"; properties: { sessionID: string; partID: string; delta: string } }
  | { type: "permission.asked"; properties: PermissionAsked }
  | { type: "message.updated"; properties: { info: StepInfo } }
  | { type: "message.part.updated"; properties: { part: Part } }
  | { type: "permission.replied"; properties: { sessionID: string; requestID: string; reply: string } }

export type PluginHooks = Omit<Hooks, "onEvent"> & { event?(input: { event: Event }): Promise<void> }

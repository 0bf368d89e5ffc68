// The part of OpenCode's plugin interface that Parallax uses, as version 1 really behaves. Its published types
// describe an older client and leave out fields that are relied on here.

export interface ModelRef {
  providerID: string
  modelID: string
  variant?: string
}

export interface PermissionRule {
  permission: string
  pattern: string
  action: "allow" | "ask" | "deny"
}

export interface SessionInfo {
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

export interface ProviderInfo {
  id: string
  name: string
  models: Record<string, ModelInfo>
}

export interface ModelInfo {
  name?: string
  family?: string
  api?: { id: string }
  release_date?: string
  cost?: { input: number; output: number }
  variants?: Record<string, unknown>
  capabilities?: { toolcall?: boolean }
}

export interface MessageInfo {
  id: string
  sessionID: string
  role: "user" | "assistant"
  agent?: string
  model?: ModelRef
  finish?: string
  error?: ModelError
  time: { completed?: number }
  /** The rest is set on an assistant's message, which is one step. */
  providerID?: string
  modelID?: string
  cost?: number
  tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } }
}

export interface Part {
  id?: string
  sessionID?: string
  messageID?: string
  type: string
  text?: string
  synthetic?: boolean
  /** Shown to the user, and never sent to a model. */
  ignored?: boolean
  metadata?: Record<string, unknown>
  callID?: string
  state?: { status: string; output?: string; time?: { compacted?: number } }
}

export interface Message {
  info: MessageInfo
  parts: Part[]
}

/** The client does not throw on HTTP errors. */
export type Reply<T> = Promise<{ data?: T; error?: unknown }>

export interface PromptBody {
  agent?: string
  model?: ModelRef
  variant?: string
  system?: string
  noReply?: boolean
  parts: Part[]
}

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
    /** The reply holds API keys too. */
    providers(): Reply<{ providers: ProviderInfo[]; default: Record<string, string> }>
  }
  postSessionIdPermissionsPermissionId(request: {
    path: { id: string; permissionID: string }
    body: { response: "once" | "reject" }
  }): Reply<unknown>
  session: {
    create(request: {
      query?: { directory: string }
      body: { parentID?: string; title?: string; permission?: PermissionRule[] }
    }): Reply<SessionInfo>
    abort(request: { path: { id: string } }): Reply<unknown>
    delete(request: { path: { id: string } }): Reply<unknown>
    /** Only sessions that are not idle. */
    status(): Reply<Record<string, SessionStatus>>
    /** Newest first. */
    list(request: { query: { roots: boolean } }): Reply<SessionInfo[]>
    get(request: { path: { id: string } }): Reply<SessionInfo>
    prompt(request: { path: { id: string }; body: PromptBody }): Reply<Message>
    promptAsync(request: { path: { id: string }; body: PromptBody }): Reply<unknown>
  }
  /** OpenCode 1 only. */
  tool?: { ids(): Reply<string[]> }
  tui: {
    publish(request: { body: { type: string; properties: object } }): Reply<unknown>
    appendPrompt(request: { body: { text: string } }): Reply<unknown>
    showToast(request: { body: { message: string; variant: Tone; duration?: number } }): Reply<unknown>
  }
}

export type Tone = "info" | "success" | "warning" | "error"

export interface PluginInput {
  client: Client
  directory: string
  /** The top of the git repository, or `/` outside one. */
  worktree: string
}

export interface ToolContext {
  sessionID: string
  messageID: string
  callID: string
  agent: string
  abort: AbortSignal
  ask(request: { permission: string; patterns: string[]; always: string[]; metadata: object }): Promise<void>
}

export interface Tool {
  description: string
  args: object
  execute(args: unknown, context: ToolContext): Promise<string | { title: string; output: string }>
}

export type Permissions = Record<string, string | Record<string, string>>

export interface AgentConfig {
  permission?: Permissions
  [setting: string]: unknown
}

export interface OpenCodeConfig {
  agent?: Record<string, AgentConfig | undefined>
  command?: Record<string, object>
  permission?: Permissions
  plugin?: (string | [string, unknown])[]
  skills?: { paths?: string[] }
}

/** A `retry` has the rest: OpenCode waits until `next` to ask the provider again. */
export interface SessionStatus {
  type: string
  attempt?: number
  message?: string
  next?: number
}

export interface PermissionRequest {
  id: string
  sessionID: string
  permission: string
  patterns: string[]
  metadata: unknown
  tool?: { callID: string }
}

export type OpenCodeEvent =
  | { type: "session.idle" | "session.error"; properties: { sessionID?: string; error?: ModelError } }
  | { type: "session.created"; properties: { info: SessionInfo } }
  | { type: "session.status"; properties: { sessionID: string; status: SessionStatus } }
  | { type: "message.part.delta"; properties: { sessionID: string; partID: string; delta: string } }
  | { type: "permission.asked"; properties: PermissionRequest }
  | { type: "message.updated"; properties: { info: MessageInfo } }
  | { type: "message.part.updated"; properties: { part: Part } }
  | { type: "permission.replied"; properties: { sessionID: string; requestID: string; reply: string } }

export interface CallInput {
  tool: string
  sessionID: string
  callID: string
}

export interface CallOutput {
  output?: string
  metadata?: { exit?: number | null }
  /** An MCP tool's raw result, which has no `output`. */
  content?: { type: string; text?: string }[]
}

export interface Hooks {
  config?(config: OpenCodeConfig): Promise<void>
  tool?: Record<string, Tool>
  event?(input: { event: OpenCodeEvent }): Promise<void>
  dispose?(): Promise<void>
  "chat.message"?(input: { sessionID: string }, output: { message: MessageInfo; parts: Part[] }): Promise<void>
  "tool.execute.before"?(input: CallInput, output: { args: unknown }): Promise<void>
  "tool.execute.after"?(input: CallInput, output: CallOutput | undefined): Promise<void>
  "shell.env"?(input: { sessionID?: string }, output: { env: Record<string, string> }): Promise<void>
  "command.execute.before"?(
    input: { command: string; sessionID: string; arguments: string },
    output: { parts: Part[] },
  ): Promise<void>
  "experimental.text.complete"?(
    input: { sessionID: string; messageID: string },
    output: { text: string },
  ): Promise<void>
  "experimental.chat.messages.transform"?(input: object, output: { messages: Message[] }): Promise<void>
  "experimental.session.compacting"?(input: { sessionID: string }, output: { context: string[] }): Promise<void>
}

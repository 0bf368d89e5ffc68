// The part of OpenCode 2's plugin interface that Parallax uses, as 2.2.5 really behaves. A hook or a field that is
// misspelt here is ignored without a word, so each one is exercised in test/opencode/v2*.test.ts.
import type { Spent } from "../plugin/replies"

export type Effect = "allow" | "ask" | "deny"

export interface Rule {
  action: string
  resource: string
  effect: Effect
}

export interface Model {
  providerID: string
  id: string
  variant?: string
}

export interface Agent {
  id: string
  system?: string
  description?: string
  mode: string
  hidden: boolean
  model?: Model
  permissions: Rule[]
}

export interface Session {
  id: string
  parentID?: string
  agent?: string
  model?: Model
  permissions?: Rule[]
  location: { directory: string }
}

export interface CatalogModel extends Model {
  modelID: string
  name: string
  family?: string
  enabled: boolean
  capabilities: { tools: boolean }
  variants: { id: string }[]
  time: { released: number }
  cost: { tier?: object; input: number; output: number }[]
}

export interface ApiError {
  type: string
  message: string
  status?: number
  response?: { body: string }
}

export interface Content {
  type: string
  text?: string
}

export interface ResultContent extends Content {
  id?: string
  name?: string
  result?: { type: string; value: unknown }
}

export interface RequestMessage {
  id?: string
  role: string
  content: ResultContent[]
  metadata?: Record<string, unknown>
}

export interface ModelRequest {
  sessionID: string
  agent: string
  model: Model
  system: { type: "text"; text: string }[]
  messages: RequestMessage[]
  tools: Record<string, unknown>
}

export interface Prompt {
  text: string
  files?: unknown[]
}

export interface PromptEvent {
  sessionID: string
  messageID: string
  prompt: Prompt
  metadata?: Record<string, unknown>
}

export interface Idle {
  sessionID: string
  background: { kind: string; sessionID: string }[]
}

export interface Call {
  sessionID: string
  agent: string
  messageID: string
  id: string
}

export interface CallEvent extends Call {
  tool: string
  input: unknown
}

export interface CallResult {
  content?: string | Content[]
  output?: unknown
  metadata?: Record<string, unknown>
}

export type CallEnd = CallEvent & ({ status: "completed"; result: CallResult } | { status: "error" })

export interface Evaluation {
  sessionID: string
  agent?: string
  action: string
  resources: string[]
  effect: Effect
}

interface InStep {
  assistantMessageID: string
}

interface EventData {
  "session.created": { parentID?: string }
  "session.execution.started": object
  "session.execution.succeeded": object
  "session.execution.failed": { error: ApiError }
  "session.execution.interrupted": { reason: string }
  "session.step.started": InStep & { agent: string; model: Model }
  "session.step.ended": InStep & Spent & { finish: string }
  "session.step.failed": InStep & Spent & { error: ApiError }
  "session.text.delta": InStep & { ordinal: number; delta: string }
  "session.text.ended": InStep & { ordinal: number; text: string }
  "session.tool.failed": { id: string }
  "session.retry.scheduled": { attempt: number; at: number; error: ApiError }
  "permission.asked": {
    id: string
    action: string
    resources: string[]
    metadata?: Record<string, unknown>
    source?: { id?: string }
  }
  "permission.replied": { requestID: string; reply: string }
}

export type ApiEvent = {
  [Type in keyof EventData]: {
    type: Type
    location?: { directory: string }
    data: EventData[Type] & { sessionID: string }
  }
}[keyof EventData]

type Hook<Events> = <Name extends keyof Events>(name: Name, run: (event: Events[Name]) => unknown) => Promise<unknown>
type Transform<Editor> = (edit: (editor: Editor) => void) => Promise<unknown>
type InSession<Rest = object, Result = unknown> = (request: { sessionID: string } & Rest) => Promise<Result>

/** Every method throws when it fails. */
export interface Api {
  app: { version: string }
  location: { directory: string }
  options: unknown
  agent: {
    /** The default agent comes first. */
    list(): Promise<{ data: Agent[] }>
    transform: Transform<{ list(): Agent[]; update(id: string, change: (agent: Agent) => void): void }>
  }
  command: {
    transform: Transform<{
      add(command: {
        name: string
        description?: string
        execute(invocation: { sessionID: string; prompt: Prompt }): Promise<void>
      }): void
    }>
  }
  event: { subscribe(options: { signal: AbortSignal; types: string[] }): AsyncIterable<ApiEvent> }
  model: {
    /** The reply holds API keys too. */
    list(): Promise<{ data: CatalogModel[] }>
    default(): Promise<{ data?: Model | null }>
  }
  provider: { list(): Promise<{ data: { id: string; name: string }[] }> }
  permission: {
    hook: Hook<{ evaluate: Evaluation }>
    assert: InSession<{
      agent: string
      action: string
      resources: string[]
      save: string[]
      metadata: object
      source: { type: "tool"; messageID: string; id: string }
    }>
    reply: InSession<{ requestID: string; decision: string; message?: string }>
  }
  rpc: {
    register(
      definition: object,
      methods: Record<string, () => Promise<object>>,
    ): Promise<{ events: { emit(name: string, data: object): Promise<void> } }>
  }
  session: {
    hook: Hook<{
      prompt: PromptEvent
      context: ModelRequest
      compaction: ModelRequest
      generate: ModelRequest
      "experimental.idle": Idle
    }>
    create(request: Omit<Session, "id"> & { title?: string }): Promise<Session>
    list(request: { directory: string; parentID?: null }): Promise<{ data: Session[] }>
    get: InSession<object, Session>
    remove: InSession
    move: InSession<{ directory: string }>
    switchAgent: InSession<{ agent: string }>
    switchModel: InSession<{ model: Model }>
    prompt: InSession<Prompt & { metadata: object; resume?: boolean }>
    synthetic: InSession<{ text: string; description?: string; metadata?: object; resume: boolean }>
    interrupt: InSession
    wait: InSession
  }
  shell: {
    hook: Hook<{ "create.before": { command: string; shell: string; env: Record<string, string | undefined> } }>
  }
  skill: {
    transform: Transform<{
      add(skill: { id: string; name: string; description?: string; path: string; content: string }): void
    }>
  }
  tool: {
    hook: Hook<{ "execute.before": CallEvent; "execute.after": CallEnd }>
    transform: Transform<{
      add(tool: {
        name: string
        description: string
        input: object
        options: { codemode: boolean }
        execute(input: unknown, call: Call & { signal: AbortSignal }): Promise<CallResult>
      }): void
    }>
  }
}

// The hooks that the plugin offers to both OpenCodes, and what they are given. They have OpenCode 1's names.
import type { AgentEvent } from "../../engine/agent-host"
import type { SessionModel } from "../../protocol/task"
import type { OpenCodeHost } from "./host"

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
  parent?: string
  agent?: string
  model?: SessionModel
  rules: PermissionRule[]
}

export interface AgentInfo {
  name: string
  hasModel: boolean
  rules: PermissionRule[]
}

export interface MessageInfo {
  id: string
  sessionID: string
  role: "user" | "assistant"
  agent?: string
  model?: ModelRef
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

export interface PromptBody {
  agent?: string
  model?: ModelRef
  noReply?: boolean
  parts: Part[]
}

export interface Place {
  host: OpenCodeHost
  directory: string
  /** Where the file names in permissions start from. */
  worktree: string
}

/** It never throws. */
export type StartPlugin = (place: Place, options: unknown) => Promise<Hooks>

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
  shell?: string
  skills?: { paths?: string[] }
}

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
  onEvent?: (event: AgentEvent) => Promise<void>
  dispose?(): Promise<void>
  "chat.message"?(input: { sessionID: string }, output: { message: MessageInfo; parts: Part[] }): Promise<void>
  "tool.execute.before"?(input: CallInput, output: { args: unknown }): Promise<void>
  "tool.execute.after"?(input: CallInput, output: CallOutput | undefined): Promise<void>
  "shell.env"?(input: { sessionID?: string }, output: { env: Record<string, string> }): Promise<void>
  /** The program that runs a command in place of this shell. OpenCode 1 takes it from the config instead. */
  shellProgram?: (shell: string) => Promise<string>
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

import type * as z from "zod"
import type { Workspace } from "../../core/journal/workspace"
import type { Environment } from "../../protocol/checks"
import type { Usage } from "../../protocol/cost"
import type { ConnectedModel } from "../../protocol/models"
import type { ToolArgs } from "../../protocol/tools"

/** One call of a pack's tool. It runs in OpenCode's process, since the files are all that it needs. */
export interface PackCall {
  workspace: Workspace
  /** A subagent's call carries its parent's session. */
  session: string
  /** The same when a call is repeated. */
  request: string
  signal: AbortSignal
  env: Environment
  models: () => Promise<ConnectedModel[]>
  /** OpenCode's record of model calls since a time. */
  usage: (since: number) => Promise<Usage>
  /** Puts the edit before OpenCode's `edit` permission, and rejects if a rule or the user refuses it. */
  permitEdit(file: string, diff: string): Promise<void>
  /** The same for its `read` permission, before any of a file's text is shown. */
  permitRead(file: string): Promise<void>
}

export interface PackTool<Args extends z.ZodObject = z.ZodObject> {
  /** Sent with every model request, like the names and descriptions in `args`. */
  description: string
  args: Args
  /** Returns the result's text. A `ParallaxError` reaches the model with its status code. */
  run(args: z.infer<Args>, call: PackCall): Promise<string>
}

export const packTool = <Args extends z.ZodObject>(tool: PackTool<Args>): PackTool<Args> => tool

export interface Pack {
  /** By the name that the model sees. */
  tools: Record<string, PackTool>
  /** A few lines for the preflight's result, or null. A fault here costs only those lines. */
  atPreflight?(workspace: Workspace, args: ToolArgs<"parallax_preflight">, session: string): Promise<string | null>
  /** Rewrites what OpenCode's `read` tool shows of a file. */
  atRead?(workspace: Workspace, file: string, shown: string): Promise<string>
}

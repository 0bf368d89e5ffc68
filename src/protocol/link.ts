import * as z from "zod"
import { DebateRequest } from "./debate-requests"
import { Env } from "./rights"

/** What the launcher hands to the plugin. The agent's shell can read it, so it holds no secret. */
export const PluginOptions = z.object({
  /** The name of the editor window to prefer. */
  editor: z.string().optional(),
  /** Tells the editor which of its terminals said hello. */
  launch: z.string().optional(),
})
export type PluginOptions = z.infer<typeof PluginOptions>

/** How to reach an editor's engine. Kept in a file that only the user can read. */
export const Endpoint = z.object({ format: z.literal(1), address: z.string(), token: z.string(), pid: z.int() })
export type Endpoint = z.infer<typeof Endpoint>

export const Hello = z.object({
  token: z.string(),
  version: z.string(),
  revision: z.int().optional(),
  pid: z.int(),
  launch: z.string().optional(),
  /** OpenCode's environment, so that a check started in the editor finds the same toolchain. Never stored. */
  env: Env,
})
export type Hello = z.infer<typeof Hello>

/** The editor's word of which files have unsaved typing, by their absolute paths. It comes again at each change. */
export const Unsaved = z.object({ files: z.array(z.string()) })

/** The plugin's word of the permissions, such as `bash`, for which OpenCode shows a prompt. It comes at each change. */
export const PROMPTS = "prompts"
export const Prompts = z.object({ permissions: z.array(z.string()) })

/** What the editor asks of OpenCode. A refusal has a message that is fit to show. */
export const EditorRequest = z.discriminatedUnion("type", [
  /** Puts text into the prompt box, for the user to finish. */
  z.object({ type: z.literal("append-prompt"), text: z.string() }),
  /** Sends a message as the user: to `session` if it still exists, or else to a new one. */
  z.object({ type: z.literal("send-prompt"), text: z.string(), session: z.string().nullable() }),
  /** Gives `{ id }` at once, while the debate runs on. So does `resume-debate`. */
  DebateRequest.extend({ type: z.literal("start-debate") }),
  z.object({ type: z.literal("resume-debate"), id: z.string() }),
  z.object({ type: z.literal("list-models") }),
  /** Goes on with a Horizon plan that a person wants run. `session` is its last supervisor's. */
  z.object({ type: z.literal("run-plan"), id: z.string(), session: z.string().nullable() }),
  /** Goes on with the task, if no other OpenCode has it. */
  z.object({ type: z.literal("run-task") }),
  z.object({ type: z.literal("show-session"), session: z.string() }),
])
export type EditorRequest = z.infer<typeof EditorRequest>

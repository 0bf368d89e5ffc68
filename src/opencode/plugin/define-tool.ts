import type * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { LIMITS, requireSize } from "../../base/limits"
import { firstLine } from "../../base/words"
import type { PluginContext } from "./context"
import type { Tool, ToolContext } from "./opencode"

export interface Caller {
  /** A subagent's call carries its parent's session. */
  session: string
  /** The same when a call is repeated. */
  request: string
}

interface Definition<Args extends z.ZodObject> {
  description: string
  args: Args
  /** Its results begin with a status code, such as `[OK]`. */
  showsStatus?: boolean
}

/** OpenCode neither validates a tool's arguments nor fills in defaults. */
export function parseArgs<Schema extends z.ZodType>(name: string, schema: Schema, args: unknown): z.infer<Schema> {
  requireSize("Refused: the call", JSON.stringify(args ?? {}), LIMITS.toolArguments, `Call ${name} again with less.`)
  const parsed = schema.safeParse(args ?? {})
  if (parsed.success) return parsed.data
  const problems = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join(".") || "arguments"}: ${message}`)
  throw new ParallaxError(`Refused: ${problems.join("; ")}. Call ${name} again with that corrected.`, "INVALID_INPUT")
}

/** Every tool of ours is made here: its arguments are checked, and a cancel also stops the calls that wait behind it. */
export function defineTool<Args extends z.ZodObject>(
  { sessions, queue }: Pick<PluginContext, "sessions" | "queue">,
  name: string,
  { description, args: schema, showsStatus = false }: Definition<Args>,
  run: (args: z.infer<Args>, caller: Caller, call: ToolContext) => Promise<{ text: string }>,
): Tool {
  return {
    description,
    args: schema.shape,
    async execute(given, call) {
      const cancel = () => queue.cancel(call.sessionID)
      call.abort.addEventListener("abort", cancel)
      try {
        const args = parseArgs(name, schema, given)
        const { session } = await sessions.actorOf(call.sessionID)
        const { text } = await run(args, { session, request: `${call.messageID}:${call.callID}` }, call)
        return { title: firstLine(text), output: showsStatus ? `[OK] ${text}` : text }
      } catch (error) {
        // OpenCode knows a rejected permission by its own error, and ends the turn for it.
        if (!showsStatus || !(error instanceof ParallaxError)) throw error
        throw new Error(`[${error.status}] ${error.message}`, { cause: error })
      } finally {
        call.abort.removeEventListener("abort", cancel)
      }
    },
  }
}

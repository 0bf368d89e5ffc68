import type * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { LIMITS, requireSize } from "../../base/limits"
import { type ToolArgs, type ToolName, TOOLS } from "../../protocol/tools"
import type { PluginContext } from "./context"
import type { DebateHost } from "./debate/host"
import { sponsorOf } from "./horizon/debates"
import type { Tool, ToolContext } from "./opencode"

type Identity = { session: string; request: string }
type Handler<Name extends ToolName> = (
  args: ToolArgs<Name>,
  who: Identity,
  call: ToolContext,
) => Promise<{ text: string }>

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

export function createTools(context: PluginContext, debates: DebateHost): Record<ToolName, Tool> {
  const { engine, sessions, queue } = context

  function tool<Name extends ToolName>(name: Name, handler: Handler<Name>): Tool {
    const { description, args: schema } = TOOLS[name]
    return {
      description,
      args: schema.shape,
      async execute(args, call) {
        const cancel = () => queue.cancel(call.sessionID)
        call.abort.addEventListener("abort", cancel)
        try {
          const parsed = parseArgs(name, schema, args) as ToolArgs<Name>
          const { session } = await sessions.actorOf(call.sessionID)
          const { text } = await handler(parsed, { session, request: `${call.messageID}:${call.callID}` }, call)
          return { title: text.split("\n", 1)[0] ?? "", output: text }
        } finally {
          call.abort.removeEventListener("abort", cancel)
        }
      },
    }
  }

  return {
    parallax_preflight: tool("parallax_preflight", (args, who) => engine.ask("preflight", { ...who, args })),
    parallax_verify: tool("parallax_verify", (_args, who, call) => verify(context, who, call)),
    parallax_receipt: tool("parallax_receipt", (args, who) => engine.ask("close", { ...who, args })),
    parallax_trace: tool("parallax_trace", (args, { session }) => engine.ask("trace", { session, args })),
    parallax_mode: tool("parallax_mode", ({ mode }, { session }) =>
      engine.ask("setMode", { session, mode, by: "agent" }),
    ),
    parallax_debate: tool("parallax_debate", async ({ kind = "panel", topic = "", ...rest }, who, call) => {
      const begun = await debates.start({ kind, topic, ...rest }, who)
      const sponsor = sponsorOf(context, call.agent, call.sessionID)
      return { text: await debates.run(begun, { sponsor, signal: call.abort, ask: (request) => call.ask(request) }) }
    }),
  }
}

async function verify({ engine, sessions }: PluginContext, who: Identity, call: ToolContext) {
  const request = { ...who, env: process.env, rules: await sessions.shellRules(call.sessionID) }
  for (;;) {
    const result = await engine.ask("verify", request, call.abort)
    if ("text" in result) return result
    const commands = result.needsApproval
    const metadata = { command: commands.join(" && "), description: "Run the project's check" }
    try {
      await call.ask({ permission: "bash", patterns: commands, always: commands, metadata })
    } catch (refusal) {
      // The receipt records that no check ran, and OpenCode's own error ends the turn as it does for bash.
      await engine.ask("verify", { ...request, rules: [{ pattern: "*", action: "deny" }] }, call.abort)
      throw refusal
    }
    await engine.ask("approveCommands", { commands })
  }
}

import { mapValues } from "es-toolkit"
import type * as z from "zod"
import type { ToolCall } from "../../engine/agent-host"
import { HORIZON_TOOLS } from "../../protocol/horizon-tools"
import { TOOLS } from "../../protocol/tools"
import type { PluginContext } from "./context"
import { type Caller, defineTool } from "./define-tool"
import type { Tool, ToolContext } from "./opencode"

const DEFINITIONS = { ...TOOLS, ...HORIZON_TOOLS }
type Name = keyof typeof DEFINITIONS

type Handlers = {
  [N in Name]: (
    args: z.infer<(typeof DEFINITIONS)[N]["args"]>,
    who: Caller,
    call: ToolContext,
  ) => Promise<{ text: string }>
}

/** Horizon tells its auditor from the supervisor by the session that calls, not by that session's parent. */
const horizonCaller = ({ request }: Caller, { sessionID, agent }: ToolContext) => ({
  session: sessionID,
  request,
  agent,
})

function askToRun(call: ToolContext, commands: string[]) {
  const metadata = { command: commands.join(" && "), description: "Run the project's check" }
  return call.ask({ permission: "bash", patterns: commands, always: commands, metadata })
}

const toolCallOf = (call: ToolContext): ToolCall => ({
  session: call.sessionID,
  signal: call.abort,
  askToRun: (commands) =>
    askToRun(call, commands).then(
      () => true,
      () => false,
    ),
})

/** The tools that every project has. */
export function createTools(context: PluginContext): Record<string, Tool> {
  const { engine, runs } = context
  const handlers: Handlers = {
    parallax_preflight: async (args, who, call) =>
      engine.ask("preflight", { ...who, ...(await rightsOf(context, call)), args }),
    parallax_verify: (_args, who, call) => verify(context, who, call),
    parallax_receipt: (args, who) => engine.ask("close", { ...who, args }),
    parallax_trace: (args, { session }) => engine.ask("trace", { session, args }),
    parallax_mode: ({ mode }, { session }) => engine.ask("setMode", { session, mode }),
    async parallax_debate({ kind = "panel", topic = "", ...rest }, who, call) {
      const id = await runs.debates.start({ kind, topic, ...rest }, who)
      const parent = runs.supervisors.planOf(call.sessionID)
      return { text: await runs.debates.run({ id, session: who.session, caller: toolCallOf(call), parent }) }
    },
    async horizon_plan(args, who, call) {
      const askedAt = runs.supervisors.askedAt(call.sessionID)
      const { text } = await engine.ask("horizonPlan", { ...horizonCaller(who, call), args, askedAt })
      return { text: text ?? (await runs.supervisors.run(args.id, toolCallOf(call))) }
    },
    horizon_feature: (args, who, call) => engine.ask("horizonFeature", { ...horizonCaller(who, call), args }),
    horizon_note: (args, who, call) => engine.ask("horizonNote", { ...horizonCaller(who, call), args }),
  }
  return mapValues(handlers, (handler, name) =>
    defineTool<z.ZodObject>(context, name, DEFINITIONS[name], handler as Parameters<typeof defineTool>[3]),
  )
}

const rightsOf = async ({ sessions }: PluginContext, call: ToolContext) => ({
  env: process.env,
  rules: await sessions.shellRules(call.sessionID),
})

async function verify(context: PluginContext, who: Caller, call: ToolContext) {
  const { engine } = context
  const request = { ...who, ...(await rightsOf(context, call)) }
  for (;;) {
    const result = await engine.ask("verify", request, call.abort)
    if ("text" in result) return result
    const commands = result.needsApproval
    try {
      await askToRun(call, commands)
    } catch (refusal) {
      // The receipt records that no check ran, and OpenCode's own error ends the turn as it does for bash.
      await engine.ask("verify", { ...request, rules: [{ pattern: "*", action: "deny" }] }, call.abort)
      throw refusal
    }
    await engine.ask("approveCommands", { commands })
  }
}

import { AUDITOR, SUPERVISOR } from "../../../protocol/horizon"
import { HORIZON_TOOLS, type HorizonArgs, type HorizonTool } from "../../../protocol/horizon-tools"
import type { PluginContext } from "../context"
import type { Tool, ToolContext } from "../opencode"
import { parseArgs } from "../tools"
import type { HorizonHost } from "./host"

type Handler<Name extends HorizonTool> = (
  asked: { session: string; request: string; args: HorizonArgs<Name> },
  call: ToolContext,
) => Promise<{ text: string }>

function tool<Name extends HorizonTool>(name: Name, handler: Handler<Name>): Tool {
  const { description, args: schema } = HORIZON_TOOLS[name]
  return {
    description,
    args: schema.shape,
    async execute(given, call) {
      const args = parseArgs(name, schema, given) as HorizonArgs<Name>
      if (call.agent !== SUPERVISOR && !(call.agent === AUDITOR && args.action === "audit"))
        throw new Error(`Refused: only the ${SUPERVISOR} agent can do that.`)
      const { text } = await handler(
        { session: call.sessionID, request: `${call.messageID}:${call.callID}`, args },
        call,
      )
      return { title: text.split("\n", 1)[0] ?? "", output: text }
    },
  }
}

export const horizonTools = ({ engine }: PluginContext, host: HorizonHost): Record<HorizonTool, Tool> => ({
  horizon_plan: tool("horizon_plan", async (asked, call) =>
    asked.args.action === "run"
      ? { text: await host.run(asked.args.id, call) }
      : engine.ask("horizonPlan", { ...asked, askedAt: host.askedAt(asked.session) }),
  ),
  horizon_feature: tool("horizon_feature", (asked) => engine.ask("horizonFeature", asked)),
  horizon_note: tool("horizon_note", (asked) => engine.ask("horizonNote", asked)),
})

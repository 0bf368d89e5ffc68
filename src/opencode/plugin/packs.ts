import { relative } from "node:path"
import * as z from "zod"
import { realPathOf } from "../../base/files/paths"
import type { AgentTool, Packs } from "../../engine/packs"
import { TOOLS } from "../../protocol/tools"
import { readUsage } from "../program/usage"
import type { PluginContext } from "./context"
import { type Caller, defineTool } from "./define-tool"
import type { CallInput, Hooks, OpenCodeConfig, Tool, ToolContext } from "./opencode"
import { writesNothing } from "./tool-effects"

const ReadArgs = z.object({ filePath: z.string() })

type Context = Pick<PluginContext, "host" | "sessions" | "queue"> & { packs: Packs; worktree: string }

/** Adds the tools of the packs that are on, and lets the packs see reads, writes and preflights. */
export function withPacks(hooks: Hooks, context: Context): Hooks {
  const { packs, sessions } = context
  const running = new Map<string, { args: unknown; ended?: () => Promise<unknown> }>()
  const keyOf = ({ sessionID, callID }: Partial<CallInput>) => `${sessionID}:${callID}`

  const tools = packs.tools.map(([name, tool]) => [name, packTool(context, name, tool)] as const)

  async function end(call: Partial<CallInput>) {
    const started = running.get(keyOf(call))
    running.delete(keyOf(call))
    await started?.ended?.()
    return started?.args
  }
  async function amend({ tool, sessionID }: CallInput, args: unknown, output: string) {
    if (tool !== "read" && tool !== "parallax_preflight") return output
    const { session, gated, subagent } = await sessions.actorOf(sessionID)
    if (tool === "read") {
      const file = ReadArgs.safeParse(args).data?.filePath
      return file && gated && !subagent ? packs.rewriteRead(file, output) : output
    }
    return [output, ...(await packs.notesForPreflight(TOOLS[tool].args.parse(args), session))].join("\n")
  }

  return {
    ...hooks,
    tool: { ...hooks.tool, ...Object.fromEntries(tools) },
    async config(config) {
      await hooks.config?.(config)
      keepFromOthers(config, context)
    },
    async "tool.execute.before"(input, output) {
      const [, ended] = await Promise.all([
        hooks["tool.execute.before"]?.(input, output),
        writesNothing(input.tool) ? undefined : packs.beforeWrite(),
      ])
      running.set(keyOf(input), { args: output.args, ended })
    },
    async "tool.execute.after"(input, output) {
      try {
        const args = await end(input)
        if (typeof output?.output === "string") output.output = await amend(input, args, output.output)
      } finally {
        await hooks["tool.execute.after"]?.(input, output)
      }
    },
    async onEvent(event) {
      // A call that fails gets no `after`. The other hooks count on seeing events in order, so nothing waits here.
      const failed = event.type === "call-ended" && event.hasFailed
      await Promise.all([failed && end({ sessionID: event.session, callID: event.call }), hooks.onEvent?.(event)])
    },
  }
}

function packTool(context: Context, name: string, definition: AgentTool): Tool {
  const { host, worktree } = context
  async function run(args: Record<string, unknown>, who: Caller, call: ToolContext) {
    const permit = async (permission: string, file: string, metadata = {}) =>
      call.ask({ permission, patterns: [relative(await realPathOf(worktree), file)], always: ["*"], metadata })
    const text = await definition.run(args, {
      ...who,
      signal: call.abort,
      env: process.env,
      models: () => host.models(),
      usage: (since) => readUsage(process.execPath, process.env, since),
      permitEdit: (filepath, diff) => permit("edit", filepath, { filepath, diff }),
      permitRead: (file) => permit("read", file),
    })
    return { text }
  }
  return defineTool(context, name, { ...definition, showsStatus: true }, run)
}

/** Other agents already lack every `parallax_` tool. One that writes is for gated agents alone, whatever its name. */
function keepFromOthers({ agent: agents = {} }: OpenCodeConfig, { packs, sessions }: Context) {
  const denied = packs.tools.filter(([name]) => !writesNothing(name)).map(([name]) => [name, "deny"] as const)
  for (const [name, agent] of Object.entries(denied.length > 0 ? agents : {})) {
    if (sessions.gatedAgents.has(name)) continue
    const theirs = agent?.permission ?? {}
    agents[name] = {
      ...agent,
      permission: { ...theirs, ...Object.fromEntries(denied.filter(([tool]) => !theirs[tool])) },
    }
  }
}

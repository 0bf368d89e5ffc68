import { relative } from "node:path"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { realPathOf } from "../../base/files/paths"
import type { Packs } from "../../features/packs"
import type { PackTool } from "../../features/packs/pack"
import { TOOLS } from "../../protocol/tools"
import { readUsage } from "../program/usage"
import type { PluginContext } from "./context"
import { connectedModels } from "./debate/models"
import type { CallInput, Hooks, OpenCodeConfig, Tool } from "./opencode"
import { writesNothing } from "./tool-effects"
import { parseArgs } from "./tools"

const ReadArgs = z.object({ filePath: z.string() })

type Context = Pick<PluginContext, "client" | "sessions"> & { packs: Packs; worktree: string }

/** Adds the tools of the packs that are on, and lets the packs see reads, writes and preflights. */
export function withPacks(hooks: Hooks, context: Context): Hooks {
  const { packs, sessions } = context
  const running = new Map<string, { args: unknown; ended?: () => Promise<unknown> }>()
  const keyOf = ({ sessionID, callID }: Partial<CallInput>) => `${sessionID}:${callID}`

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
    tool: { ...hooks.tool, ...Object.fromEntries(packs.tools.map((one) => [one[0], toolOf(context, ...one)])) },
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
    async event(input) {
      const { type, properties } = input.event
      // A call that fails gets no `after`. The other hooks count on seeing events in order, so nothing waits here.
      const failed = type === "message.part.updated" && properties.part.state?.status === "error"
      await Promise.all([failed && end(properties.part), hooks.event?.(input)])
    },
  }
}

function toolOf({ client, packs, sessions, worktree }: Context, name: string, tool: PackTool): Tool {
  return {
    description: tool.description,
    args: tool.args.shape,
    async execute(args, call) {
      const permit = async (permission: string, file: string, metadata = {}) =>
        call.ask({ permission, patterns: [relative(await realPathOf(worktree), file)], always: ["*"], metadata })
      try {
        const text = await packs.run(tool, parseArgs(name, tool.args, args), {
          session: (await sessions.actorOf(call.sessionID)).session,
          request: `${call.messageID}:${call.callID}`,
          signal: call.abort,
          env: process.env,
          models: () => connectedModels(client),
          usage: (since) => readUsage(process.execPath, process.env, since),
          permitEdit: (filepath, diff) => permit("edit", filepath, { filepath, diff }),
          permitRead: (file) => permit("read", file),
        })
        return { title: text.split("\n", 1)[0] ?? "", output: `[OK] ${text}` }
      } catch (error) {
        // OpenCode knows a rejected permission by its own error, and ends the turn for it.
        if (!(error instanceof ParallaxError)) throw error
        throw new Error(`[${error.status}] ${error.message}`, { cause: error })
      }
    },
  }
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

import * as z from "zod"
import { messageOf } from "../../base/errors"
import { requireWatchable } from "../../engine/agent-api"
import type { CallOutput, Hooks } from "../plugin/opencode"
import { targetsOf } from "../plugin/tool-effects"
import type { Agents } from "./agents"
import type { CallEnd, CallEvent, CallResult, Api } from "./api"
import { isRecord, newInput, oldArgs, oldName } from "./names"

/** It runs a script that calls other tools. Each of those passes the hooks too, under the script's own call id. */
const SCRIPT = "execute"
const NO_ANSWER = "Subagent completed without a text response."
const Subagent = z.object({ sessionID: z.string(), status: z.string(), output: z.string() })

const keyOf = ({ sessionID, id }: { sessionID: string; id: string }) => `${sessionID}:${id}`

/** Passes OpenCode 2's tool calls to the hooks, by their old names. */
export class Calls {
  private readonly scripts = new Set<string>()
  /** Shell calls under way, in order. The hook that sets a shell's environment is not told whose it is. */
  private readonly shells = new Map<string, { session: string; command: unknown; hasStarted: boolean }>()

  constructor(
    private readonly hooks: Hooks,
    private readonly agents: Agents,
  ) {}

  async register({ tool, shell }: Api) {
    await tool.hook("execute.before", (call) => this.before(call))
    await tool.hook("execute.after", (call) => this.after(call))
    await shell.hook("create.before", async (creation) => {
      await this.markShell(creation.command, creation.env)
      creation.shell = (await this.hooks.shellProgram?.(creation.shell)) ?? creation.shell
    })
  }

  /** A call that is refused or interrupted gets no `after`. */
  forget(call: { sessionID: string; id: string }) {
    this.scripts.delete(keyOf(call))
    this.shells.delete(keyOf(call))
  }

  /** Nothing is awaited ahead of the hook: the order of arrival is the only record of the model's order. */
  private async before(call: CallEvent) {
    const { tool, agent, input } = call
    if (this.agents.lacks(agent, tool)) throw new Error(`Refused: the ${agent} agent has no ${tool} tool.`)
    const command = isRecord(input) ? input.command : null
    if (tool === "shell") this.shells.set(keyOf(call), { session: call.sessionID, command, hasStarted: false })
    if (this.scripts.has(keyOf(call))) {
      const editsFromScript = targetsOf(oldName(tool), {}) !== null
      return requireWatchable({ tool, gated: this.agents.isOurs(agent), editsFromScript })
    }
    if (tool === SCRIPT) this.scripts.add(keyOf(call))
    const output = { args: oldArgs(tool, input) }
    await this.hooks["tool.execute.before"]?.(oldCall(call), output)
    call.input = newInput(tool, input, output.args)
  }

  private async after(call: CallEnd) {
    if (call.tool !== SCRIPT && this.scripts.has(keyOf(call))) return
    this.forget(call)
    // The event that follows a failure ends the call.
    if (call.status === "error") return
    const { result } = call
    const text = (call.tool === "subagent" && asTaskResult(result)) || textOf(result)
    const output: CallOutput = { output: text, metadata: result.metadata }
    // A throw here would end the whole turn, so the model gets its message as the result.
    await this.hooks["tool.execute.after"]?.(oldCall(call), output).catch((error: unknown) => {
      output.output = messageOf(error).replace("with task_id", "with sessionID")
    })
    if (output.output === text) return
    const files = Array.isArray(result.content) ? result.content.filter(({ type }) => type !== "text") : []
    call.result = { ...result, content: [{ type: "text", text: output.output }, ...files] }
  }

  private async markShell(command: string, env: Record<string, string | undefined>) {
    delete env.PARALLAX_SINGLE_RUN
    delete env.PARALLAX_COMMAND
    const open = [...this.shells.values()]
    // If another plugin has rewritten the command, it is still an agent's, and must not pass for a person's.
    const shell = open.find((one) => !one.hasStarted && one.command === command) ?? open.at(-1)
    if (!shell) return
    shell.hasStarted ||= shell.command === command
    const marks = {}
    await this.hooks["shell.env"]?.({ sessionID: shell.session }, { env: marks })
    Object.assign(env, { PARALLAX_SESSION_ID: shell.session }, marks)
  }
}

const oldCall = ({ tool, sessionID, id }: CallEvent) => ({ tool: oldName(tool), sessionID, callID: id })

const textOf = ({ content = [] }: CallResult) =>
  typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n")

function asTaskResult(result: CallResult) {
  const { data } = Subagent.safeParse(result.output)
  const answer = data?.output === NO_ANSWER ? "" : data?.output
  return data && `<task id="${data.sessionID}" state="${data.status}"><task_result>${answer}</task_result></task>`
}

import { randomUUID } from "node:crypto"
import type { PluginContext } from "./context"
import type { Message, Part } from "./opencode"

const visibleText = ({ text, state }: Part) => text ?? (state?.time?.compacted ? "" : (state?.output ?? ""))

/**
 * What the model is shown before each step. OpenCode does not store it, so a note is added again, in the same place,
 * at every step: anything else would change the prefix that providers cache.
 */
export class Steps {
  /** The result of the check after a batch of edits, by the id of the message that made them. */
  private readonly notes = new Map<string, string>()

  constructor(private readonly context: PluginContext) {}

  async prepare(messages: Message[]) {
    const { engine, sessions } = this.context
    const last = messages.at(-1)
    const session = last?.info.sessionID
    if (!last || !session) return
    const { gated, subagent } = await sessions.actorOf(session)
    if (!gated || subagent) return

    let brief = await engine.ask("brief", { session })
    if (brief.checksEachBatch && last.parts.some(({ type }) => type === "tool") && !this.notes.has(last.info.id)) {
      await this.checkBatch(session, last.info.id)
      brief = await engine.ask("brief", { session })
    }
    for (const { info, parts } of messages) {
      const note = this.notes.get(info.id)
      const state = note && parts.findLast((part) => part.state?.status === "completed")?.state
      if (state) state.output = `${state.output}\n\n${note}`
    }
    // Compaction and pruning drop old tool results, and the last failure must outlast them.
    const { failure } = brief
    if (!failure || messages.some(({ parts }) => parts.some((part) => visibleText(part).includes(failure.marker))))
      return
    messages
      .findLast(({ info }) => info.role === "user")
      ?.parts.push({ type: "text", text: failure.text, synthetic: true })
  }

  async failureOf(session: string) {
    const { gated, subagent } = await this.context.sessions.actorOf(session)
    return gated && !subagent ? (await this.context.engine.ask("brief", { session })).failure?.text : undefined
  }

  private async checkBatch(session: string, message: string) {
    const { engine, sessions, queue } = this.context
    const request = randomUUID()
    const { cancelled } = queue.join(request, session, false)
    try {
      const rules = await sessions.shellRules(session)
      const result = await engine.ask(
        "autoVerify",
        { session, request, env: process.env, rules, moment: "write" },
        cancelled,
      )
      if (result) this.notes.set(message, result.text)
    } finally {
      queue.leave(request)
    }
  }
}

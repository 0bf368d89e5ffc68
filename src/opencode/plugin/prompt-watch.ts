import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import { POLL_MS, type WaitingEdit } from "../../core/review/waiting"
import { type PluginContext, tellUser } from "./context"
import { idOf } from "./edits"
import type { Hooks, OpenCodeEvent, PermissionRequest } from "./opencode"
import { answerPrompt, editsIn } from "./permissions"

interface Prompt {
  session: string
  edit: WaitingEdit | undefined
  isWithdrawn: boolean
}

/**
 * Watches an edit's files while OpenCode's permission prompt is open, and withdraws the prompt when they change.
 * This must be the outermost layer: OpenCode writes as soon as the `event` hook first awaits.
 */
export function withPromptWatch(hooks: Hooks, context: Pick<PluginContext, "client" | "edits">): Hooks {
  const { client, edits } = context
  const open = new Map<string, Prompt>()

  function editOf(request: PermissionRequest) {
    const call = idOf(request.sessionID, request.tool?.callID ?? "")
    // A script or another plugin's tool names its files only now.
    return edits.get(call) ?? (request.permission === "edit" ? edits.watch(call, pathsOf(editsIn(request))) : undefined)
  }

  /** OpenCode rejects a session's other prompts along with one, which would end its turn. */
  const isAlone = (prompt: Prompt) =>
    [...open.values()].every((other) => other === prompt || other.session !== prompt.session)

  async function watch(id: string, prompt: Prompt, edit: WaitingEdit) {
    edit.asked()
    while (open.has(id)) {
      const message = await edit.poll().catch(report)
      if (message && open.has(id) && isAlone(prompt)) {
        prompt.isWithdrawn = true
        // This fails if the user has just answered, and then the end of the call puts their version back.
        await answerPrompt(client, id, { reply: "reject", message })
        return
      }
      await sleep(POLL_MS, undefined, { ref: false })
    }
  }

  function report(error: unknown) {
    tellUser(context, `Parallax could not record a save made while an edit waited: ${messageOf(error)}`, "warning")
  }

  /** Returns the event as the other hooks should see it. */
  function follow(event: OpenCodeEvent): OpenCodeEvent {
    const { type, properties } = event
    if (type === "permission.asked") {
      const prompt = { session: properties.sessionID, edit: editOf(properties), isWithdrawn: false }
      open.set(properties.id, prompt)
      if (prompt.edit) watch(properties.id, prompt, prompt.edit).catch(report)
    } else if (type === "permission.replied") {
      const prompt = open.get(properties.requestID)
      open.delete(properties.requestID)
      for (const call of edits.callsOf(properties.sessionID)) edits.get(call)?.stoodBehindQuestion()
      if (properties.reply !== "reject") prompt?.edit?.approved()
      // The user's own rejection stops the calls behind it, and pauses a plan. Ours must not.
      else if (prompt?.isWithdrawn) return { type, properties: { ...properties, reply: "withdrawn" } }
    } else if (type === "session.idle") {
      for (const [id, { session }] of open) if (session === properties.sessionID) open.delete(id)
    }
    return event
  }

  return {
    ...hooks,
    async event({ event }) {
      const seen = follow(event)
      await hooks.event?.({ event: seen })
    },
    async dispose() {
      open.clear()
      await hooks.dispose?.()
    },
  }
}

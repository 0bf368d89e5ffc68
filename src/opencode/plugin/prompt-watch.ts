import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../../base/errors"
import { pathsOf } from "../../base/lists"
import type { AgentEvent, EventOf } from "../../engine/agent-host"
import { POLL_MS, type WaitingEdit } from "../../engine/edits"
import type { PluginContext } from "./context"
import { idOf } from "./edits"
import type { Hooks } from "./opencode"

interface Prompt {
  session: string
  permission: string
  edit: WaitingEdit | undefined
  isWithdrawn: boolean
}

/**
 * Watches an edit's files while OpenCode's permission prompt is open, and withdraws the prompt when they change.
 * This must be the outermost layer: OpenCode writes as soon as `onEvent` first awaits.
 */
export function withPromptWatch(hooks: Hooks, context: Pick<PluginContext, "host" | "edits" | "engine">): Hooks {
  const { host, edits } = context
  const open = new Map<string, Prompt>()

  function editOf({ session, request }: EventOf<"permission-asked">) {
    const call = idOf(session, request.call)
    // A script or another plugin's tool names its files only now.
    return edits.get(call) ?? (request.permission === "edit" ? edits.watch(call, pathsOf(request.edits)) : undefined)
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
        await host.answerPermission(prompt.session, id, { reply: "reject", message }).catch(() => {})
        return
      }
      await sleep(POLL_MS, undefined, { ref: false })
    }
  }

  function report(error: unknown) {
    context.host.tell(`Parallax could not record a save made while an edit waited: ${messageOf(error)}`, "warning")
  }

  /** Returns the event as the other hooks should see it. */
  function follow(event: AgentEvent): AgentEvent {
    if (event.type === "permission-asked") {
      const prompt = {
        session: event.session,
        permission: event.request.permission,
        edit: editOf(event),
        isWithdrawn: false,
      }
      open.set(event.request.id, prompt)
      if (prompt.edit) watch(event.request.id, prompt, prompt.edit).catch(report)
    } else if (event.type === "permission-answered") {
      const prompt = open.get(event.id)
      open.delete(event.id)
      for (const call of edits.callsOf(event.session)) edits.get(call)?.stoodBehindQuestion()
      if (!event.isRejected) prompt?.edit?.approved()
      // The user's own rejection stops the calls behind it, and pauses a run. Ours must not.
      else if (prompt?.isWithdrawn) return { ...event, isRejected: false }
    } else if (event.type === "idle") {
      for (const [id, { session }] of open) if (session === event.session) open.delete(id)
    }
    return event
  }

  return {
    ...hooks,
    async onEvent(event) {
      const before = open.size
      const seen = follow(event)
      if (open.size !== before) context.engine.showPrompts([...open.values()].map(({ permission }) => permission))
      await hooks.onEvent?.(seen)
    },
    async dispose() {
      open.clear()
      await hooks.dispose?.()
    },
  }
}

import { relative, resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../../base/errors"
import type { EventOf } from "../../engine/agent-host"
import { matchesAny } from "../../engine/edits"
import type { Engine } from "../../engine/engine"
import { askBeforeEdits, wildcardsOf } from "./ask-rules"
import type { PluginContext } from "./context"
import type { Hooks } from "./opencode"
import { textArgument } from "./tool-effects"

const RETRY_MS = 250
const MOVE = /^[^\S\n]*\*\*\* Update File:(.*)\n\s*\*\*\* Move to:(.*)$/gm

type Context = Pick<PluginContext, "host" | "engine"> & { local: Engine; directory: string; worktree: string }

/** Adds `confirmPatterns`: OpenCode asks before such an edit, and an editor may answer in place of its prompt. */
export function withConfirmations(hooks: Hooks, context: Context): Hooks {
  const { local, directory, worktree } = context
  const open = new Map<string, { session: string; stop: AbortController }>()
  const pathIn = (folder: string, file: string) => relative(folder, resolve(directory, file)).replaceAll("\\", "/")
  let patterns: string[] = []

  function withdraw(isOver: (id: string, session: string) => boolean) {
    for (const [id, { session, stop }] of open) {
      if (!isOver(id, session)) continue
      stop.abort()
      open.delete(id)
    }
  }
  function ask(asked: EventOf<"permission-asked">) {
    const stop = new AbortController()
    open.set(asked.request.id, { session: asked.session, stop })
    answer(context, asked, stop.signal).catch((error: unknown) =>
      context.host.tell(`Parallax could not show this edit in the editor: ${messageOf(error)}`, "warning"),
    )
  }
  /** OpenCode asks about a moved file by its old name only. */
  function refuseMoves(args: unknown) {
    const patch = textArgument(args, "patchText")
    const asks = (file: string) => matchesAny(pathIn(directory, file.trim()), patterns)
    for (const [, from = "", to = ""] of patch.replaceAll("\r", "").matchAll(MOVE)) {
      if (asks(to) && !asks(from))
        throw new Error(`The user confirms edits of ${to.trim()}. Use Add File and Delete File in place of Move to.`)
    }
  }

  return {
    ...hooks,
    async config(config) {
      await hooks.config?.(config)
      patterns = await local.review.confirmPatterns()
      const wildcards = patterns.flatMap((glob) => wildcardsOf(glob, pathIn(worktree, ".")))
      askBeforeEdits(config, wildcards)
    },
    async "tool.execute.before"(input, output) {
      if (input.tool === "apply_patch") refuseMoves(output.args)
      await hooks["tool.execute.before"]?.(input, output)
    },
    async dispose() {
      withdraw(() => true)
      await hooks.dispose?.()
    },
    async onEvent(event) {
      if (event.type === "permission-asked" && event.request.permission === "edit" && patterns.length > 0) ask(event)
      if (event.type === "permission-answered") withdraw((id) => id === event.id)
      if (event.type === "idle") withdraw((_, session) => session === event.session)
      await hooks.onEvent?.(event)
    },
  }
}

/** A window that reloads forgets the question, so each editor that connects is asked until somebody has answered. */
async function answer(
  { host, engine }: Context,
  { session, request }: EventOf<"permission-asked">,
  signal: AbortSignal,
) {
  let connectionAsked = 0
  while (!signal.aborted) {
    if (!engine.hasEditor || engine.connections === connectionAsked) {
      await sleep(RETRY_MS, undefined, { ref: false })
      continue
    }
    connectionAsked = engine.connections
    const given = await engine.ask("confirmEdit", { files: request.edits }, signal)
    if (!given || signal.aborted) continue
    const body = given.approved ? ({ reply: "once" } as const) : ({ reply: "reject", message: given.reason } as const)
    return host.answerPermission(session, request.id, body)
  }
}

import { relative, resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import * as z from "zod"
import { matchesAny } from "../engine/change/patterns"
import type { Engine } from "../engine/engine"
import { messageOf } from "../engine/errors"
import { askBeforeEdits, wildcardsOf } from "./ask-rules"
import { type PluginContext, tellUser } from "./context"
import type { Hooks, PermissionRequest } from "./opencode"
import { textArgument } from "./tool-effects"

const RETRY_MS = 1000
const MOVE = /^[^\S\n]*\*\*\* Update File:(.*)\n\s*\*\*\* Move to:(.*)$/gm

const OneFile = z.object({ filepath: z.string(), diff: z.string() })
const Patch = z.object({ files: z.array(z.object({ filePath: z.string(), patch: z.string() })) })

type Context = Pick<PluginContext, "client" | "engine"> & { local: Engine; directory: string; worktree: string }

/** Adds `confirmPatterns`: OpenCode asks before such an edit, and an editor may answer in place of its prompt. */
export function withConfirmations(hooks: Hooks, context: Context): Hooks {
  const { local, directory, worktree } = context
  const open = new Map<string, { session: string; stop: AbortController }>()
  const pathIn = (folder: string, file: string) => relative(folder, resolve(directory, file)).replaceAll("\\", "/")
  let patterns: string[] = []

  function withdraw(isOver: (id: string, session: string) => boolean) {
    for (const [id, { session, stop }] of open) if (isOver(id, session)) void (stop.abort(), open.delete(id))
  }
  function ask(request: PermissionRequest) {
    const stop = new AbortController()
    open.set(request.id, { session: request.sessionID, stop })
    answer(context, request, stop.signal).catch((error: unknown) =>
      tellUser(context, `Parallax could not show this edit in the editor: ${messageOf(error)}`, "warning"),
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
    async event(input) {
      const { type, properties } = input.event
      if (type === "permission.asked" && properties.permission === "edit" && patterns.length > 0) ask(properties)
      if (type === "permission.replied") withdraw((id) => id === properties.requestID)
      if (type === "session.idle") withdraw((_, session) => session === properties.sessionID)
      await hooks.event?.(input)
    },
  }
}

async function answer({ client, engine }: Context, { id, metadata }: PermissionRequest, signal: AbortSignal) {
  const one = OneFile.safeParse(metadata).data
  const files =
    Patch.safeParse(metadata).data?.files.map(({ filePath, patch }) => ({ path: filePath, patch })) ??
    (one ? [{ path: one.filepath, patch: one.diff }] : [])
  // A window that reloads forgets the question, so it is put again until somebody has answered.
  while (!signal.aborted) {
    const given = engine.hasEditor ? await engine.ask("confirmEdit", { files }, signal) : null
    if (signal.aborted || (!given && engine.hasEditor)) return
    if (given) {
      const { error } = await client._client.post({
        url: `/permission/${encodeURIComponent(id)}/reply`,
        headers: { "Content-Type": "application/json" },
        body: given.approved ? { reply: "once" } : { reply: "reject", message: given.reason },
      })
      if (error) throw new Error(JSON.stringify(error))
      return
    }
    await sleep(RETRY_MS, undefined, { ref: false })
  }
}

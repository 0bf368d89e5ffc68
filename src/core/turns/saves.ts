import { join } from "node:path"
import { type Entry, sameEntry } from "../../protocol/content"
import { readConfigText } from "../config/file"
import { locate } from "../gate/targets"
import type { Workspace } from "../journal/workspace"
import { readHead } from "../snapshots/head"
import { mayHaveJobs } from "../tracking/jobs"
import { observe } from "../tracking/observe"

/** Claims wait for the next snapshot, and a job can run for days of typing. */
const MOST_CLAIMS = 100

/** The file as it is just before the editor saves it. Undefined for one that is no content. */
export async function versionBeforeSave(workspace: Workspace, file: string) {
  const { place, path } = await locate(workspace, file)
  return place === "inside" ? workspace.store.capture(path) : undefined
}

/** A save in the editor is the user's, even while an agent works. What differs from `before` is what they typed. */
export async function claimSave(workspace: Workspace, file: string, before?: Entry | null): Promise<void> {
  const { root, paths, store, journal } = workspace
  const { place, path, asked } = await locate(workspace, file)
  if (join(root, asked) === paths.config || path === paths.config) {
    return journal.transact(async (draft) =>
      draft.append({ type: "config-trusted", text: await readConfigText(paths.config) }),
    )
  }
  if (place !== "inside") return
  const after = await journal.transact(async (draft) => {
    const { turns, calls, checks, claims } = draft.state
    const after = await store.capture(path)
    if (turns.length + calls.length + checks.length > 0) {
      draft.append({ type: "claimed", claims: [{ path, after, agent: null }] })
    } else if (mayHaveJobs(draft.state)) {
      draft.append({ type: "claimed", claims: [{ path, before, after, agent: null }] })
      if (claims.length >= MOST_CLAIMS) await observe(workspace, draft)
    }
    return after
  })
  if (before === undefined || sameEntry(before, after) || (await store.ignored([path])).size > 0) return
  const commit = (await readHead(root))?.commit ?? null
  await journal.transact((draft) => draft.append({ type: "typed", save: { path, before, after, commit } }))
}
